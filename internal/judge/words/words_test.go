package words

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func termsOf(text string) (terms []Term) {
	for _, word := range Split(text) {
		terms = append(terms, word.Term)
	}
	return terms
}

func TestFormsOfAWordAreOneTerm(t *testing.T) {
	for _, pair := range [][2]string{
		{"reviewing the changes", "Review change"},
		{"pull request", "PRs"},
		{"k8s", "Kubernetes"},
		{"请帮我翻译一下", "翻译"},
		{"문서를 번역해줘", "문서 번역"},
	} {
		if a, b := termsOf(pair[0]), termsOf(pair[1]); len(a) == 0 || !slices.Equal(a, b) {
			t.Errorf("%q gives %v, and %q gives %v", pair[0], Split(pair[0]), pair[1], Split(pair[1]))
		}
	}
}

func TestEveryFrequencyIsWellFormed(t *testing.T) {
	wellFormed := regexp.MustCompile(`^[^\t]+\t\d+\t\d+\n$`)
	for line := range strings.Lines(frequencyLines) {
		if !wellFormed.MatchString(line) {
			t.Errorf("malformed: %q", line)
		}
	}
	if common, seldom := termsOf("file")[0].Frequency(), termsOf("zeppelin")[0].Frequency(); common.Prompts <= seldom.Prompts {
		t.Errorf("file has %v and zeppelin %v", common, seldom)
	}
}
