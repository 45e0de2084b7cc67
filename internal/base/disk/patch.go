package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// patch maps a folder, and then a name in it, to the local file that stands in
// for that entry, or to "" where the entry is gone.
type patch struct {
	byFolder map[string]map[string]string
}

// Patched returns the disk as it would be with some entries replaced. A key is
// a path with no links above its last part. Its value is a file, link or empty
// folder of this machine with the same last part, or "" to take the entry away.
func (d FS) Patched(entries map[string]string) FS {
	d.patch = &patch{byFolder: map[string]map[string]string{}}
	for p, local := range entries {
		folder := paths.Parent(p)
		if d.patch.byFolder[folder] == nil {
			d.patch.byFolder[folder] = map[string]string{}
		}
		d.patch.byFolder[folder][path.Base(p)] = local
	}
	return d
}

// place returns the local name of p, which has no links above its last part.
// For an entry that was taken away it is "", which no system can open.
func (d FS) place(p string) string {
	if d.patch != nil {
		if local, replaced := d.patch.byFolder[paths.Parent(p)][path.Base(p)]; replaced {
			return local
		}
	}
	return d.root + filepath.FromSlash(p)
}

// readPatchedDir is ReadDir for a patched disk.
func (d FS) readPatchedDir(p string) ([]fs.DirEntry, error) {
	folder, err := d.Real(p)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(d.place(folder))
	if err != nil {
		return entries, err
	}
	replaced := d.patch.byFolder[folder]
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		_, isReplaced := replaced[entry.Name()]
		return isReplaced
	})
	for _, local := range replaced {
		if local == "" {
			continue
		}
		info, err := os.Lstat(local)
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
