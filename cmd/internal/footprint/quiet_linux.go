package footprint

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A process is quiet after a quietSpell in which it used less CPU time than quietCPU.
	quietSpell = 10 * time.Second
	quietCPU   = 100 * time.Millisecond
	// trimAfterCPU keeps trimming, and taking the pages back, to a small part of the work done.
	trimAfterCPU = 300 * time.Millisecond
)

// TrimWhenQuiet is for a server, which can't tell when its work is done. Until ctx
// ends, it frees the heap's garbage and the code's pages in each lull after some
// work. It may run beside any other goroutine.
//
// During a lull it also runs Go on one core, where a timer wakes one thread and not
// two. The others come back within a quietSpell of new work.
func TrimWhenQuiet(ctx context.Context) {
	var last, trimmed time.Duration
	cores := runtime.GOMAXPROCS(0)
	defer runtime.GOMAXPROCS(cores)
	for ticks := time.Tick(quietSpell); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		used := cpuTime()
		isQuiet := used-last < quietCPU
		last = used
		if !isQuiet {
			runtime.GOMAXPROCS(cores)
			continue
		}
		runtime.GOMAXPROCS(1)
		if used-trimmed > trimAfterCPU {
			debug.FreeOSMemory()
			releaseCode()
			trimmed = used
		}
	}
}

func cpuTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only on wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
