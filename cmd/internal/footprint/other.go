//go:build !linux

package footprint

import "context"

// TrimWhenQuiet does nothing on this system.
func TrimWhenQuiet(context.Context) {}

// ReleaseMappedFiles does nothing on this system.
func ReleaseMappedFiles() {}

func preferHugePages([]byte) {}
