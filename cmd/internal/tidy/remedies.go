package tidy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/policyedit"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/schema"
)

// remedy is a change that the person may pick.
type remedy struct {
	title string
	*change
	// obstacle says why it can't be applied.
	obstacle error
}

// errInapplicable leaves a remedy out without a word.
var errInapplicable = errors.New("inapplicable")

// offer plans a remedy, and returns none where it doesn't apply.
func (l *Library) offer(title string, plan func(*change) error) []remedy {
	c := &change{library: l}
	err := plan(c)
	if errors.Is(err, errInapplicable) || err == nil && len(c.edits) == 0 {
		return nil
	}
	return []remedy{{title, c, err}}
}

func (l *Library) offerToHoldBack(s *doctor.Skill, agents []string, effect agent.Standing) []remedy {
	title := "Turn off " + l.short(s.Dir)
	if effect == agent.UserOnly {
		title = "Run " + l.short(s.Dir) + " only when its name is typed"
	}
	return l.offer(title, func(c *change) error { return c.holdBack(s, agents, effect) })
}

func (l *Library) findingRemedies(f doctor.Finding, about []*doctor.Skill) (remedies []remedy) {
	if !slices.Contains(clashRules, f.Rule) {
		for _, s := range about {
			remedies = slices.Concat(
				l.offer("Mend "+l.short(s.File), func(c *change) error { return c.mend(s, f.Rule) }),
				l.offer("Turn off "+l.short(s.Dir), func(c *change) error { return c.setAside(s, l.installationsOf(s, nil)) }))
		}
		return remedies
	}

	// A copy that only the model is kept from still answers to its typed name, so a clash needs one turned off.
	for _, s := range about {
		if isIntended := f.Rule == doctor.SilentShadow && isAt(s, f.Dir); !isIntended {
			remedies = append(remedies, l.offerToHoldBack(s, f.Agents, agent.Disabled)...)
		}
	}
	return remedies
}

func (l *Library) rivalRemedies(a, b *doctor.Skill) (remedies []remedy) {
	if nameA, nameB := l.policyName(a), l.policyName(b); !strings.EqualFold(nameA, nameB) {
		remedies = slices.Concat(
			l.offer("Dismiss the pair: their jobs differ", func(c *change) error {
				return c.editPolicy(isTeams(a) || isTeams(b), func(f *policyedit.File) error { return f.Dismiss(nameA, nameB) })
			}),
			l.offerContest(a, nameB), l.offerContest(b, nameA))
	}
	for _, effect := range []agent.Standing{agent.Disabled, agent.UserOnly} {
		for _, s := range []*doctor.Skill{a, b} {
			remedies = append(remedies, l.offerToHoldBack(s, choosers(s), effect)...)
		}
	}
	return remedies
}

func (l *Library) offerContest(intended *doctor.Skill, rival string) []remedy {
	name := l.policyName(intended)
	return l.offer(fmt.Sprintf("Declare the contest: %s is meant, and %s is its rival", name, rival), func(c *change) error {
		if l.machine.Policies.IsOrganisations(name) {
			return errors.New("the organisation's policy has that contest, and outranks yours")
		}
		// A skill that is not the team's is the intended one only where the policy names its scope.
		scope := intended.Scope
		if isTeams(intended) {
			scope = ""
		}
		return c.editPolicy(isTeams(intended), func(f *policyedit.File) error { return f.Declare(name, scope, rival) })
	})
}

// policyName is the folder's name, or where others have that too, the agent's name for the skill.
func (l *Library) policyName(s *doctor.Skill) string {
	if len(l.report.Named(s.Name)) > 1 && len(s.Agents) > 0 {
		return s.Agents[0].Key
	}
	return s.Name
}

func isTeams(s *doctor.Skill) bool {
	return slices.Contains([]schema.Scope{schema.ScopeManaged, schema.ScopeProject, schema.ScopeNested}, s.Scope)
}

// editPolicy changes the repository's policy for what concerns the team, and else the person's own.
func (c *change) editPolicy(concernsTeam bool, edit func(*policyedit.File) error) error {
	dir := c.library.report.Home
	if concernsTeam {
		dir = c.library.report.Repo
	}
	file, err := policyedit.Open(c.library.machine.Host.Disk, dir)
	if err != nil {
		return err
	}
	if err := edit(file); err != nil {
		return err
	}
	c.note("in " + c.library.short(file.Path))
	return c.rewrite(file.Path, shared, func(string) (string, error) { return string(file.After), nil })
}

// check returns why an applied change must be taken back, given the library as it is now.
func (c *change) check(now *Library) error {
	for _, held := range c.heldBack {
		if now.reachOf(held.installation) > reach(held.effect) {
			return fmt.Errorf("it had no effect on %s; a stronger setting may outrank it", held.installation)
		}
	}
	for _, in := range c.library.installed {
		isMeant := slices.ContainsFunc(c.heldBack, func(held restriction) bool { return held.Is(in.Copy) })
		if !isMeant && now.reachOf(in) < reach(in.Standing) {
			return fmt.Errorf("it also held back %s", in)
		}
	}
	return nil
}
