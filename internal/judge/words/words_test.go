package words

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kljensen/snowball/english"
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

func TestAWordTakenForItsOwnStemIsLeftAloneByTheStemmer(t *testing.T) {
	pieces := strings.Fields(`
		a b c d e f g h i j k l m n o p q r s t u v w x y z 2 gener commun arsen deploy rel sses ied eed ingly tional
		enci abli izer ation ator alism iviti ful ness ogi icate ative ance able ement ment ent ant ism ous ize ion er ic`)
	r := rand.New(rand.NewPCG(1, 2))
	spared := 0
	for range 100_000 {
		var word string
		for range 1 + r.IntN(5) {
			word += pieces[r.IntN(len(pieces))]
		}
		if !isOwnStem(word) {
			continue
		}
		spared++
		if stem := english.Stem(word, false); stem != word {
			t.Fatalf("%q has the stem %q", word, stem)
		}
	}
	if spared < 1000 {
		t.Errorf("only %d words were spared", spared)
	}
}
