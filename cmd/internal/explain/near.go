package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const maxNearNames = 5

// knownNames returns every name that an installed copy goes by, sorted.
func (e *Explanation) knownNames() (names []string) {
	for _, view := range e.Agents {
		for _, c := range view.inventory.Copies {
			names = append(names, c.Name, c.Key, cmp.Or(c.Alias, c.Key))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *Explanation) unknownName() error {
	advice := "`skilltail doctor` lists the skills; for another project's, name its folder: skilltail explain SKILL DIR"
	if near := nearNames(e.Skill, e.knownNames()); len(near) > 0 {
		advice = "did you mean " + safetext.Line(strings.Join(near, ", ")) + "?"
	}
	return fmt.Errorf("no agent finds a skill named %q from %s, and no session used one; %s", e.Skill, e.short(e.Dir), advice)
}

// nearNames returns the names that hold the typed one or are a few slips from
// it, nearest first.
func nearNames(typed string, names []string) (near []string) {
	typed = strings.ToLower(typed)
	slips := map[string]int{}
	for _, name := range names {
		lower := strings.ToLower(name)
		for _, edit := range udiff.Strings(typed, lower) {
			slips[name] += max(edit.End-edit.Start, len(edit.New))
		}
		if slips[name] <= 1+len(typed)/4 || len(typed) > 2 && strings.Contains(lower, typed) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(slips[a], slips[b]) })
	return near[:min(len(near), maxNearNames)]
}

// short writes a folder for a person.
func (e *Explanation) short(dir string) string { return safetext.Line(output.ShortPath(e.home, dir)) }
