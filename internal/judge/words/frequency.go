package words

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// frequencyLines has a word a line, then how many of 10,000 typed prompts hold
// it, and how many of 10,000 public skills' descriptions. docs/requests.md says
// how they were counted.
//
//go:embed frequency.txt
var frequencyLines string

// Frequency is the share of texts that hold a term.
type Frequency struct{ Prompts, Descriptions float64 }

// rare stands for the terms that were too seldom seen to be counted.
var rare = Frequency{Prompts: 0.001, Descriptions: 0.002}

var frequencies = sync.OnceValue(func() map[Term]Frequency {
	share := func(count string, least float64) float64 {
		n, _ := strconv.Atoi(count) // a test reads every line
		return max(float64(n)/10_000, least)
	}
	table := map[Term]Frequency{}
	for line := range strings.Lines(frequencyLines) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		for _, word := range Split(fields[0]) {
			table[word.Term] = Frequency{share(fields[1], rare.Prompts), share(fields[2], rare.Descriptions)}
		}
	}
	return table
})

// Frequency tells everyday words from telling ones, which a small library of
// skills is too small to do.
func (t Term) Frequency() Frequency {
	if f, ok := frequencies()[t]; ok {
		return f
	}
	return rare
}
