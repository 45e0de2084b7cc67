package session

import (
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Assessment is what can be said of an inventory with no transcript: how a
// session that started now would be judged. Its copies point into the inventory.
type Assessment struct {
	Shadows  []schema.Shadow
	Contests []Contest
}

// Contest is an intended copy and its installed rivals.
type Contest struct {
	Name     string
	Intended *skills.Copy
	// Rivals are those that the agent can load, in its order of precedence.
	Rivals []*skills.Copy
	// Declared is nil for an automatic contest.
	Declared *policy.Contest
}

// Assess predicts the shadows and contests of a session that starts with inv.
func Assess(inv *skills.Inventory, p *policy.Policy) Assessment {
	j := judgement{inv: inv, policy: p}
	for i := range inv.Copies {
		j.installed = append(j.installed, &inv.Copies[i])
	}
	j.contests = findContests(p, j.installed, nil)
	j.addShadows()
	assessment := Assessment{Shadows: j.report.Shadows}
	for _, c := range j.contests {
		found := Contest{Name: c.name, Intended: c.intended, Declared: c.declared}
		for _, other := range j.installed {
			if other.Loadable() && c.roleOf(other) == rival {
				found.Rivals = append(found.Rivals, other)
			}
		}
		assessment.Contests = append(assessment.Contests, found)
	}
	return assessment
}

// GoesBy reports whether name, in any letter case, is the copy's folder name,
// the agent's name for it or its frontmatter's.
func GoesBy(c *skills.Copy, name string) bool { return name != "" && goesBy(c, name) }
