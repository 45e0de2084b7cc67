package footprint

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ReleaseMappedFiles lets go of the pages of read-only mapped files: the
// program's own, which start-up touched for servers that this process will never
// run, and the state's. They stay in the system's cache, which may now reclaim
// them, and come back when they are next read.
func ReleaseMappedFiles() {
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return
	}
	var start, end uint64
	for line := range strings.Lines(string(mappings)) {
		first, rest, _ := strings.Cut(line, " ")
		switch {
		case !strings.HasSuffix(first, ":"):
			start, end = 0, 0
			if from, to, _ := strings.Cut(first, "-"); strings.HasPrefix(rest, "r-") && strings.Contains(rest, " /") {
				start, _ = strconv.ParseUint(from, 16, 64)
				end, _ = strconv.ParseUint(to, 16, 64)
			}
		// Pages that the loader has changed exist nowhere else, and must stay.
		case first == "Anonymous:" && strings.TrimSpace(rest) == "0 kB" && start < end:
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start), uintptr(end-start), unix.MADV_DONTNEED)
		}
	}
}
