package disk

import (
	"encoding/binary"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Stamp tells one state of a file, link or folder from every other. It rests on the
// time of the inode's last change, which no program can set. A folder's stamp
// covers the names in it, and not the files' contents.
type Stamp struct {
	// ID is a digest of the device, inode, mode, size and times.
	ID     uint64
	Device uint64
	IsLink bool

	changed time.Time
}

// A file's time lags the clock by up to one tick of the kernel, or of the file
// system where that keeps only whole seconds.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 2*time.Second + fineTick
)

// SettledBy reports whether any change after t is sure to give another stamp. One
// within the same tick as the last might not.
func (s Stamp) SettledBy(t time.Time) bool {
	if s.changed.Nanosecond() == 0 {
		return t.Sub(s.changed) > coarseTick
	}
	return t.Sub(s.changed) > fineTick
}

// Stamp returns the stamp of p itself, which must have no links above its last
// part. Only Linux and macOS have stamps, and only for what is really on the disk.
func (d FS) Stamp(p string) (stamp Stamp, ok bool) {
	if d.patch != nil || d.overlay != nil {
		return Stamp{}, false
	}
	return stampOf(d.place(p))
}

// KeepsStamps reports whether p lies on a file system whose stamps can be relied on:
// a local one, which dates every change by this machine's clock.
func (d FS) KeepsStamps(p string) bool { return keepsStamps(d.place(p)) }

func digestOf(numbers [8]int64) uint64 {
	var data [8 * len(numbers)]byte
	for i, n := range numbers {
		binary.LittleEndian.PutUint64(data[8*i:], uint64(n))
	}
	return xxhash.Sum64(data[:])
}
