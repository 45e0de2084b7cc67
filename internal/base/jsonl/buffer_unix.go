//go:build unix

package jsonl

import "golang.org/x/sys/unix"

// reserve returns room for the longest line outside the Go heap, or nil. Only
// the part that is used costs memory. On the heap, growing would leave garbage,
// and the collector would let as much again pile up beside it.
func reserve() []byte {
	buffer, _ := unix.Mmap(-1, 0, MaxLineBytes+chunkBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	preferHugePages(buffer)
	return buffer
}

func unreserve(buffer []byte) { _ = unix.Munmap(buffer) }
