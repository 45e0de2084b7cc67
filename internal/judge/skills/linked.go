package skills

import (
	"path"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// linkedTo returns the copy whose linked SKILL.md leads to file, and file's
// place in that copy. A file beside the target belongs to the copy only if the
// copy links to it too, since the target may lie among a repository's sources.
func (f *Finder) linkedTo(inv *Inventory, file string) (*Copy, string) {
	inv.index()
	if len(inv.bySourceDir) == 0 {
		return nil, ""
	}
	if holder, _ := inv.Holding(file); holder != nil && holder.Source != "" {
		return nil, "" // reached through a link, and not through its target
	}
	file = paths.Join(f.realDir(paths.Parent(file)), path.Base(file))
	for dir := file; dir != "" && inv.At(dir) == nil; dir = paths.Parent(dir) {
		rel, _ := paths.Within(dir, file)
		for _, c := range inv.bySourceDir[dir] {
			if file == c.Source {
				return c, InstructionsFile
			}
			isOwnFolder := rel == "." && path.Base(c.Source) == InstructionsFile && dir != inv.Repo.Root
			if isOwnFolder || f.realDir(paths.Join(c.Dir, rel)) == file {
				return c, rel
			}
		}
	}
	return nil, ""
}
