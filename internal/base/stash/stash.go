// Package stash keeps values from one short-lived process to the next, in one file
// for its owner alone. It is only a cache: a value that is damaged, crowded out
// or lost to another process is simply missing.
package stash

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/pack"
)

// The file holds the size of its index, the index, and then the values in the
// index's order. Those that were used last come first.
const (
	fileName   = "values"
	maxEntries = 6144
	maxBytes   = 16 << 20
	// lasts is how long an unused value may be carried from one file to the next.
	lasts = 30 * 24 * time.Hour

	headerBytes = 4
	// entryBytes is the size of an entry in the index.
	entryBytes = 28
)

// Stash is safe for concurrent use. It touches the disk only when first asked.
type Stash struct {
	dir string

	mu      sync.Mutex
	opened  bool
	file    *os.File
	entries []entry
	byKey   map[uint64]int
	changed bool
	buffer  []byte
}

type entry struct {
	// key is a hash. The checksum covers the whole key and the value.
	key, checksum uint64
	// usedAt is in Unix seconds.
	usedAt int64
	size   int

	offset int64
	// added is a value that is not in the file yet.
	added []byte
	used  bool
}

func codeEntry(c *pack.Coder, e *entry) {
	pack.Uint64(c, &e.key)
	pack.Uint64(c, &e.checksum)
	pack.Uint64(c, &e.usedAt)
	pack.Uint32(c, &e.size)
}

// In returns the stash in a folder of its own, which need not exist.
func In(dir string) *Stash { return &Stash{dir: dir} }

// open reads the index. The file is only ever replaced, so an open one doesn't change.
func (s *Stash) open() {
	if s.opened {
		return
	}
	s.opened = true
	s.byKey = map[uint64]int{}
	file, info, err := disk.OpenLocal(filepath.Join(s.dir, fileName))
	if err != nil {
		return
	}
	s.file = file

	var size int
	var entries []entry
	isSized := pack.Read(s.read(0, headerBytes), func(c *pack.Coder) { pack.Uint32(c, &size) })
	if !isSized || size < 0 || size > headerBytes+maxEntries*entryBytes {
		return
	}
	if !pack.Read(s.read(headerBytes, size), func(c *pack.Coder) { pack.Slice(c, &entries, codeEntry) }) {
		return
	}

	s.byKey = make(map[uint64]int, len(entries))
	offset := int64(headerBytes + size)
	for i := range entries {
		e := &entries[i]
		e.offset = offset
		offset += int64(e.size)
		if e.size < 0 || offset > min(info.Size(), maxBytes) {
			break
		}
		s.byKey[e.key] = i
		s.entries = entries[:i+1]
	}
}

// read returns a part of the file, until the next call, or nil.
func (s *Stash) read(offset int64, size int) []byte {
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	if _, err := s.file.ReadAt(s.buffer, offset); err != nil {
		return nil
	}
	return s.buffer
}

func (s *Stash) valueOf(e *entry) []byte {
	if e.added != nil {
		return e.added
	}
	return s.read(e.offset, e.size)
}

func checksum(key string, value []byte) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	_, _ = digest.WriteString(key) // it can't fail
	_, _ = digest.Write(value)
	return digest.Sum64()
}

// Get fills in the value's fields, and reports whether it could.
func (s *Stash) Get(key string, fields func(*pack.Coder)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open()
	i, ok := s.byKey[xxhash.Sum64String(key)]
	if !ok {
		return false
	}
	e := &s.entries[i]
	value := s.valueOf(e)
	e.used = checksum(key, value) == e.checksum
	return e.used && pack.Read(value, fields)
}

// Put adds or replaces a value. Other processes see it after Save.
func (s *Stash) Put(key string, fields func(*pack.Coder)) {
	value := pack.Write(fields)
	e := entry{key: xxhash.Sum64String(key), checksum: checksum(key, value), size: len(value), added: value, used: true}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open()
	s.changed = true
	if i, ok := s.byKey[e.key]; ok {
		s.entries[i] = e
		return
	}
	s.byKey[e.key] = len(s.entries)
	s.entries = append(s.entries, e)
}

// Save replaces the file if anything was put. It does nothing while another
// process is saving. Nothing is synced, since the checksums show what a crash spoils.
func (s *Stash) Save(now time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.changed {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return err
	}

	// The draft has one name, so that crashes leave no more than one behind.
	name := filepath.Join(s.dir, fileName)
	draft := name + ".new"
	_ = os.Remove(draft) // if it stays, the next step fails
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(s.write(file, s.worthKeeping(now)), file.Close()); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, name)
}

// worthKeeping returns the entries that fit, those that this process used first.
func (s *Stash) worthKeeping(now time.Time) (kept []entry) {
	room := maxBytes - 2*headerBytes
	for _, used := range []bool{true, false} {
		for _, e := range s.entries {
			if e.used {
				e.usedAt = now.Unix()
			}
			fits := len(kept) < maxEntries && entryBytes+e.size <= room
			if e.used == used && fits && now.Sub(time.Unix(e.usedAt, 0)).Abs() <= lasts {
				kept = append(kept, e)
				room -= entryBytes + e.size
			}
		}
	}
	return kept
}

func (s *Stash) write(file io.Writer, entries []entry) error {
	index := string(pack.Write(func(c *pack.Coder) { pack.Slice(c, &entries, codeEntry) }))
	w := bufio.NewWriterSize(file, 64<<10)
	_, _ = w.Write(pack.Write(func(c *pack.Coder) { pack.String(c, &index) })) // Flush tells of any error
	for i := range entries {
		_, _ = w.Write(s.valueOf(&entries[i]))
	}
	return w.Flush()
}

// Close lets go of the file.
func (s *Stash) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
}
