//go:build !linux

package footprint

// ReleaseMappedFiles does nothing on this system.
func ReleaseMappedFiles() {}
