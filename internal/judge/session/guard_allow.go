package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Rival is a copy that a contest guards against.
type Rival struct {
	Contest string      `json:"contest"`
	Copy    skills.Copy `json:"copy"`
}

// allowance must open a prompt of one line, so that a pasted refusal or log, which may hold it, doesn't match.
var allowance = lazyRegexp(`(?i)^["“]?(?:please )?allow (?:the )?(\S+)(?: skill)? for this session["”]?(?:[.!,;: ].*)?$`)

// AllowancePhrase is what the person types to allow a rival for the session.
func AllowancePhrase(rival *skills.Copy) string {
	return "allow " + Handle(rival) + " for this session"
}

// Handle is the one word, in lower case, by which a person allows a copy.
func Handle(c *skills.Copy) string { return oneWord(cmp.Or(c.Key, c.Name)) }

// oneWord keeps a name, which a repository chose, from being worded as an instruction.
func oneWord(name string) string {
	const maxRunes = 64
	runes := []rune(strings.Map(func(r rune) rune {
		if isNameRune(r) || r == '.' || r == ':' {
			return r
		}
		return '_'
	}, strings.ToLower(name)))
	return string(runes[:min(len(runes), maxRunes)])
}

// IsAllowance reports whether a prompt has the form of an [AllowancePhrase].
func IsAllowance(prompt string) bool { return allowedName(prompt) != "" }

func allowedName(prompt string) string {
	// Most prompts are spared the pattern.
	if !strings.Contains(strings.ToLower(prompt), " for this session") {
		return ""
	}
	match := allowance().FindStringSubmatch(strings.TrimSpace(prompt))
	if match == nil {
		return ""
	}
	return oneWord(strings.Trim(match[1], "\"'`/$"))
}

// AskedToAllow returns the rivals that a prompt allows. Met holds those that the
// session has run into, since an inventory lacks some, such as a subfolder's.
func (l *Lookout) AskedToAllow(prompt string, met []Rival) []Rival {
	name := allowedName(prompt)
	if name == "" {
		return nil
	}
	var rivals []Rival
	for _, c := range l.guardedContests() {
		for _, r := range c.Rivals {
			rivals = append(rivals, Rival{c.Name, *r})
		}
	}
	return slices.DeleteFunc(append(rivals, met...), func(r Rival) bool { return Handle(&r.Copy) != name })
}
