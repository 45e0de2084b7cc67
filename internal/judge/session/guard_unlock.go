package session

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

var (
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?;](\s|$)|\n`) })
	changeVerbs = strings.Fields("edit change update fix modify rewrite reword rename delete remove merge improve refactor shorten amend")
	useVerbs    = strings.Fields("use using run running invoke follow with via")
	negations   = strings.Fields("not don dont never without")
)

// AskedToChange returns the names, in lower case, of the guarded rivals that a
// prompt asks to change.
func (l *Lookout) AskedToChange(prompt string) (names []string) {
	prompt = strings.ToLower(prompt)
	if !l.Guarding() || !holdsAny(prompt, changeVerbs) {
		return nil
	}
	sentences := slices.DeleteFunc(sentenceEnd().Split(prompt, -1), func(s string) bool { return !holdsAny(s, changeVerbs) })
	for _, c := range Assess(l.Inventory(l.contestants()), l.Policy).Contests {
		if c.Declared == nil || c.Declared.Guard == policy.GuardOff {
			continue
		}
		for _, r := range c.Rivals {
			name := strings.ToLower(r.Name)
			// "Update the checkpoint" asks for the job, and not for a change to a skill.
			needsNoun := goesBy(c.Intended, name)
			if !slices.Contains(names, name) && slices.ContainsFunc(sentences, func(s string) bool {
				return asksToChange(s, name) && (!needsNoun || strings.Contains(s, "skill"))
			}) {
				names = append(names, name)
			}
		}
	}
	return names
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
		return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool { return c.Guard != policy.GuardOff && c.IsRival(name) })
	}}
}

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return holdsWhole(text, word, isNameRune) })
}

// asksToChange goes by the last verb before the name, or failing that the first
// after it, so that "fix the importer using NAME" asks for no change to NAME.
func asksToChange(sentence, name string) bool {
	if !holdsWhole(sentence, name, isNameRune) || strings.HasPrefix(strings.TrimSpace(sentence), "/"+name) || strings.Contains(sentence, "$"+name) {
		return false
	}
	var asks, decided, negated, named bool
	for field := range strings.FieldsSeq(sentence) {
		switch {
		case holdsWhole(field, name, isNameRune):
			named = true
		case holdsAny(field, negations):
			negated = true
		case holdsAny(field, changeVerbs):
			asks, decided, negated = !negated, true, false
		case holdsAny(field, useVerbs):
			asks, decided, negated = false, true, false
		}
		if named && decided {
			break
		}
	}
	return asks
}
