package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

func programFile() string {
	file, _ := os.Executable() // "" has no stamp
	return file
}

func keepsStamps(local string) bool {
	var info unix.Statfs_t
	return unix.Statfs(local, &info) == nil && unix.ByteSliceToString(info.Fstypename[:]) == "apfs"
}
