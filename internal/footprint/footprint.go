// Package footprint gives memory back to the system.
package footprint

import "runtime/debug"

// Trim is for a process that is about to idle. It frees the heap's garbage, and
// lets go of the pages of files that it has mapped.
func Trim() {
	debug.FreeOSMemory()
	ReleaseMappedFiles()
}
