package words

import (
	_ "embed"
	"strings"
	"sync"
)

// synonymLines has lines of "word: others". The others are abbreviations,
// phrases of two words, and forms that the stemmer doesn't join.
//
//go:embed synonyms.txt
var synonymLines string

// synonymTable maps stems to the term that they share.
type synonymTable struct {
	words        map[Term]Term
	phrases      map[[2]Term]Term
	phraseStarts map[Term]bool
}

var synonyms = sync.OnceValue(func() *synonymTable {
	table := &synonymTable{words: map[Term]Term{}, phrases: map[[2]Term]Term{}, phraseStarts: map[Term]bool{}}
	for line := range strings.Lines(synonymLines) {
		word, others, _ := strings.Cut(strings.TrimSpace(line), ": ")
		term := stemOf(word)
		for other := range strings.SplitSeq(others, ", ") {
			first, second, isPhrase := strings.Cut(other, " ")
			if !isPhrase {
				table.words[stemOf(other)] = term
				continue
			}
			table.phrases[[2]Term{stemOf(first), stemOf(second)}] = term
			table.phraseStarts[stemOf(first)] = true
		}
	}
	return table
})
