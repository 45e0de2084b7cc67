package footprint

import "golang.org/x/sys/unix"

// preferHugePages spares a page fault for every 4 KiB of a block, once it is touched.
func preferHugePages(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }
