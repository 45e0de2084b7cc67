// Package tidy walks a person through doctor's findings, applies the remedies
// that they pick, and undoes them. It deletes no skill.
//
// A remedy is planned in memory, journalled, written, and then checked by a new
// examination. One that didn't work, or that held another skill back, is taken back.
package tidy

import (
	"cmp"
	"slices"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// Library is the skills that are found from one folder, at one moment.
type Library struct {
	machine *transcript.Machine
	report  *doctor.Report
	// installed holds each agent's copies, in its order of precedence.
	installed []installation
}

// installation is a copy as one agent finds it.
type installation struct {
	*skills.Copy
	agent     *agent.Agent
	inventory *skills.Inventory
}

// NewLibrary takes a report and the machine that it was made from.
func NewLibrary(machine *transcript.Machine, report *doctor.Report) *Library {
	l := &Library{machine: machine, report: report}
	for _, a := range machine.Agents {
		inventory := machine.Skills.Inventory(a, report.Dir, nil)
		for i := range inventory.Copies {
			l.installed = append(l.installed, installation{&inventory.Copies[i], a, inventory})
		}
	}
	return l
}

// skillAt returns nil for a folder that doctor doesn't list, such as a built-in's.
func (l *Library) skillAt(dir string) *doctor.Skill {
	for i := range l.report.Skills {
		if s := &l.report.Skills[i]; s.Project == "" && isAt(s, dir) {
			return s
		}
	}
	return nil
}

func isAt(s *doctor.Skill, dir string) bool { return s.Dir == dir || slices.Contains(s.Links, dir) }

// installationsOf returns the ways in which the named agents find a skill. No names means all.
func (l *Library) installationsOf(s *doctor.Skill, agents []string) (found []installation) {
	for _, in := range l.installed {
		if isAt(s, in.Dir) && (len(agents) == 0 || slices.Contains(agents, in.agent.Name)) {
			found = append(found, in)
		}
	}
	return found
}

// hasNamesake reports whether a switch that goes by name would reach another
// skill too, here or in another project of the history.
func (l *Library) hasNamesake(in installation) bool {
	isOther := func(c *skills.Copy) bool { return !c.Is(in.Copy) && c.Loadable() }
	isElsewhere := func(s doctor.Skill) bool {
		return s.Project != "" && !in.InRepository() &&
			slices.ContainsFunc(s.Agents, func(a doctor.Availability) bool { return a.Agent == in.agent.Name && a.Key == in.Key })
	}
	return slices.ContainsFunc(in.inventory.WithKey(in.Key), isOther) || slices.ContainsFunc(l.report.Skills, isElsewhere)
}

// choosers returns the agents whose model may choose a skill.
func choosers(s *doctor.Skill) (agents []string) {
	for _, a := range s.Agents {
		if !a.Hidden && reach(a.Standing) > reach(agent.UserOnly) {
			agents = append(agents, a.Agent)
		}
	}
	return agents
}

// reach orders the standings, and is 0 for a skill that is not loaded.
func reach(standing agent.Standing) int {
	return 1 + slices.Index([]agent.Standing{agent.UserOnly, agent.NameOnly, agent.Offered}, standing)
}

// reachOf returns how far another library's installation reaches in this one.
func (l *Library) reachOf(earlier installation) int {
	for _, in := range l.installed {
		isSame := in.agent.Name == earlier.agent.Name && in.Dir == earlier.Dir && in.Name == earlier.Name
		lostItsFile := in.Cost.Description == 0 && earlier.Cost.Description > 0
		if isSame && !lostItsFile {
			return reach(in.Standing)
		}
	}
	return 0
}

// keepHistory carries over what only the transcripts tell, so that they are read once.
func (l *Library) keepHistory(earlier *Library) {
	for _, old := range earlier.report.Skills {
		if old.Project != "" {
			l.report.Skills = append(l.report.Skills, old)
		} else if s := l.skillAt(old.Dir); s != nil {
			s.Usage = old.Usage
		}
	}
}

// inRepository reports whether a path lies in the examined repository, unless that is the home or holds it.
func (l *Library) inRepository(path string) bool {
	_, holdsHome := paths.Within(l.report.Repo, l.report.Home)
	_, inside := paths.Within(l.report.Repo, path)
	return inside && !holdsHome
}

func (l *Library) short(path string) string { return output.ShortPath(l.report.Home, path) }

func (in installation) String() string { return cmp.Or(in.Dir, in.Name) + " in " + in.agent.Title }
