package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
)

// checkBytes is how much of a file's start, and of the bytes before the offset,
// must be unchanged for reading to go on from there.
const checkBytes = 4096

// Cursor is how far a file has been read. Its zero value is the start.
type Cursor struct {
	// Offset is just after a newline, and Line is the number of lines before it.
	Offset int64 `json:"offset,omitempty"`
	Line   int   `json:"line,omitempty"`
	// Check is a hash, since the bytes themselves may be someone's prompt.
	Check string `json:"check,omitempty"`
	// Parser is the parser's state at Offset, or a database's own cursor.
	Parser json.RawMessage `json:"parser,omitempty"`
	// Tallies says how well the records before Offset were understood.
	Tallies []Tally `json:"tallies,omitempty"`
}

// checksum covers both ends of what was read: forks share their start, and
// reused inodes and sizes prove nothing. It is empty if the file is too short.
func checksum(file io.ReaderAt, offset int64) string {
	n := min(offset, checkBytes)
	buffer := make([]byte, 2*n)
	for i, at := range []int64{0, offset - n} {
		if read, _ := file.ReadAt(buffer[int64(i)*n:][:n], at); int64(read) < n {
			return ""
		}
	}
	sum := sha256.Sum256(buffer)
	return hex.EncodeToString(sum[:12])
}
