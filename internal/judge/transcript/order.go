package transcript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Phase orders files by what they need from each other: the hook's snapshots
// are sessions' inventories, and a parent may name skills for its subagents.
func (f *File) Phase() int {
	switch {
	case f.Format == agent.GuardLog:
		return 0
	case !f.Subagent:
		return 1
	}
	return Phases - 1
}

// Phases is the number of values that File.Phase has.
const Phases = 3

// SortForReading sorts by phase, and then the newest first, since those are
// what a person looks for.
func SortForReading(files []File) {
	slices.SortFunc(files, func(a, b File) int { return compareForReading(&a, &b) })
}

func compareForReading(a, b *File) int {
	return cmp.Or(cmp.Compare(a.Phase(), b.Phase()), cmp.Compare(b.Modified, a.Modified), cmp.Compare(a.Path, b.Path))
}

// SortByFamily is SortForReading, but puts a subagent's file right after the top-level
// file whose name one of its folders has. A session is then mostly read in one go.
func SortByFamily(files []File) {
	SortForReading(files)
	type family struct {
		agent *agent.Agent
		name  string
	}
	parents := map[family]int{}
	places := make(map[string]int, len(files))
	for i, file := range files {
		places[file.Path] = i
		if !file.Subagent {
			name := path.Base(file.Path)
			parents[family{file.Agent, strings.TrimSuffix(name, path.Ext(name))}] = i
			continue
		}
		for folder := range strings.SplitSeq(path.Dir(file.Path), "/") {
			if parent, found := parents[family{file.Agent, folder}]; found && file.Agent != nil {
				places[file.Path] = parent
			}
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(places[a.Path], places[b.Path]) })
}
