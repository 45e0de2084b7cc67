// Package footprint tunes how much memory the process holds. It is for one
// goroutine at a time.
package footprint

import (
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

// TuneForBackfill is for a burst of work on a small heap, where the runtime would
// collect garbage every few megabytes. It lets ballastBytes more pile up, however
// large the heap grows, until Trim. The ballast is never touched, and so takes no memory.
func TuneForBackfill() {
	dropWhatStartingLeft()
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
