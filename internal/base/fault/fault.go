// Package fault describes bad input that is reported and then passed over.
package fault

import (
	"fmt"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// Fault is one piece of bad input. Its Cause never quotes a transcript.
type Fault struct {
	File string `json:"file"`
	// Line is 0 where the fault is the whole file's.
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// Error gives "file:line: cause", safe to print.
func (f Fault) Error() string {
	if f.Line == 0 {
		return safetext.Line(f.File + ": " + f.Cause)
	}
	return safetext.Line(fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Cause))
}

// Reporter receives faults. It may be called from several goroutines at once.
type Reporter func(Fault)
