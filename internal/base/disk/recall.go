package disk

import (
	"io/fs"
	"slices"
	"sync"
)

// maxRecalled bounds the folders' entries and the missing files that are remembered, together.
const maxRecalled = 16 << 10

// recall is what a disk has said so far. The nil one remembers nothing.
type recall struct {
	mu      sync.Mutex
	folders map[string][]fs.DirEntry
	missing map[string]error
	size    int
}

// Recalling returns a disk that lists a folder once, and looks once for a file to read
// that is missing. It is for one pass through a history, whose sessions all ask the same.
// It must not be patched or overlaid afterwards.
func (d FS) Recalling() FS {
	d.recall = &recall{folders: map[string][]fs.DirEntry{}, missing: map[string]error{}}
	return d
}

func (r *recall) readDir(p string, read func(string) ([]fs.DirEntry, error)) ([]fs.DirEntry, error) {
	if r == nil {
		return read(p)
	}
	r.mu.Lock()
	entries, known := r.folders[p]
	r.mu.Unlock()
	if !known {
		var err error
		if entries, err = read(p); err != nil {
			return entries, err
		}
		r.keep(1+len(entries), func() { r.folders[p] = entries })
	}
	return slices.Clone(entries), nil
}

func (r *recall) readFile(p string, read func() ([]byte, error)) ([]byte, error) {
	if r == nil {
		return read()
	}
	r.mu.Lock()
	err := r.missing[p]
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	data, err := read()
	if IsMissing(err) {
		r.keep(1, func() { r.missing[p] = err })
	}
	return data, err
}

func (r *recall) keep(size int, store func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size+size <= maxRecalled {
		r.size += size
		store()
	}
}
