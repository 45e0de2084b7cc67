package session

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Lookout judges actions that have not happened yet. It takes an inventory only
// for one that reaches a skill.
type Lookout struct {
	World *World
	// StartDir is where the session started, which decides its skills.
	StartDir string
	// Policy is the one in force in StartDir.
	Policy *policy.Policy
	// Inventory returns the agent's skills in StartDir. It may leave out any copy
	// that is not in focus.
	Inventory func(skills.Focus) *skills.Inventory
	// Real resolves the links in a path.
	Real func(path string) (string, error)
}

// RivalUse is the use of a rival in a guarded contest, before it happens.
type RivalUse struct {
	Contest         string
	Guard           policy.Guard
	Via             schema.Via
	Intended, Rival skills.Copy
	// OnlyReads is set where a file is shown, and nothing is loaded or run.
	OnlyReads bool
	// ByName is set where calling the intended copy's name would load it.
	ByName bool
}

// AnalyzeCall returns what any tool call would do, as if it were a shell command.
func AnalyzeCall(call agent.Call, env shell.Env) (shell.Analysis, error) { return analyze(call, env) }

// Guarding reports whether any contest has a guard.
func (l *Lookout) Guarding() bool {
	return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool { return c.Guard != policy.GuardOff })
}

// guardedSkills returns the names that the guarded contests give their skills.
func (l *Lookout) guardedSkills() (names []string) {
	for _, c := range l.Policy.Contests {
		if c.Guard != policy.GuardOff {
			names = append(names, c.Skill)
		}
	}
	return names
}

// Load returns the rival uses that a load by name would be.
func (l *Lookout) Load(load agent.Load) []RivalUse {
	if !l.Guarding() {
		return nil
	}
	answer := l.answering(load)
	if answer == nil {
		return nil
	}
	return l.rivalUses(answer, RivalUse{Via: load.Via})
}

// answering returns the copy that the agent would load, or nil.
func (l *Lookout) answering(load agent.Load) *skills.Copy {
	inv := l.Inventory(skills.Focus{Names: []string{load.Name}})
	if dir := paths.ResolveHome(l.StartDir, inv.Home, load.Dir); dir != "" {
		named := l.World.Skills.Named(l.Inventory(skills.Focus{Path: dir}), dir)
		return &named
	}
	if load.Scope == schema.ScopeBundled {
		return &skills.Copy{Name: bareName(load.Name), Key: load.Name, Scope: schema.ScopeBundled}
	}
	if j := (judgement{inv: inv}); inv.Clash == agent.AllListed && !j.namesOne(load.Name) {
		return nil
	}
	answer := cmp.Or(
		inv.Answering(load.Name, func(c *skills.Copy) bool { return c.Scope == load.Scope }),
		inv.Answering(load.Name, func(*skills.Copy) bool { return true }),
	)
	if answer == nil && !load.IfInstalled {
		// The agent may know a skill that no root holds, as in an added folder.
		return &skills.Copy{Name: bareName(load.Name), Key: load.Name, Scope: cmp.Or(load.Scope, schema.ScopeUnknown)}
	}
	return answer
}

// Call returns the rival uses among a call's accesses. A search counts only if
// it is aimed at the rival's own folder or files.
func (l *Lookout) Call(call agent.Call, analysis shell.Analysis) (uses []RivalUse) {
	if !l.Guarding() {
		return nil
	}
	via := schema.ViaRead
	if _, isShell := dialectOf(call.Op); isShell {
		via = schema.ViaShell
	}
	for _, access := range analysis.Accesses {
		if isChange(access.Op) {
			continue
		}
		if hit, ok := l.locate(access.Path); ok {
			uses = append(uses, l.rivalUses(&hit.Copy, RivalUse{Via: via, OnlyReads: access.Op != shell.Run})...)
		}
	}
	return uses
}

// locate tries the path as it was written, and then where its links lead.
func (l *Lookout) locate(file string) (skills.Hit, bool) {
	files := []string{file}
	if target, err := l.Real(file); err == nil && target != file {
		files = append(files, target)
	}
	for _, file := range files {
		if l.mayBeInSkill(file) {
			if hit, ok := l.World.Skills.Locate(l.Inventory(skills.Focus{Path: file}), nil, file); ok {
				return hit, true
			}
		}
	}
	return skills.Hit{}, false
}

// mayBeInSkill spares the common call, on source code, from an inventory.
func (l *Lookout) mayBeInSkill(file string) bool {
	if strings.Contains(file, "/skills/") || path.Ext(file) == ".md" && strings.Contains(file, "/commands/") {
		return true
	}
	for dir := file; dir != ""; dir = paths.Parent(dir) {
		if _, err := l.World.Disk.Stat(paths.Join(dir, skills.InstructionsFile)); err == nil {
			return true
		}
	}
	return false
}

// rivalUses fills in use for each guarded contest in which the copy is a rival.
func (l *Lookout) rivalUses(used *skills.Copy, use RivalUse) (uses []RivalUse) {
	inv := l.Inventory(skills.Focus{Names: l.guardedSkills()})
	installed := make([]*skills.Copy, len(inv.Copies))
	for i := range inv.Copies {
		installed[i] = &inv.Copies[i]
	}
	for _, c := range findContests(l.Policy, installed, []*skills.Copy{used}) {
		if c.declared == nil || c.declared.Guard == policy.GuardOff || c.roleOf(used) != rival {
			continue
		}
		answer := l.answering(agent.Load{Name: c.intended.Key, IfInstalled: true})
		use.Contest, use.Guard, use.Intended, use.Rival = c.name, c.declared.Guard, *c.intended, *used
		use.ByName = answer != nil && c.roleOf(answer) == intended && (answer.Standing == agent.Offered || answer.Standing == agent.NameOnly)
		uses = append(uses, use)
	}
	return uses
}
