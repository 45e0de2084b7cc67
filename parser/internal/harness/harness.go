// Package harness tells what a person typed from what the program around the
// model wrote in the person's name. Each agent lists its own wording.
package harness

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Wording is how one agent's own text is known, where no field of the record marks it.
type Wording struct {
	// Tags name the elements that it puts around, before or after a prompt.
	Tags []string
	// Notes match what it adds to a prompt without a tag.
	Notes []*regexp.Regexp
	// Openings start the messages that are all its own.
	Openings []string
}

// Give passes on as a prompt what a person typed of a message, if anything.
func (w *Wording) Give(message string, sink agent.Sink) {
	if text, typed := w.Typed(message); typed {
		sink.Prompt(text)
	}
}

// Typed returns the part of a message that a person typed. It reports false for
// a message that is all the agent's, which neither asks nor ends a turn. A
// message with no text, such as a picture, is a person's.
func (w *Wording) Typed(message string) (string, bool) {
	text := w.Strip(message)
	if text == "" {
		return "", strings.TrimSpace(message) == ""
	}
	opens := func(opening string) bool { return strings.HasPrefix(text, opening) }
	if slices.ContainsFunc(w.Openings, opens) || isEnvelope(text) {
		return "", false
	}
	return strings.TrimSpace(without(text, placeholder)), true
}

// placeholder stands where a person pasted something.
var placeholder = regexp.MustCompile(`\[(?:Image|Pasted text) #?\d+[^\]\n]{0,30}\]`)

// Strip removes the agent's elements and notes.
func (w *Wording) Strip(text string) string {
	if strings.Contains(text, "<") {
		for _, tag := range w.Tags {
			text = withoutElements(text, tag)
		}
	}
	for _, note := range w.Notes {
		text = without(text, note)
	}
	return strings.TrimSpace(text)
}

// without copies a text only if it has something to remove.
func without(text string, pattern *regexp.Regexp) string {
	if prefix, _ := pattern.LiteralPrefix(); !strings.Contains(text, prefix) || !pattern.MatchString(text) {
		return text
	}
	return pattern.ReplaceAllString(text, "")
}

// withoutElements removes each element of one name. A tag that is never closed
// is a person's mention of it, unless it opens the text, which was then cut short.
func withoutElements(text, tag string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(text, "<"+tag)
		if !found {
			return kept.String() + text
		}
		if strings.IndexAny(rest, "> \n") != 0 {
			kept.WriteString(before + "<" + tag) // the start of a longer name
			text = rest
			continue
		}
		_, after, closed := strings.Cut(rest, "</"+tag+">")
		if !closed && strings.TrimSpace(kept.String()+before) != "" {
			return kept.String() + text
		}
		kept.WriteString(before)
		text = after
	}
}

var compoundTag = regexp.MustCompile(`^<([a-z]+(?:[-_][a-z]+)+)[> \n]`)

// isEnvelope reports whether a text is one element with a name such as
// "ci-monitor-event". Agents gain new ones with every release, and people
// hardly ever type a prompt so.
func isEnvelope(text string) bool {
	if !strings.HasPrefix(text, "<") {
		return false
	}
	opening := compoundTag.FindStringSubmatch(text)
	return opening != nil && strings.HasSuffix(text, "</"+opening[1]+">")
}
