package fault

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Contain runs work, and returns its panic as an error that says where it was
// raised. The panic's value is withheld, since it may quote the input. A fault
// in mapped memory is not the input's doing, and is passed on.
func Contain(work func()) (err error) {
	defer func() {
		cause := recover()
		if IsMemoryFault(cause) {
			panic(cause)
		}
		if cause != nil {
			site := PanicSite()
			err = fmt.Errorf("skilltail failed on it, at %s (%s:%d); that is a bug, so please report it",
				path.Base(site.Function), path.Base(site.File), site.Line)
		}
	}()
	work()
	return nil
}

// IsMemoryFault reports whether a panic's value comes from debug.SetPanicOnFault.
func IsMemoryFault(cause any) bool {
	_, hasAddress := cause.(interface{ Addr() uintptr })
	return hasAddress
}

// PanicSite returns, to a deferred function, the frame outside the standard
// library that raised the current panic.
func PanicSite() runtime.Frame {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for raised := false; ; {
		frame, more := frames.Next()
		first, _, hasPath := strings.Cut(frame.Function, "/")
		if raised && hasPath && strings.Contains(first, ".") || !more {
			return frame
		}
		raised = raised || frame.Function == "runtime.gopanic"
	}
}
