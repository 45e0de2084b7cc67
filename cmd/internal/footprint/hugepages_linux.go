package footprint

import (
	"reflect"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a page fault for every 4 KiB of a block, once it is
// touched. Undo goes by the addresses, and so lets the block itself be freed.
func preferHugePages(block []byte) (undo func()) {
	start, size := reflect.ValueOf(block).Pointer(), uintptr(len(block))
	advise := func(advice uintptr) { _, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, advice) }
	advise(unix.MADV_HUGEPAGE)
	return func() { advise(unix.MADV_NOHUGEPAGE) }
}
