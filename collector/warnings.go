package collector

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
)

const recentFaults = 5

// warnings logs bad input without flooding the log, and counts all of it.
type warnings struct {
	log   *slog.Logger
	mu    sync.Mutex
	since time.Time
	seen  map[fault.Fault]bool
	batch *fault.Log
	total atomic.Int64
	// recent holds the last faults that were logged, oldest first.
	recent []fault.Fault
}

func (w *warnings) report(f fault.Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.batch == nil || time.Since(w.since) > time.Hour {
		w.since, w.seen = time.Now(), map[fault.Fault]bool{}
		w.batch = &fault.Log{OnKept: func(f fault.Fault) {
			w.seen[f] = true
			w.recent = append(w.recent[max(len(w.recent)-recentFaults+1, 0):], f)
			w.log.Warn("bad input was passed over", "file", f.File, "line", f.Line, "cause", f.Cause)
		}}
	}
	// Every sweep meets the same folder that can't be listed.
	if !w.seen[f] {
		w.total.Add(1)
		w.batch.Report(f)
	}
}

func (w *warnings) latest() []fault.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.recent)
}
