package footprint

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Garbage may pile up to garbageBytes while the heap stays within usualHeapBytes, and always to leastGCPercent
// of what the heap holds. The runtime's own rule would collect a small heap too often, and double a large one.
const (
	garbageBytes   = 15 << 20
	leastGCPercent = 33
	// The runtime lets any heap grow to 4 MiB times this.
	mostGCPercent = 450
)

// usualHeapBytes is about as far as the heap grows in a scan of a usual history.
const usualHeapBytes = 28 << 20

// markingGCPercent leaves room for a block of that size. With collection turned off, the
// runtime would expect a heap of gigabytes, and give its own tables huge pages for good.
const markingGCPercent = 2000

var pass struct {
	once sync.Once
	mu   sync.Mutex
	// undo is nil unless the pass is under way.
	undo func()
}

// TuneForOnePass is for a command that reads a whole history. It holds until
// Trim, and leaves the garbage collector alone if GOGC is set.
func TuneForOnePass() {
	pass.once.Do(func() {
		dropWhatStartingLeft()
		if os.Getenv("GOGC") != "" {
			return
		}

		// The runtime can't be asked for huge pages. So a block is marked and freed
		// untouched, and the heap then grows into it. What stays unused takes no memory.
		usualPercent := debug.SetGCPercent(markingGCPercent)
		preferSmallPages := preferHugePages(make([]byte, usualHeapBytes))
		runtime.GC()
		pass.undo = func() {
			preferSmallPages()
			debug.SetGCPercent(usualPercent)
		}
		pace(struct{}{})
	})
}

// endPass is needed before idling, or the kernel would fill the heap's gaps to keep its pages huge.
func endPass() {
	pass.mu.Lock()
	defer pass.mu.Unlock()
	if pass.undo != nil {
		pass.undo()
		pass.undo = nil
	}
}

// pace sets how far the heap may grow, now and after each collection of the pass.
func pace(struct{}) {
	pass.mu.Lock()
	defer pass.mu.Unlock()
	if pass.undo == nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercentFor(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}

func gcPercentFor(liveBytes uint64) int {
	room := min(garbageBytes, usualHeapBytes-min(liveBytes, usualHeapBytes))
	return int(min(max(100*room/(liveBytes+1), leastGCPercent), mostGCPercent))
}
