package session

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// contest is an intended copy and the rule for who rivals it.
type contest struct {
	name     string
	intended *skills.Copy
	// declared is nil for an automatic contest.
	declared *policy.Contest
	// events holds what a judged session did with its members, in order.
	events []memberEvent
}

// role is what a copy is to a contest.
type role uint8

const (
	outsider role = iota
	intended
	rival
	// undecided is another copy of the intended skill that is known neither to
	// equal it nor to differ, because a version is unknown.
	undecided
)

// findContests returns the declared contests whose skill is installed, and the
// automatic ones. Used holds copies that the agent's inventory may lack, such
// as nested ones. Namesakes must hold every installed copy that shares its key.
func findContests(p *policy.Policy, installed, namesakes, used []*skills.Copy) (contests []*contest) {
	// The policy's contests come first.
	taken := copiesByContest(p, slices.Concat(installed, used))
	for i := range p.Contests {
		declared := &p.Contests[i]
		if c := declaredContest(declared, taken[policy.FoldName(declared.Skill)]); c != nil {
			contests = append(contests, c)
		}
	}

	// A team's copy that differs from another of its name makes one more, unless the name has one.
	for _, copies := range clashes(namesakes) {
		chosen := teamCopy(copies)
		if chosen == nil || !slices.ContainsFunc(copies, func(c *skills.Copy) bool { return differ(c, chosen) }) {
			continue
		}
		isTaken := func(name string) bool { return taken[policy.FoldName(name)] != nil }
		if !isTaken(chosen.Name) && !isTaken(chosen.Key) && !isTaken(chosen.Alias) {
			contests = append(contests, &contest{name: chosen.Name, intended: chosen})
			taken[policy.FoldName(chosen.Name)] = copies
		}
	}
	return contests
}

// copiesByContest holds, under each declared skill's folded name, the copies that go by it. No entry is nil.
func copiesByContest(p *policy.Policy, copies []*skills.Copy) map[string][]*skills.Copy {
	named := make(map[string][]*skills.Copy, len(p.Contests))
	if len(p.Contests) == 0 {
		return named
	}
	for i := range p.Contests {
		named[policy.FoldName(p.Contests[i].Skill)] = []*skills.Copy{}
	}
	for _, c := range copies {
		for _, name := range slices.Compact([]string{c.Name, c.Key, c.Alias}) {
			name = policy.FoldName(name)
			if others := named[name]; others != nil {
				named[name] = append(others, c)
			}
		}
	}
	return named
}

// declaredContest returns nil where none of the copies is the intended one.
func declaredContest(declared *policy.Contest, copies []*skills.Copy) *contest {
	var matching []*skills.Copy
	for _, c := range copies {
		if goesBy(c, declared.Skill) && (declared.Scope == "" || c.Scope == declared.Scope) {
			matching = append(matching, c)
		}
	}

	// A copy that is not the team's is the intended one only where the policy names its scope.
	chosen := teamCopy(matching)
	if chosen == nil && declared.Scope != "" && len(matching) > 0 {
		chosen = matching[0]
	}
	if chosen == nil {
		return nil
	}

	name := declared.Skill
	if strings.EqualFold(name, chosen.Name) {
		name = chosen.Name // so that policies in another letter case add up
	}
	return &contest{name: name, intended: chosen, declared: declared}
}

func goesBy(c *skills.Copy, name string) bool {
	return strings.EqualFold(c.Name, name) || strings.EqualFold(c.Key, name) || strings.EqualFold(c.Alias, name)
}

// teamCopy returns the managed copy, else the repository's that the agent
// prefers, else nil.
func teamCopy(copies []*skills.Copy) *skills.Copy {
	i := slices.IndexFunc(copies, func(c *skills.Copy) bool { return c.Scope == schema.ScopeManaged })
	if i < 0 {
		i = slices.IndexFunc(copies, (*skills.Copy).InRepository)
	}
	if i < 0 {
		return nil
	}
	return copies[i]
}

// clashes returns the groups of different folders that the agent knows by one
// name, each in order of precedence.
func clashes(installed []*skills.Copy) (groups [][]*skills.Copy) {
	position := make(map[string]int, len(installed))
	groups = make([][]*skills.Copy, 0, len(installed))
	for k, c := range installed {
		if !c.Loadable() {
			continue
		}
		i, seen := position[c.Key]
		if !seen {
			position[c.Key] = len(groups)
			groups = append(groups, installed[k:k+1:k+1]) // most get no second member, and so no room of their own
		} else if !slices.ContainsFunc(groups[i], c.Is) {
			groups[i] = append(groups[i], c)
		}
	}
	return slices.DeleteFunc(groups, func(group []*skills.Copy) bool { return len(group) < 2 })
}

// An unknown version equals nothing.
func identical(a, b *skills.Copy) bool { return a.Version != "" && a.Version == b.Version }
func differ(a, b *skills.Copy) bool    { return a.Differs(b) }

// roleOf says which side a copy is on. One with the intended content is intended, wherever it lies.
func (c *contest) roleOf(other *skills.Copy) role {
	switch {
	case other.Is(c.intended) || isOtherRelease(other, c.intended):
		return intended
	case c.sharesName(other):
		if identical(other, c.intended) {
			return intended
		}
		if differ(other, c.intended) || other.Scope == schema.ScopeBundled {
			return rival
		}
		return undecided
	case c.declared != nil && (c.declared.IsRival(other.Name) || c.declared.IsRival(other.Key)):
		if identical(other, c.intended) {
			return intended
		}
		return rival
	}
	return outsider
}

// sharesName is stricter in an automatic contest, where a plugin's or a
// subfolder's skill is a different one if the agent keeps the two apart.
func (c *contest) sharesName(other *skills.Copy) bool {
	switch {
	case other.Key != "" && other.Key == c.intended.Key:
		return true
	case other.Name != c.intended.Name:
		return false
	}
	keptApart := other.Key != "" || other.Scope == schema.ScopeNested || other.Scope == schema.ScopePlugin
	return c.declared != nil || !keptApart
}

// isOtherRelease reports whether two copies are PLUGIN/VERSION/skills/NAME of
// one plugin. Old folders in a plugin cache are not rivals.
func isOtherRelease(a, b *skills.Copy) bool {
	plugin := func(c *skills.Copy) string { return paths.Parent(paths.Parent(paths.Parent(c.Dir))) }
	return a.Scope == schema.ScopePlugin && b.Scope == schema.ScopePlugin && a.Name == b.Name &&
		(a.Key == "" || b.Key == "") && plugin(a) == plugin(b)
}
