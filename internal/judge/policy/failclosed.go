package policy

import (
	"bytes"

	"github.com/skilltail/skilltail/internal/base/disk"
)

// AsksToFailClosed reports whether a file that doesn't parse as a whole has a
// line that sets fail_closed. Otherwise a typo would switch off both the rules
// and the setting that is there for when they can't be checked.
func AsksToFailClosed(data []byte) bool {
	for line := range bytes.Lines(disk.PlainText(data)) {
		if bytes.HasPrefix(bytes.ToLower(line), []byte("fail")) {
			if p, err := Parse(FileName, line); err == nil && p.FailClosed {
				return true
			}
		}
	}
	return false
}
