//go:build !linux && !darwin

package disk

// Windows lets any program set all of a file's times, so they prove nothing.

func stampOf(string) (Stamp, bool) { return Stamp{}, false }

func keepsStamps(string) bool { return false }

// ProgramStamp returns the stamp of the running program's file.
func ProgramStamp() (stamp Stamp, ok bool) { return Stamp{}, false }
