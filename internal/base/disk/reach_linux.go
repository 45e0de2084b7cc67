package disk

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// reachWithoutLinks succeeds if a local path exists and no part of it is a link.
// It calls a path missing only if no link comes before the missing part. Any other
// error tells nothing: a kernel before 5.6, or a sandbox, refuses the call.
func reachWithoutLinks(local string) error {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, local, &how)
	if err != nil {
		return &fs.PathError{Op: "open", Path: local, Err: err}
	}
	return unix.Close(fd)
}
