package skills

import (
	"time"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxLinksDated bounds the work for one path. No system follows more.
const maxLinksDated = 64

// behindLink returns a folder as it is reached through path. Target may be nil.
func (f *Finder) behindLink(path string, target *folder) *folder {
	if target == nil {
		return nil
	}
	reached := *target
	if linked := f.linkedAt(path); linked.After(reached.linked) {
		reached.linked = linked
	}
	return &reached
}

// linkedAt returns when the newest link on the way to any of the files was made.
// A link is re-pointed by making it anew, and its new target's files may be of
// any age. Links to the home folder and above are the system's, and don't count.
func (f *Finder) linkedAt(files ...string) (newest time.Time) {
	for _, file := range files {
		ways := []string{file}
		for i := 0; i < min(len(ways), maxLinksDated); i++ {
			for at := ways[i]; at != "" && !f.leadsHome(at); at = paths.Parent(at) {
				found := f.linkAt(at)
				if found == nil {
					continue
				}
				ways = append(ways, found.target)
				if found.made.After(newest) {
					newest = found.made
				}
			}
		}
	}
	return newest
}

type datedLink struct {
	target string
	made   time.Time
}

// linkAt returns nil unless path itself is a link. The ways to most skills share their folders.
func (f *Finder) linkAt(path string) *datedLink {
	return f.links.get(path, func() *datedLink {
		target, made, isLink := f.host.Disk.Link(path)
		if !isLink {
			return nil
		}
		return &datedLink{target, made.UTC()}
	})
}

func (f *Finder) leadsHome(dir string) bool {
	_, above := paths.Within(dir, f.host.Home)
	return above
}
