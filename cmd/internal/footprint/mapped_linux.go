package footprint

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseMappedFiles lets go of the pages of read-only mapped files: the
// program's own, which start-up touched for servers that this process will never
// run, and the state's. They stay in the system's cache, which may now reclaim
// them, and come back when they are next read. No file may be unmapped meanwhile.
func releaseMappedFiles() {
	for _, m := range readOnlyMappings() {
		m.release()
	}
}

// releaseCode is releaseMappedFiles for the program and its libraries alone.
// Those stay mapped, so other threads may do anything meanwhile.
func releaseCode() {
	mappings := readOnlyMappings()
	for i, m := range mappings {
		// Constants lie right before or after the code of their file.
		for _, code := range mappings[max(i-1, 0):min(i+2, len(mappings))] {
			if code.executable && code.file == m.file && m.start <= code.end && code.start <= m.end {
				m.release()
				break
			}
		}
	}
}

// mapping is a range of addresses that shows a file.
type mapping struct {
	start, end uint64
	file       string
	executable bool
}

func (m mapping) release() {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(m.start), uintptr(m.end-m.start), unix.MADV_DONTNEED)
}

// readOnlyMappings returns, in order, those whose pages can all be read again from their files.
func readOnlyMappings() (mappings []mapping) {
	text, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return nil
	}
	var m mapping
	for line := range strings.Lines(string(text)) {
		first, rest, _ := strings.Cut(line, " ")
		switch {
		case !strings.HasSuffix(first, ":"):
			m = mapping{}
			if _, file, named := strings.Cut(rest, " /"); named && strings.HasPrefix(rest, "r-") {
				from, to, _ := strings.Cut(first, "-")
				m = mapping{file: file, executable: strings.HasPrefix(rest, "r-x")}
				m.start, _ = strconv.ParseUint(from, 16, 64)
				m.end, _ = strconv.ParseUint(to, 16, 64)
			}
		// Pages that the loader has changed exist nowhere else, and must stay.
		case first == "Anonymous:" && strings.TrimSpace(rest) == "0 kB" && m.start < m.end:
			mappings = append(mappings, m)
		}
	}
	return mappings
}
