// Package footprint tunes how much memory the process holds. It is for one
// goroutine at a time.
package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Trim is for a process that is about to idle. It frees the heap's garbage, and
// lets go of the pages of files that it has mapped.
func Trim() {
	endPass()
	debug.FreeOSMemory()
	releaseMappedFiles()
}

// TuneForCollector is for a process that only collects. That reads in one goroutine,
// so a second core would only spin and wake; setting GOMAXPROCS keeps the others.
//
// Until Trim it is tuned for one pass, since it starts by catching up with the history.
func TuneForCollector() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	TuneForOnePass()
}

// dropWhatStartingLeft undoes what linking the servers costs a command that runs none:
// their pages, and the sampling of allocations that their profiler turns on.
func dropWhatStartingLeft() {
	releaseCode()
	runtime.MemProfileRate = 0
}
