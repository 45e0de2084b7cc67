package disk

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// overlay is a second disk that appears in a folder, and links that lead into it.
type overlay struct {
	at     string
	source FS
	links  map[string]string
}

// WithOverlay returns the disk as it would be with source, which must be rooted,
// in the folder at. Links maps paths to their targets in that folder. Each takes
// the place of whatever has its path, and the folders above it can be listed
// even if they are missing. No link inside source leads out of it.
func (d FS) WithOverlay(at string, source FS, links map[string]string) FS {
	d.overlay = &overlay{at: at, source: source, links: maps.Clone(links)}
	return d
}

// inSource returns what the overlay's own disk calls p, if p lies on it.
func (o *overlay) inSource(p string) (string, bool) {
	if o == nil {
		return "", false
	}
	for dir := p; dir != ""; dir = paths.Parent(dir) {
		if target, isLink := o.links[dir]; isLink {
			p = target + strings.TrimPrefix(p, dir)
			break
		}
	}
	rel, inside := paths.Within(o.at, p)
	return path.Join("/", rel), inside
}

// addLinks returns the listing of dir with the overlay's links in it.
func (o *overlay) addLinks(d FS, dir string, entries []fs.DirEntry, err error) ([]fs.DirEntry, error) {
	if o == nil || err != nil && !IsMissing(err) {
		return entries, err
	}
	for link := range o.links {
		if paths.Parent(link) != dir {
			continue
		}
		if info, statErr := d.Stat(link); statErr == nil {
			name := path.Base(link)
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
			entries = append(entries, fs.FileInfoToDirEntry(renamed{info, name}))
			err = nil
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }
