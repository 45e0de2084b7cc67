package similar

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// statement is what a skill says of itself, in parts.
type statement struct {
	name string
	// summary is the description's first sentence, and claims the whole of it with the section on when to use the skill.
	summary, claims string
	// prose is the start of its own instructions.
	prose string
	// split cuts any of them into words.
	split func(string) []words.Word
}

func statementOf(skill Skill, ownBody string) statement {
	description := withoutDisclaimers(skill.Description)
	s := statement{
		name:   skill.Name,
		claims: description + "\n" + withoutDisclaimers(whenToUse(withoutCode(skill.Body))),
		prose:  proseOf(ownBody),
		split:  words.Split,
	}
	s.summary, _, _ = strings.Cut(description, ". ")
	if wordSkill().MatchString(skill.Name) {
		s.split = splitAboutSkills
	}
	return s
}

// splitAboutSkills is words.Split for a text in which "skill" is no filler.
func splitAboutSkills(text string) (found []words.Word) {
	for i, piece := range wordSkill().Split(text, -1) {
		if i > 0 {
			found = append(found, words.Word{Term: skillsTerm, Text: "skills"})
		}
		found = append(found, words.Split(piece)...)
	}
	return found
}

var wordSkill = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bskills?\b`) })

// disclaimer matches the rest of a sentence that says what a skill is not for, or "For that, see this".
var disclaimer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(\b(not for|(do not|don't|never) (use|trigger))\b|(^|\.\s)for [^.]*, (see|use) ).*?(\.\s|$)`)
})

// withoutDisclaimers drops the clauses that tend to name the very skills that one doesn't compete with.
func withoutDisclaimers(text string) string { return disclaimer().ReplaceAllString(text, ". ") }
