package session

import (
	"cmp"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// This file folds what a transcript says of skills by name: listings and loads.

// Listing implements agent.Sink. The first full list counts, with its additions.
func (r *Recorder) Listing(list agent.Listing) {
	t := r.thread
	if t == nil {
		return
	}

	// Any list may name folders that nothing else shows to be skills.
	described := make(map[string]bool, len(list.Skills))
	for _, skill := range list.Skills {
		described[skill.Name] = skill.Described
		if dir := r.resolve(skill.Dir); dir != "" {
			r.noteSkillDir(dir)
		}
	}

	// Before the first list, every installed skill is unlisted.
	isFirst := t.Listing == nil && !list.Addition
	extendsFirst := t.Listing != nil && list.Addition
	if !isFirst && !extendsFirst {
		return
	}
	if isFirst {
		t.Listing = new(listing)
		copies := r.state.Inventory.Copies
		t.Listing.Unlisted = make([]string, len(copies))
		for i := range copies {
			t.Listing.Unlisted[i] = copies[i].Key
		}
		t.Listing.Chosen = r.chosenIn(list)
	}

	// Strike off those that this list names. Usually few are left, so they get a new slice.
	var unlisted []string
	for _, key := range t.Listing.Unlisted {
		whole, listed := described[key]
		if !listed {
			unlisted = append(unlisted, key)
		} else if !whole {
			t.Listing.Bare = append(t.Listing.Bare, key)
		}
	}
	t.Listing.Unlisted = unlisted
}

// chosenIn returns the folders of the listed copies that have a namesake.
func (r *Recorder) chosenIn(list agent.Listing) (dirs []string) {
	inv := r.state.Inventory
	if inv.Clash == agent.AllListed {
		return nil
	}
	for _, skill := range list.Skills {
		if len(inv.WithKey(skill.Name)) < 2 {
			continue
		}
		if c := inv.At(r.resolve(skill.Dir)); c != nil {
			dirs = append(dirs, c.Dir)
		}
	}
	return dirs
}

// Load implements agent.Sink.
func (r *Recorder) Load(action agent.Load) {
	if r.thread == nil {
		return
	}
	r.findNamed()

	// Find the load, or start it.
	l := r.thread.Loads[action.ID]
	if l == nil {
		if action.Via == "" {
			return
		}
		if action.ID == "" || action.Name == "" && action.Dir == "" {
			const cause = "a skill was loaded, but the record doesn't say which or by what call"
			r.Misfit(agent.Misfit{ID: action.ID, Cause: cause, OfSkill: true})
			if action.Status != agent.Pending {
				r.settleMisfit(agent.Result{ID: action.ID, Status: action.Status})
			}
			return
		}
		l = &load{moment: r.thread.moment(r.threadID), Via: action.Via, IfInstalled: action.IfInstalled}
		put(&r.thread.Loads, action.ID, l)
	}

	r.markLoad(action.ID)

	// Fill in what it still lacks.
	if action.AnyCase {
		action.Name = keyInAnyCase(r.state.Inventory, action.Name)
	}
	l.Name = cmp.Or(l.Name, action.Name)
	l.Scope = cmp.Or(l.Scope, action.Scope)
	l.Status = cmp.Or(l.Status, action.Status)
	l.IfInstalled = l.IfInstalled && action.IfInstalled
	l.BeforePrompt = l.BeforePrompt || action.BeforePrompt
	l.Folderless = l.Folderless || action.Folderless
	if l.Copy == nil {
		l.Copy = r.namedCopy(action.Dir)
	}
	r.standouts().addLoad(l)
	if !l.IfInstalled {
		r.thread.step(workStep)
	}
}

// SkillDir implements agent.Sink.
func (r *Recorder) SkillDir(dir string) {
	if r.thread == nil {
		return
	}
	c := r.namedCopy(dir)
	if c != nil && !slices.ContainsFunc(r.thread.Delegated, func(d skills.Copy) bool { return d.Is(c) }) {
		r.thread.Delegated = append(r.thread.Delegated, *c)
	}
}

// namedCopy returns the copy in a folder that the transcript calls a skill, or nil for no folder.
func (r *Recorder) namedCopy(dir string) *skills.Copy {
	dir = r.resolve(dir)
	if dir == "" {
		return nil
	}
	r.noteSkillDir(dir)
	c := r.asOf(r.World.Skills.Named(r.state.Inventory, dir), r.thread.Now)
	return &c
}

// noteSkillDir remembers a skill's folder if nothing else would tell that it is one.
func (r *Recorder) noteSkillDir(dir string) {
	if r.state.Inventory.At(dir) != nil || paths.Parent(dir) == "" {
		return
	}
	if hit, ok := r.locate(dir + "/" + skills.InstructionsFile); !ok || hit.Rel != skills.InstructionsFile {
		r.state.SkillDirs = append(r.state.SkillDirs, dir)
	}
}

func (r *Recorder) locate(file string) (skills.Hit, bool) {
	return r.World.Skills.Locate(r.state.Inventory, r.state.SkillDirs, file)
}
