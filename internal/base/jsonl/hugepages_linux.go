package jsonl

import "golang.org/x/sys/unix"

// preferHugePages spares a page fault for every 4 KiB of a long line.
func preferHugePages(buffer []byte) { _ = unix.Madvise(buffer, unix.MADV_HUGEPAGE) }
