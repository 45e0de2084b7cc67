package doctor

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// collectionLayouts are where collections, plugins and marketplaces keep their
// skills. A skill elsewhere, such as among test data, doesn't make a project one.
var collectionLayouts = []string{".", "*", "skills/*", "skills/*/*", "*/skills/*", "plugins/*/skills/*"}

// Collection describes skills that lie in the examined folder where no agent looks.
type Collection struct {
	Skills int
	// Alone is set where the folder holds no skill that an agent finds.
	Alone bool
}

// Survey notes how many skills only agents that were not examined would find,
// and returns the collection that the examined folder is, if it has any skills.
func (r *Report) Survey(host agent.Host, all []*agent.Agent) Collection {
	found := map[string]bool{}
	for _, s := range r.Skills {
		found[s.copy.Real] = true
	}
	// What is wrong with skills that were not asked about is no finding.
	finder := skills.NewFinder(host, all, func(fault.Fault) {})
	for _, a := range all {
		if slices.Contains(r.Agents, a.Name) {
			continue
		}
		for _, c := range finder.Inventory(a, r.Dir, nil).Copies {
			if c.Scope != schema.ScopeBundled && !found[c.Real] {
				found[c.Real] = true
				r.leftOut++
			}
		}
	}
	if _, holdsHome := paths.Within(r.Dir, r.Home); holdsHome {
		return Collection{}
	}

	collection := Collection{Alone: true}
	dir, _ := r.disk.Real(r.Dir) // a folder that can't be reached holds nothing
	for folder := range found {
		if _, inside := paths.Within(dir, folder); inside {
			collection.Alone = false
		}
	}
	for _, layout := range collectionLayouts {
		for _, folder := range r.expand(layout) {
			_, missing := r.disk.Stat(paths.Join(folder, skills.InstructionsFile))
			if missing != nil {
				continue
			}
			if resolved, err := r.disk.Real(folder); err == nil && !found[resolved] {
				found[resolved] = true
				collection.Skills++
			}
		}
	}
	return collection
}

// expand returns the paths below the examined folder that a layout may mean. A * matches no hidden name.
func (r *Report) expand(layout string) []string {
	folders := []string{r.Dir}
	for part := range strings.SplitSeq(layout, "/") {
		var below []string
		for _, folder := range folders {
			if part != "*" {
				below = append(below, paths.Resolve(folder, part))
				continue
			}
			entries, _ := r.disk.ReadDir(folder) // most of these don't exist
			for _, entry := range entries {
				if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
					below = append(below, paths.Join(folder, entry.Name()))
				}
			}
		}
		folders = below
	}
	return folders
}
