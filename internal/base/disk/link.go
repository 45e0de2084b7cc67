package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// Link returns where p itself points and when it was made, if it is a link or
// one of Windows's junctions.
func (d FS) Link(p string) (target string, made time.Time, isLink bool) {
	if _, ok := d.overlay.inSource(p); ok {
		return "", time.Time{}, false // its target might lie outside the overlay
	}
	dir, err := d.Local(paths.Parent(p))
	if err != nil {
		return "", time.Time{}, false
	}
	local := filepath.Join(dir, path.Base(p))
	if d.patch != nil {
		parent, _ := d.Real(paths.Parent(p)) // Local has resolved it already
		local = d.place(paths.Join(parent, path.Base(p)))
	}
	info, err := os.Lstat(local)
	if err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return "", time.Time{}, false
	}
	if target, err = os.Readlink(local); err != nil {
		return "", time.Time{}, false
	}
	from, err := d.Real(paths.Parent(p))
	return paths.Resolve(from, target), info.ModTime(), err == nil
}
