package disk

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// LocalToCreate returns where on this machine a missing file is to be created.
// The folders above it may be missing too.
func (d FS) LocalToCreate(file string) (string, error) {
	parent, locate := paths.Parent(file), d.Local
	entries, _ := d.ReadDir(parent) // a missing folder holds no link
	isTheLink := func(e fs.DirEntry) bool { return e.Name() == path.Base(file) && e.Type()&fs.ModeSymlink != 0 }
	if slices.ContainsFunc(entries, isTheLink) {
		return "", errors.New("it lies behind a link that leads nowhere; mend or remove the link")
	}
	if parent != file && parent != "" && !d.IsDir(parent) {
		locate = d.LocalToCreate
	}
	folder, err := locate(parent)
	return filepath.Join(folder, path.Base(file)), err
}
