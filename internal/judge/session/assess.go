package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Assessment is what can be said of an inventory with no transcript: how a
// session that started now would be judged. Its copies point into the inventory.
type Assessment struct {
	Shadows  []schema.Shadow
	Contests []Contest

	judged *judgement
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
	j := &judgement{inv: inv, policy: p, installed: copiesOf(inv), sharedKeys: sharedKeysOf(inv)}
	j.enterContests()
	j.addShadows()

	assessment := Assessment{Shadows: j.report.Shadows, judged: j}
	rivals := j.loadableRivals()
	for _, c := range j.contests {
		assessment.Contests = append(assessment.Contests, Contest{Name: c.name, Intended: c.intended, Rivals: rivals[c], Declared: c.declared})
	}
	return assessment
}

func copiesOf(inv *skills.Inventory) []*skills.Copy {
	copies := make([]*skills.Copy, len(inv.Copies))
	for i := range inv.Copies {
		copies[i] = &inv.Copies[i]
	}
	return copies
}

// ShadowOf returns the shadow in which c loses, or nil.
func (a Assessment) ShadowOf(c *skills.Copy) *schema.Shadow { return a.judged.shadowOf(c) }

// StandingOf says how the agent presents a copy. An untrusted copy is never
// called shadowed, since removing the other copy wouldn't bring it back.
func (a Assessment) StandingOf(c *skills.Copy) schema.Standing {
	if c.Standing != agent.Untrusted && a.ShadowOf(c) != nil {
		return schema.StandingShadowed
	}
	return ownStanding(c)
}

// Candidates returns the different folders that a call of key may load. There
// are several only where the agent has no fixed winner.
func (a Assessment) Candidates(key string) (copies []*skills.Copy) {
	for _, c := range a.judged.inv.WithKey(key) {
		if canWin(c) && a.ShadowOf(c) == nil && !slices.ContainsFunc(copies, c.Is) {
			copies = append(copies, c)
		}
	}
	return copies
}

// Winner returns the copy that answers to a name, or nil where none does or
// nothing tells which.
func (a Assessment) Winner(name string) *skills.Copy {
	answering := a.judged.inv.Answering(name, canWin)
	if answering == nil || len(a.Candidates(answering.Key)) > 1 {
		return nil
	}
	return answering
}

// Listing returns the entries that the agent would put before its model.
func (a Assessment) Listing() []Listed {
	entries, _ := a.judged.findListed(nil)
	return entries
}

// BuiltInCharacters returns how much of an agent's listing budget its built-in
// skills take. They have no text on the disk, so Listing can't measure them.
func (a Assessment) BuiltInCharacters(of *agent.Agent) (characters int) {
	for name, size := range of.BundledListing {
		if c := a.Winner(name); c != nil && c.Scope == schema.ScopeBundled {
			characters += size
		}
	}
	return characters
}

// GoesBy reports whether name, in any letter case, is the copy's folder name,
// the agent's name for it or its frontmatter's.
func GoesBy(c *skills.Copy, name string) bool { return name != "" && goesBy(c, name) }
