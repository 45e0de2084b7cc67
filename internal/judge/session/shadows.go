package session

import (
	"cmp"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// hiddenCopy is a shadow's loser, with its position among the report's shadows.
type hiddenCopy struct {
	copy   *skills.Copy
	shadow int
}

// addShadows adds a row for each copy that another copy of its name hides.
func (j *judgement) addShadows() {
	for _, copies := range clashes(j.namesakes()) {
		winner, confirmed := j.winnerOf(copies)
		if winner == nil {
			continue
		}
		wanted := j.intendedOf(copies)
		for _, loser := range copies {
			if loser == winner {
				continue
			}
			name := winner.Name
			if loser == wanted {
				name = loser.Name
			}
			put(&j.losers, loser.Key, append(j.losers[loser.Key], hiddenCopy{loser, len(j.report.Shadows)}))
			j.report.Shadows = append(j.report.Shadows, schema.Shadow{
				Row: rowOf(loser.Key + "\x00" + loser.Dir), Skill: name,
				Winner: winner.Dir, WinnerScope: winner.Scope, WinnerVersion: winner.Version,
				Loser: loser.Dir, LoserScope: loser.Scope, LoserVersion: loser.Version,
				Silent:    loser == wanted && differ(winner, loser),
				Identical: identical(winner, loser),
				Confirmed: confirmed,
				LoserRead: j.wasUsed(loser),
			})
		}
	}
}

// shadowOf returns the shadow in which c loses, by whichever link, or nil.
func (j *judgement) shadowOf(c *skills.Copy) *schema.Shadow {
	for _, loser := range j.losers[c.Key] {
		if loser.copy.Is(c) {
			return &j.report.Shadows[loser.shadow]
		}
	}
	return nil
}

// canWin reports whether the agent would load c if no other copy had its name.
func canWin(c *skills.Copy) bool { return c.Loadable() && c.Standing != agent.Untrusted }

// winnerOf returns the copy that hid the others, or nil where none did or
// nothing tells which.
func (j *judgement) winnerOf(copies []*skills.Copy) (winner *skills.Copy, confirmed bool) {
	if j.inv.Clash == agent.AllListed {
		return nil, false
	}

	// A load that names its copy settles it.
	var load *event
	for _, c := range copies {
		load = earlierOf(load, j.firstStatedUseOf(c))
	}
	if load != nil {
		return copies[slices.IndexFunc(copies, load.Copy.Is)], true
	}

	// So does a listing with folders. Trust and settings may have been otherwise for that run.
	if j.top != nil && j.top.Listing != nil {
		for _, c := range copies {
			if slices.Contains(j.top.Listing.Chosen, c.Dir) {
				return c, false
			}
		}
	}

	// Otherwise precedence does, if the agent has any.
	i := slices.IndexFunc(copies, canWin)
	if i < 0 || j.inv.Clash == agent.Unpredictable {
		return nil, false
	}
	return copies[i], false
}

// intendedOf returns the copy that the team means among those of one name, or nil.
func (j *judgement) intendedOf(copies []*skills.Copy) *skills.Copy {
	var declared *skills.Copy
	for _, c := range j.contestIndex.intending(copies...) {
		if c.declared != nil && slices.Contains(copies, c.intended) {
			declared = c.intended
		}
	}
	return cmp.Or(declared, teamCopy(copies))
}
