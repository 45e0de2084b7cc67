package intent

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// sentences yields the sentences of text, each with its final mark.
func sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for at, r := range text {
			end := at + utf8.RuneLen(r)
			if !endsSentence(r, text[start:at], text[min(end, len(text)):]) {
				continue
			}
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

func endsSentence(r rune, before, after string) bool {
	switch r {
	case '。', '！', '？':
		return true
	case '.', '!', '?':
		abbreviated := strings.HasSuffix(before, "e.g") || strings.HasSuffix(before, "i.e")
		return !abbreviated && (strings.HasPrefix(after, " ") || strings.HasPrefix(after, "\n"))
	}
	return false
}

func firstSentence(text string) string {
	for sentence := range sentences(text) {
		return sentence
	}
	return ""
}

// disclaimerStarts begin the part of a sentence that says what a skill is not for.
var disclaimerStarts = []string{
	"not for ", "not when ", "do not use", "don't use", "don’t use", "never use", "do not trigger", "don't trigger",
	"never trigger", "does not trigger", "should not trigger", "do not invoke", "do not activate", "skip for ",
	"skip when ", "skip if ", "不要用于", "不适用", "不用于", "请勿用于",
}

// disclaimerEnds close such a sentence, in languages that put the verb last.
var disclaimerEnds = []string{"使用しない", "使わない", "対象外", "사용하지"}

// splitClaims separates what a description says that a skill is for from what
// it says that the skill is not for. Both come back in lower case.
func splitClaims(description string) (claims, disclaimers string) {
	var pro, con strings.Builder
	for sentence := range sentences(strings.ToLower(description)) {
		cut := len(sentence)
		for _, start := range disclaimerStarts {
			if i := strings.Index(sentence, start); i >= 0 {
				cut = min(cut, i)
			}
		}
		holds := func(part string) bool { return strings.Contains(sentence, part) }
		refersElsewhere := strings.HasPrefix(strings.TrimSpace(sentence), "for ") && (holds(", see ") || holds(", use "))
		if refersElsewhere || slices.ContainsFunc(disclaimerEnds, holds) {
			cut = 0
		}
		pro.WriteString(sentence[:cut])
		con.WriteString(sentence[cut:])
	}
	return pro.String(), con.String()
}

// quotation takes an apostrophe for a quote only where a word starts or ends.
var quotation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:"([^"]{2,100})"|“([^”]{2,100})”|「([^」]{2,100})」|'(.{2,100}?)'(?:[\s,.;)]|$))`)
})

// quotations returns the phrases that text holds in quotes.
func quotations(text string) (found []string) {
	for at := 0; ; {
		i := strings.IndexAny(text[at:], `"“「'`)
		if i < 0 {
			return found
		}
		at += i
		isApostrophe := text[at] == '\'' && at > 0 && !strings.ContainsRune(" \n(", rune(text[at-1]))
		var groups []string
		if !isApostrophe {
			groups = quotation().FindStringSubmatch(text[at:min(len(text), at+400)])
		}
		if groups == nil {
			at++
			continue
		}
		found = append(found, strings.Join(groups[1:], ""))
		at += len(groups[0])
	}
}

// whenToUse returns the section of a body that says when the skill applies, or "".
func whenToUse(body string) string {
	var section strings.Builder
	inside := false
	for line := range strings.Lines(body) {
		if !strings.HasPrefix(line, "#") {
			if inside {
				section.WriteString(line)
			}
			continue
		}
		if inside {
			break
		}
		heading := strings.ToLower(strings.TrimLeft(line, "# "))
		inside = strings.HasPrefix(heading, "when to ") || strings.HasPrefix(heading, "trigger")
	}
	return section.String()
}

// TriggerPhrases returns the phrases that a skill quotes as asking for it, in lower case.
func TriggerPhrases(skill Skill) []string {
	claims, _ := splitClaims(skill.Description)
	if found := quotations(claims); len(found) > 0 {
		return found
	}
	claims, _ = splitClaims(whenToUse(skill.Body))
	return quotations(claims)
}
