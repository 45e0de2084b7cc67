// Package try says what installing some skills would displace. It lays them over
// the disk where they would be installed, and asks the code behind doctor and
// explain about that disk. It installs and runs nothing.
package try

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// Form is how a source is installed.
type Form uint8

// The forms.
const (
	// AsOffered is as a plugin in the agents that it has a manifest for, and as folders in the others.
	AsOffered Form = iota
	// AsFolders ignores manifests.
	AsFolders
)

// Options say where a source would be installed.
type Options struct {
	// Agents are some of the machine's.
	Agents []*agent.Agent
	// Project is the folder that sessions start in.
	Project string
	// Into is ScopePersonal or ScopeProject.
	Into schema.Scope
	As   Form
}

// Trial is one source on one machine.
type Trial struct {
	source        *Source
	options       Options
	before, after *transcript.Machine
	// at is where the source lies on the disk of after.
	at string
	// found holds the source's folders with a SKILL.md, and skills those that some agent would get, by their Path.
	found   []string
	skills  map[string]*Skill
	views   []view
	prompts prompts
	report  *Report
}

// view is what one agent finds without and with the source.
type view struct {
	agent         *agent.Agent
	before, after findings
}

type findings struct {
	finder    *skills.Finder
	inventory *skills.Inventory
	session.Assessment
}

// Begin works out all that needs no history. It fails for a source with no skills.
func Begin(machine *transcript.Machine, source *Source, options Options) (*Trial, error) {
	t := &Trial{source: source, options: options, before: machine, skills: map[string]*Skill{}}
	t.report = &Report{
		Source: source.label, Project: options.Project, Into: options.Into, home: machine.Host.Home,
		Shadows: []Shadow{}, SameNames: []Pair{}, Replaced: []Pair{}, Rivals: []Rival{}, Safe: []string{}, PluginsElsewhere: []string{},
	}
	t.options.Agents = t.reachedAgents()
	if err := t.install(); err != nil {
		return nil, err
	}
	for i, a := range t.options.Agents {
		v := view{a, find(t.before, a, options.Project), find(t.after, t.after.Agents[i], options.Project)}
		t.views = append(t.views, v)
		t.report.Agents[i].Skills = t.addSkills(v)
	}
	if len(t.skills) == 0 {
		return nil, t.emptyError()
	}
	t.report.LeftOut = t.leftOut()
	t.addRivals()
	return t, nil
}

func find(machine *transcript.Machine, a *agent.Agent, dir string) findings {
	inventory := machine.Skills.Inventory(a, dir, nil)
	return findings{machine.Skills, inventory, session.Assess(inventory, machine.Policies.For(inventory.Repo.Root))}
}

func (t *Trial) emptyError() error {
	label := safetext.Line(t.source.label)
	switch elsewhere := t.report.PluginsElsewhere; {
	case len(elsewhere) > 0:
		return fmt.Errorf("%s: no skills here, as its plugins lie elsewhere (%s); try one by its own URL", label, some(elsewhere, namesShown))
	case len(t.found) > 0:
		return fmt.Errorf("%s: its manifest leads to no skills; pass --folders to try its skill folders", label)
	}
	return fmt.Errorf("%s: no skills here; a skill is a folder with a SKILL.md, and none is in or below it", label)
}

// addSkills notes what becomes of each new copy in one agent, and returns how many there are.
func (t *Trial) addSkills(v view) (count int) {
	for i := range v.after.inventory.Copies {
		c := &v.after.inventory.Copies[i]
		rel := t.inSource(c)
		if rel == "" {
			continue
		}
		if t.skills[rel] == nil {
			t.skills[rel] = &Skill{Name: c.Name, Path: rel, Keys: map[string]string{}}
		}
		skill := t.skills[rel]
		if skill.Keys[v.agent.Name] == "" {
			skill.Keys[v.agent.Name] = c.Key
			count++
		}
		skill.loads = skill.loads || c.Loadable()
		skill.isNew = skill.isNew || !v.before.has(c)
		skill.clashes = t.addClashes(v, c) || skill.clashes
	}
	return count
}

// has reports whether the agent finds the same skill already, under any key.
func (f findings) has(c *skills.Copy) bool {
	for i := range f.inventory.Copies {
		if old := &f.inventory.Copies[i]; old.Name == c.Name && isSame(old, c) {
			return true
		}
	}
	return false
}

// hasShadow reports whether the same shadow is there already, with the like of c in its place.
func (f findings) hasShadow(shadow schema.Shadow, c *skills.Copy) bool {
	standsFor := func(oldDir, dir string) bool {
		if dir != c.Dir {
			return oldDir == dir
		}
		old := f.inventory.At(oldDir)
		return old != nil && old.Key == c.Key && isSame(old, c)
	}
	return slices.ContainsFunc(f.Shadows, func(old schema.Shadow) bool {
		return standsFor(old.Winner, shadow.Winner) && standsFor(old.Loser, shadow.Loser)
	})
}

// isSame compares only SKILL.md where an installer has linked that alone.
func isSame(old, c *skills.Copy) bool {
	if old.Source != "" || old.Version == "" || c.Version == "" {
		return old.InstructionsVersion != "" && old.InstructionsVersion == c.InstructionsVersion
	}
	return old.Version == c.Version
}

// addClashes reports whether a new copy meets another under its name. Identical ones do no harm.
func (t *Trial) addClashes(v view, c *skills.Copy) (clashes bool) {
	// What was there before and is gone now has been written over.
	for i := range v.before.inventory.Copies {
		old := &v.before.inventory.Copies[i]
		isUpdated := old.Key == c.Key && old.Dir != "" && v.after.inventory.At(old.Dir) == nil
		if (old.Dir == c.Dir || isUpdated) && !isSame(old, c) {
			t.report.Replaced = appendNew(t.report.Replaced, Pair{c.Name, v.agent.Name, old.Dir})
			clashes = true
		}
	}

	// Some agents hide one copy.
	for _, shadow := range v.after.Shadows {
		isOwn := shadow.Winner == c.Dir || shadow.Loser == c.Dir
		if isOwn && !shadow.Identical && !v.before.hasShadow(shadow, c) {
			found := Shadow{shadow.Skill, v.agent.Name, t.shown(shadow.Winner), t.shown(shadow.Loser), shadow.Winner == c.Dir}
			t.report.Shadows = appendNew(t.report.Shadows, found)
			clashes = true
		}
	}

	// The others may load either.
	candidates := v.after.Candidates(c.Key)
	wasCandidate := slices.ContainsFunc(v.before.Candidates(c.Key), func(old *skills.Copy) bool { return isSame(old, c) })
	if wasCandidate || !slices.ContainsFunc(candidates, c.Is) {
		return clashes
	}
	for _, other := range candidates {
		if !other.Is(c) && !isSame(other, c) {
			t.report.SameNames = appendNew(t.report.SameNames, Pair{c.Name, v.agent.Name, t.shown(other.Dir)})
			clashes = true
		}
	}
	return clashes
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// shown writes a folder of the overlay, which no disk has, as a path in the source.
func (t *Trial) shown(dir string) string {
	if rel, inside := paths.Within(t.at, dir); inside {
		return t.source.describe(rel)
	}
	return dir
}

// addRivals keeps those of doctor's pairs that set a new skill against an installed one.
func (t *Trial) addRivals() {
	for _, pair := range doctor.Examine(t.after, t.options.Project).Rivals {
		added, installed := t.copyAt(pair.A), t.copyAt(pair.B)
		if t.inSource(added) == "" {
			added, installed = installed, added
		}
		skill := t.skills[t.inSource(added)]
		if skill == nil || !skill.isNew || installed == nil || t.inSource(installed) != "" {
			continue
		}
		t.report.Rivals = append(t.report.Rivals, Rival{
			New: skill.Name, Installed: installed.Name, Score: pair.Score, Reason: pair.Reason,
			NewKey: added.Key, InstalledKey: installed.Key, InstalledDir: installed.Dir, skill: skill,
		})
	}
}

// copyAt returns the copy at dir as the first agent that finds it knows it, or nil.
func (t *Trial) copyAt(dir string) *skills.Copy {
	for _, v := range t.views {
		if c := v.after.inventory.At(dir); c != nil {
			return c
		}
	}
	return nil
}

// Finish adds what the history tells. Overhear must have been given its prompts.
func (t *Trial) Finish(history []session.Report) *Report {
	r := t.report
	t.addRequests(history)
	for i, v := range t.views {
		r.Agents[i].Listing = t.compareListings(v, history)
	}
	r.Skills = slices.SortedFunc(maps.Values(t.skills), func(a, b *Skill) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	for _, skill := range r.Skills {
		skill.Verdict = r.verdictOn(skill)
		if skill.Verdict == Safe {
			r.Safe = append(r.Safe, skill.Name)
		}
	}
	return r
}

func (r *Report) verdictOn(skill *Skill) Verdict {
	switch {
	case skill.clashes:
		return Clashes
	case !skill.isNew:
		return Installed
	case !skill.loads:
		return NotLoaded
	case len(r.rivalsOf(skill)) > 0 || skill.Requests != nil && skill.Requests.Contested > 0:
		return Competes
	}
	return Safe
}

func (r *Report) rivalsOf(skill *Skill) []Rival {
	return slices.DeleteFunc(slices.Clone(r.Rivals), func(rival Rival) bool { return rival.skill != skill })
}
