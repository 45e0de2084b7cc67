package similar

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

const (
	// maxProseBytes is how much of a body's own text is cut into words. The rest tells of steps that many jobs share.
	maxProseBytes = 4 << 10
	// openingBytes is about a title and a paragraph, which tend to say what a skill does.
	openingBytes = 400
	// maxSectionBytes bounds the section on when to use a skill.
	maxSectionBytes = 600
	// templateHolders is how many different skills hold a line before it counts as a template's.
	templateHolders = 4
)

// ownBodies returns each body without the lines that a template gave to many.
func ownBodies(library []Skill) []string {
	holders := map[string]int{}
	counted := map[string]bool{}
	for _, skill := range library {
		content := skill.content()
		if counted[content] {
			continue
		}
		counted[content] = true
		for line := range setOf(strings.Split(skill.Body, "\n")) {
			holders[line]++
		}
	}

	bodies := make([]string, len(library))
	for i, skill := range library {
		var own strings.Builder
		for line := range strings.SplitSeq(skill.Body, "\n") {
			if holders[line] < templateHolders || isFence(line) {
				own.WriteString(line + "\n")
			}
		}
		bodies[i] = own.String()
	}
	return bodies
}

// proseOf returns the start of a body without its blocks of code.
func proseOf(body string) string { return safetext.Cut(withoutCode(body), maxProseBytes) }

func openingOf(prose string) string { return safetext.Cut(prose, openingBytes) }

func withoutCode(body string) string {
	var prose strings.Builder
	inCode := false
	for line := range strings.Lines(body) {
		if isFence(line) {
			inCode = !inCode
		} else if !inCode {
			prose.WriteString(line)
		}
	}
	return prose.String()
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

func isHeading(line string) bool { return strings.HasPrefix(line, "#") }

// exceptions matches a line that starts a list of when not to use a skill.
var exceptions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*(exceptions|when not to|(do not|don't) use)\b`)
})

// whenToUse returns the start of the section that says when the skill applies, or "".
func whenToUse(body string) string {
	var section strings.Builder
	inside := false
	for line := range strings.Lines(body) {
		switch {
		case inside && (isHeading(line) || exceptions().MatchString(line)):
			return safetext.Cut(section.String(), maxSectionBytes)
		case isHeading(line):
			heading := strings.ToLower(strings.TrimLeft(line, "# "))
			inside = strings.HasPrefix(heading, "when to use") || strings.HasPrefix(heading, "when to invoke")
		case inside:
			section.WriteString(line)
		}
	}
	return safetext.Cut(section.String(), maxSectionBytes)
}

// mention matches a name as skills call each other: /name, $name, plugin:name, `name` skill, or ../name/SKILL.md.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:[/$]|[\w-]+:)([\w-]+)(?:$|[^\w/-])|.*/([\w-]+)/skill\.md)`)
})

// mentionsIn returns the names that text may call other skills by, in lower case.
func mentionsIn(text string) map[string]bool {
	found := map[string]bool{}
	last := ""
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		word = strings.Trim(word, "`*\"'()[],.;")
		if word == "skill" {
			found[last] = true
		}
		last = word
		if !strings.ContainsAny(word, "/$:") {
			continue
		}
		if groups := mention().FindStringSubmatch(word); groups != nil {
			found[groups[1]+groups[2]] = true
		}
	}
	delete(found, "")
	return found
}
