//go:build linux || darwin

package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

func stampOf(local string) (Stamp, bool) {
	var info unix.Stat_t
	if unix.Lstat(local, &info) != nil {
		return Stamp{}, false
	}
	return stampFrom(&info), true
}

// ProgramStamp returns the stamp of the running program's file.
func ProgramStamp() (stamp Stamp, ok bool) {
	var info unix.Stat_t
	if unix.Stat(programFile(), &info) != nil {
		return Stamp{}, false
	}
	return stampFrom(&info), true
}

//nolint:unconvert // the fields' types differ by system
func stampFrom(info *unix.Stat_t) Stamp {
	return Stamp{
		ID: digestOf([8]int64{
			int64(info.Dev), int64(info.Ino), int64(info.Mode), info.Size,
			int64(info.Mtim.Sec), int64(info.Mtim.Nsec), int64(info.Ctim.Sec), int64(info.Ctim.Nsec),
		}),
		Device:  uint64(info.Dev),
		IsLink:  info.Mode&unix.S_IFMT == unix.S_IFLNK,
		changed: time.Unix(info.Ctim.Unix()),
	}
}
