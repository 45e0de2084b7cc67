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
	changeVerbs = strings.Fields("edit change update fix modify rewrite reword rename delete remove merge " +
		"improve refactor shorten amend")
	useVerbs  = strings.Fields("use using run running invoke follow with via")
	negations = strings.Fields("not don dont never without")
)

// AskedToChange returns the names, in lower case, of the guarded rivals that a
// prompt asks to change.
func (l *Lookout) AskedToChange(prompt string) (names []string) {
	// Most prompts ask for no change, and need no inventory.
	prompt = strings.ToLower(prompt)
	if !l.Guarding() || !holdsAny(prompt, changeVerbs) {
		return nil
	}
	sentences := sentenceEnd().Split(prompt, -1)
	sentences = slices.DeleteFunc(sentences, func(s string) bool { return !holdsAny(s, changeVerbs) })

	// Look for each guarded rival in the sentences that speak of a change.
	for _, c := range Assess(l.Inventory(l.contestants()), l.Policy).Contests {
		if !isGuarded(c.Declared) {
			continue
		}
		for _, r := range c.Rivals {
			name := strings.ToLower(r.Name)
			// "Update the checkpoint" asks for the job, and not for a change to a skill.
			needsNoun := goesBy(c.Intended, name)
			asks := func(s string) bool { return asksToChange(s, name) && (!needsNoun || strings.Contains(s, "skill")) }
			if !slices.Contains(names, name) && slices.ContainsFunc(sentences, asks) {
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
		return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool {
			return isGuarded(&c) && c.IsRival(name)
		})
	}}
}

// asksToChange goes by the last verb before the name, or failing that the first
// after it, so that "fix the importer using NAME" asks for no change to NAME.
func asksToChange(sentence, name string) bool {
	isTyped := strings.HasPrefix(strings.TrimSpace(sentence), "/"+name) || strings.Contains(sentence, "$"+name)
	if isTyped || !holdsWhole(sentence, name, isNameRune) {
		return false
	}
	var asks, sawVerb, sawName, negated bool
	for field := range strings.FieldsSeq(sentence) {
		switch {
		case holdsWhole(field, name, isNameRune):
			sawName = true
		case holdsAny(field, negations):
			negated = true
		case holdsAny(field, changeVerbs), holdsAny(field, useVerbs):
			asks = !negated && holdsAny(field, changeVerbs)
			sawVerb = true
			negated = false
		}
		if sawName && sawVerb {
			break
		}
	}
	return asks
}
