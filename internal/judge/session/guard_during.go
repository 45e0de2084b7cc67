package session

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Run is the load of a contest's member, which puts its constraints in force
// until the person's next prompt.
type Run struct {
	Contest string `json:"contest"`
	// Skill is the name that the member is called by, in lower case.
	Skill string `json:"skill"`
}

// EnforcedDuring returns the constraints of a contest that the guard enforces during a Run.
func (l *Lookout) EnforcedDuring(contest string) (constraints []policy.Constraint) {
	declared := l.Policy.ContestOf(contest)
	if declared == nil || declared.Guard != policy.GuardDeny {
		return nil
	}
	for _, c := range declared.Constraints {
		if c.DuringSkill && len(c.Never.Shell)+len(c.Never.Write) > 0 {
			constraints = append(constraints, c)
		}
	}
	return constraints
}

func (l *Lookout) watchesRuns() bool {
	return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool { return len(l.EnforcedDuring(c.Skill)) > 0 })
}

// RunsOfLoad returns the runs that a load by name would start.
func (l *Lookout) RunsOfLoad(load agent.Load) []Run {
	if !l.watchesRuns() {
		return nil
	}
	loaded := l.answering(load)
	if loaded == nil {
		return nil
	}
	return l.runsOf(loaded)
}

// RunsOfCall returns the runs that a call would start by reading a skill's instructions.
// It leaves out the skills that the person asked to edit, which are given by name.
func (l *Lookout) RunsOfCall(analysis shell.Analysis, edited []string) (runs []Run) {
	if !l.watchesRuns() {
		return nil
	}
	for _, access := range analysis.Accesses {
		if access.Op != shell.Read {
			continue
		}
		hit, ok := l.locate(access.Path)
		if ok && hit.IsInstructions() && !slices.Contains(edited, strings.ToLower(hit.Copy.Name)) {
			runs = append(runs, l.runsOf(&hit.Copy)...)
		}
	}
	return runs
}

func (l *Lookout) runsOf(loaded *skills.Copy) (runs []Run) {
	inv := l.Inventory(skills.Focus{Names: l.guardedSkills()})
	for _, c := range findContests(l.Policy, copiesOf(inv), inv.Namesakes(), []*skills.Copy{loaded}) {
		if c.roleOf(loaded) != outsider && len(l.EnforcedDuring(c.name)) > 0 {
			runs = append(runs, Run{Contest: c.name, Skill: Handle(loaded)})
		}
	}
	return runs
}
