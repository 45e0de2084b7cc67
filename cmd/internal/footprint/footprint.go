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
	ballast = nil
	debug.FreeOSMemory()
	releaseMappedFiles()
}

// TuneForCollector is for a process that only collects. That reads in one goroutine,
// so a second core would only spin and wake; setting GOMAXPROCS keeps the others.
//
// Its heap is small, and in a backfill the runtime would collect garbage every few
// megabytes. So ballastBytes more may pile up, however large the heap grows, until
// Trim. The ballast is never touched, and so takes no memory.
func TuneForCollector() {
	dropWhatStartingLeft()
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	ballast = make([]byte, ballastBytes)
}

// dropWhatStartingLeft undoes what linking the servers costs a command that runs none:
// their pages, and the sampling of allocations that their profiler turns on.
func dropWhatStartingLeft() {
	releaseCode()
	runtime.MemProfileRate = 0
}

const ballastBytes = 8 << 20

var ballast []byte //nolint:unused // only its size matters
