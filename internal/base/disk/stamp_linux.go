package disk

import "golang.org/x/sys/unix"

// programFile leads to the running file even after an upgrade has replaced it.
func programFile() string { return "/proc/self/exe" }

const zfsMagic = 0x2fc12fc1

func keepsStamps(local string) bool {
	var info unix.Statfs_t
	if unix.Statfs(local, &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
