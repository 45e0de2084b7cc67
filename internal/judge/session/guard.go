package session

import (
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
	// Undecided is set where the copy may be no rival: nothing shows that it differs,
	// but one of the two folders can't be digested.
	Undecided bool
}

// Guarding reports whether any contest has a guard.
func (l *Lookout) Guarding() bool {
	return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool { return isGuarded(&c) })
}

// isGuarded is false for nil, which stands for an automatic contest.
func isGuarded(declared *policy.Contest) bool {
	return declared != nil && declared.Guard != policy.GuardOff
}

// guardedSkills returns the names that the guarded contests give their skills.
func (l *Lookout) guardedSkills() (names []string) {
	for _, c := range l.Policy.Contests {
		if isGuarded(&c) {
			names = append(names, c.Skill)
		}
	}
	return names
}

// guardedContests returns the guarded contests whose skill is installed.
func (l *Lookout) guardedContests() []Contest {
	contests := Assess(l.Inventory(l.contestants()), l.Policy).Contests
	return slices.DeleteFunc(contests, func(c Contest) bool { return !isGuarded(c.Declared) })
}

// contestants selects every copy that may be intended, or a rival, in a guarded contest.
func (l *Lookout) contestants() skills.Focus {
	names := l.guardedSkills()
	for _, c := range l.Inventory(skills.Focus{Names: names}).Copies {
		if c.Dir != "" {
			names = append(names, c.Name, c.Key)
		}
	}
	return skills.Focus{Names: names, Matching: func(name string) bool {
		return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool {
			return isGuarded(&c) && c.IsRival(name)
		})
	}}
}

// Finds reports whether a load by name would reach a skill.
func (l *Lookout) Finds(load agent.Load) bool { return l.answering(load) != nil }

// Load returns the rival uses that a load by name would be.
func (l *Lookout) Load(load agent.Load) []RivalUse {
	if !l.Guarding() {
		return nil
	}
	loaded := l.answering(load)
	if loaded == nil {
		return nil
	}
	return l.rivalUses(loaded, RivalUse{Via: load.Via})
}

// answering returns the copy that the agent would load, or nil where it would
// load none or nothing tells which.
func (l *Lookout) answering(load agent.Load) *skills.Copy {
	inv := l.Inventory(skills.Focus{Names: []string{load.Name}})
	if dir := paths.ResolveHome(l.StartDir, inv.Home, load.Dir); dir != "" {
		named := l.World.Skills.Named(l.Inventory(skills.Focus{Path: dir}), dir)
		return &named
	}
	if load.AnyCase {
		load.Name = keyInAnyCase(inv, load.Name)
	}
	if load.Scope != schema.ScopeBundled && isAmbiguous(inv, load.Name) {
		return nil
	}
	found := predictLoad(inv, load, anyCopy)
	if !found.known {
		if load.IfInstalled {
			return nil
		}
		// The agent may know a skill that no root holds, as in an added folder.
		found.copy.Key = load.Name
	}
	return &found.copy
}

// keyInAnyCase returns a name as the first loadable copy that has it spells it.
func keyInAnyCase(inv *skills.Inventory, name string) string {
	for i := range inv.Copies {
		if c := &inv.Copies[i]; c.Loadable() && strings.EqualFold(c.Key, name) {
			return c.Key
		}
	}
	return name
}

// Call returns the rival uses among a call's accesses. A search counts only if
// it is aimed at the rival's own folder or files.
func (l *Lookout) Call(call agent.Call, analysis shell.Analysis) (uses []RivalUse) {
	if !l.Guarding() {
		return nil
	}
	for _, access := range analysis.Accesses {
		if isChange(access.Op) {
			continue
		}
		if hit, ok := l.locate(access.Path); ok {
			use := RivalUse{Via: viaOf(call.Op), OnlyReads: access.Op != shell.Run}
			uses = append(uses, l.rivalUses(&hit.Copy, use)...)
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
		if !l.mayBeInSkill(file) {
			continue
		}
		inv := l.Inventory(skills.Focus{Path: file})
		if hit, ok := l.World.Skills.Locate(inv, nil, file); ok {
			return hit, true
		}
	}
	return skills.Hit{}, false
}

// mayBeInSkill spares the common call, on source code, from an inventory.
func (l *Lookout) mayBeInSkill(file string) bool {
	if l.World.Skills.MayBeInRoot(file) {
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
	for _, c := range findContests(l.Policy, copiesOf(inv), inv.Namesakes(), []*skills.Copy{used}) {
		side := c.roleOf(used)
		use.Undecided = side == undecided && (used.Unversioned != "" || c.intended.Unversioned != "")
		if !isGuarded(c.declared) || side != rival && !use.Undecided {
			continue
		}
		use.Contest = c.name
		use.Guard = c.declared.Guard
		use.Intended = *c.intended
		use.Rival = *used
		use.ByName = l.loadsByName(c)
		uses = append(uses, use)
	}
	return uses
}

// loadsByName reports whether the model can get a contest's intended copy by calling its name.
func (l *Lookout) loadsByName(c *contest) bool {
	loaded := l.answering(agent.Load{Name: c.intended.Key, IfInstalled: true})
	if loaded == nil || c.roleOf(loaded) != intended {
		return false
	}
	return loaded.Standing == agent.Offered || loaded.Standing == agent.NameOnly
}
