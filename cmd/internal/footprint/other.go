//go:build !linux

package footprint

import "context"

// TrimWhenQuiet does nothing on this system.
func TrimWhenQuiet(context.Context) {}

func releaseMappedFiles() {}

func releaseCode() {}

func preferHugePages([]byte) (undo func()) { return func() {} }
