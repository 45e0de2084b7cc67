package draft

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/intent"
)

const (
	maxExamples = 3
	// maxExampleBytes leaves a quoted example whole in its comment.
	maxExampleBytes = 240
)

// draftExamples offers a skill's own trigger tests and quoted phrases, or else
// its description's first sentence, as a start to reword or translate.
func draftExamples(indent string, job intent.Skill) string {
	examples := fitting(slices.Concat(job.Examples, intent.TriggerPhrases(job)))
	if len(examples) == 0 {
		first, _, _ := strings.Cut(strings.Join(strings.Fields(job.Description), " "), ". ")
		examples = fitting([]string{strings.TrimSuffix(first, ".")})
	}
	isExample := func(sentence string) bool {
		return slices.ContainsFunc(examples, func(example string) bool { return strings.EqualFold(example, sentence) })
	}
	notExamples := slices.DeleteFunc(fitting(job.NotExamples), isExample)
	return commentedList(indent, "examples", examples) + commentedList(indent, "not_examples", notExamples)
}

// fitting returns the first few sentences that are short enough, each on one line and in quotes.
func fitting(sentences []string) (quoted []string) {
	for _, sentence := range sentences {
		sentence = strings.Trim(strings.Join(strings.Fields(sentence), " "), " ,“”‘’„«")
		text := scalar(sentence)
		if sentence != "" && len(text) <= maxExampleBytes && len(quoted) < maxExamples && !slices.Contains(quoted, text) {
			quoted = append(quoted, text)
		}
	}
	return quoted
}

func commentedList(indent, key string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	text := comment(indent, key+":")
	for _, item := range items {
		text += comment(indent, "  - "+item)
	}
	return text
}
