package session

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Redact must be called before a state is stored. It drops the names that were
// called or typed but belong to no skill, since those are free text. No reduced
// event changes by it.
func (s *State) Redact() {
	for _, threads := range []map[string]*thread{s.Transcript, s.HookLog} {
		for _, t := range threads {
			for id, l := range t.Loads {
				if l.Copy != nil || l.isSurelyAName() || s.knows(l.Name, threads) {
					continue
				}
				if l.IfInstalled && l.Status != agent.Pending {
					delete(t.Loads, id) // it gives no event, and its id may hold the name
				} else {
					l.Name = ""
				}
			}
		}
	}
}

// knows reports whether the threads or the inventory show name to be a skill's.
func (s *State) knows(name string, threads map[string]*thread) bool {
	for _, t := range threads {
		for _, l := range t.Loads {
			if l.Copy != nil && l.Name == name {
				return true
			}
		}
		if slices.ContainsFunc(t.Delegated, func(c skills.Copy) bool { return c.Name == bareName(name) }) {
			return true
		}
	}
	return s.Inventory != nil && s.Inventory.Answering(name, anyCopy) != nil
}

// isSurelyAName trusts a load that succeeded. One that still waits may yet, so
// its name is kept for now if it has the form of one.
func (l *load) isSurelyAName() bool {
	const maxNameBytes = 128
	const nameLetters = "abcdefghijklmnopqrstuvwxyz0123456789-:"
	wellFormed := len(l.Name) <= maxNameBytes && strings.Trim(l.Name, nameLetters) == ""
	return !l.IfInstalled && (l.Status == agent.Done || l.Status == agent.Pending && wellFormed)
}
