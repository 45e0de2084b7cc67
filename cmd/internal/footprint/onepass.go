package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// Together these let 16 MiB of garbage pile up, and a fifth of what the heap holds.
// The runtime's own rule would collect a small heap too often, and double a large one.
const (
	onePassGCPercent    = 20
	onePassBallastBytes = 80 << 20
)

// usualHeapBytes is about as far as the heap grows in a scan of a usual history.
const usualHeapBytes = 28 << 20

var onePass sync.Once

// TuneForOnePass is for a command that reads a whole history and then ends. It
// leaves the garbage collector alone if GOGC is set.
func TuneForOnePass() {
	onePass.Do(func() {
		ReleaseMappedFiles()
		runtime.MemProfileRate = 0
		if os.Getenv("GOGC") != "" {
			return
		}
		debug.SetGCPercent(-1)
		defer debug.SetGCPercent(onePassGCPercent)
		ballast = make([]byte, onePassBallastBytes)

		// The runtime can't be asked for huge pages. So a block is marked and freed
		// untouched, and the heap then grows into it. What stays unused takes no memory.
		preferHugePages(make([]byte, usualHeapBytes))
		runtime.GC()
	})
}
