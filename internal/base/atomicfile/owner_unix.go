//go:build unix

package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// giveTo gives file the owner and group of like, unless that is nil. A user's own
// file may have a group that the user can't give, which is no error.
func giveTo(file *os.File, like fs.FileInfo) error {
	if like == nil {
		return nil
	}
	owner := like.Sys().(*syscall.Stat_t)
	if file.Chown(int(owner.Uid), int(owner.Gid)) != nil && int(owner.Uid) != os.Geteuid() {
		return fmt.Errorf("it belongs to user %d, and would become yours; run this as that user", owner.Uid)
	}
	return nil
}
