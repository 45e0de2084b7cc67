// Package policy reads and merges .skilltail.yaml files. A policy is untrusted
// input: its patterns are RE2, and nothing in it is ever executed.
package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/schema"
)

// Policy is one file, or several merged. It must not be changed.
type Policy struct {
	Contests []Contest
	Rules    []Constraint
	// FailClosed makes the hook deny a call that Rules can't be checked on. Any
	// layer can set it, and none can clear it.
	FailClosed bool
	// NotRivals holds groups of names that are not to be suggested or estimated as rivals.
	NotRivals [][]string
	// Fingerprint changes whenever any of the files does. It is empty where
	// there are none.
	Fingerprint string
	// Text is set for one file, and Layers for several merged.
	Text   string
	Layers Layers
}

// Guard is what the hook does about a rival. Stricter guards are greater.
type Guard uint8

// The guards.
const (
	GuardOff Guard = iota
	GuardWarn
	GuardAsk
	GuardDeny
)

var guardNames = []string{GuardOff: "off", GuardWarn: "warn", GuardAsk: "ask", GuardDeny: "deny"}

func (g Guard) String() string { return guardNames[g] }

// Contest is an intended skill and its rivals.
type Contest struct {
	Skill string
	// Scope picks the intended copy. Empty means the managed one, else the
	// repository's.
	Scope schema.Scope
	// Rivals are globs on names, in lower case.
	Rivals []string
	// When matches the prompts that ask for the job.
	When []*regexp.Regexp
	// Examples are prompts that ask for the job, in plain words, and NotExamples some that don't.
	Examples, NotExamples []string
	Guard                 Guard
	// Remind makes the hook tell the model which skill is meant, when a prompt asks for the job.
	Remind      bool
	Constraints []Constraint
}

// IsRival reports whether one of the contest's globs matches name.
func (c *Contest) IsRival(name string) bool {
	name = strings.ToLower(name)
	return name != "" && slices.ContainsFunc(c.Rivals, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// ContestOf returns the contest for a skill, in any letter case, or nil.
func (p *Policy) ContestOf(skill string) *Contest {
	if i := slices.IndexFunc(p.Contests, func(c Contest) bool { return strings.EqualFold(c.Skill, skill) }); i >= 0 {
		return &p.Contests[i]
	}
	return nil
}

// Dismisses reports whether not_rivals has both names in one group, in any letter case.
func (p *Policy) Dismisses(a, b string) bool {
	holds := func(group []string, name string) bool {
		return slices.ContainsFunc(group, func(member string) bool { return strings.EqualFold(member, name) })
	}
	return slices.ContainsFunc(p.NotRivals, func(group []string) bool { return holds(group, a) && holds(group, b) })
}

// Constraint is something that must, or must never, happen in a session.
type Constraint struct {
	Name string
	// Exclusive is set where no rival asks for the same.
	Exclusive bool
	// DuringSkill narrows it from the whole session to the time from the load of
	// the intended skill, or of a rival, to the person's next prompt.
	DuringSkill bool
	Must, Never Matcher
}

// Matcher matches an action if any one of its patterns does.
type Matcher struct {
	// Shell is tried on each simple command, and Reply on the model's replies.
	Shell, Reply []*regexp.Regexp
	// Write holds globs on paths, in lower case.
	Write []string
}

// IsZero reports whether the matcher has no patterns.
func (m *Matcher) IsZero() bool { return len(m.Shell)+len(m.Reply)+len(m.Write) == 0 }

// merge lays the repository's policy over the user's, and the organisation's
// over both, in their order. Any may be nil. A repository can't weaken a contest
// that the user guards.
func merge(user, repo *Policy, org ...*Policy) *Policy {
	merged := new(Policy)
	positions := map[string]int{}
	for _, layer := range append([]*Policy{user, repo}, org...) {
		if layer == nil {
			continue
		}
		for _, contest := range layer.Contests {
			name := FoldName(contest.Skill)
			i, known := positions[name]
			if !known {
				positions[name] = len(merged.Contests)
				merged.Contests = append(merged.Contests, contest)
				continue
			}
			if users := merged.Contests[i]; layer == repo && users.Guard != GuardOff {
				contest.keep(&users)
			}
			merged.Contests[i] = contest
		}
		merged.Rules = append(merged.Rules, layer.Rules...)
		merged.FailClosed = merged.FailClosed || layer.FailClosed
		merged.NotRivals = append(merged.NotRivals, layer.NotRivals...)
		merged.Fingerprint += layer.Fingerprint
	}
	return merged
}

// keep takes over all that the hook acts on in a guarded contest that c replaces.
func (c *Contest) keep(guarded *Contest) {
	c.Guard = max(c.Guard, guarded.Guard)
	c.Rivals = slices.Concat(c.Rivals, guarded.Rivals)
	c.Scope = guarded.Scope
	c.Remind = c.Remind || guarded.Remind
	for _, kept := range guarded.Constraints {
		if kept.DuringSkill && !kept.Never.IsZero() {
			c.Constraints = slices.DeleteFunc(slices.Clone(c.Constraints), func(own Constraint) bool { return own.Name == kept.Name })
			c.Constraints = append(c.Constraints, kept)
		}
	}
}
