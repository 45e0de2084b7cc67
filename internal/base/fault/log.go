package fault

import (
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	// A file that is bad throughout must not bury the others' warnings.
	keptPerFile = 5
	keptInAll   = 200
)

// Log counts every fault, and keeps the first few of each file. Its zero value
// is ready, and it is safe for concurrent use.
type Log struct {
	// OnKept, if set, is called for each fault that is kept.
	OnKept func(Fault)

	mu      sync.Mutex
	count   int
	perFile map[string]int
	kept    []Fault
}

// Report is a Reporter.
func (l *Log) Report(f Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count++; len(l.kept) >= keptInAll || l.perFile[f.File] >= keptPerFile {
		return
	}
	if l.perFile == nil {
		l.perFile = map[string]int{}
	}
	l.perFile[f.File]++
	if l.kept = append(l.kept, f); l.OnKept != nil {
		l.OnKept(f)
	}
}

// Count returns the number of faults reported.
func (l *Log) Count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

// Kept returns the faults that were kept.
func (l *Log) Kept() []Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.kept)
}

// Print writes the kept faults as warnings, and how many more there were.
func (l *Log) Print(w io.Writer) {
	kept := l.Kept()
	for _, f := range kept {
		fmt.Fprintln(w, "warning:", f.Error())
	}
	if more := l.Count() - len(kept); more > 0 {
		fmt.Fprintf(w, "warning: %d more, not shown; everything else was read\n", more)
	}
}
