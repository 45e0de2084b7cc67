//go:build tuning

package intent

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// TestCount rewrites the table of words' frequencies.
func TestCount(t *testing.T) {
	type row struct{ Source, Prompt, Name, Description string }
	spellings := map[words.Term]map[string]int{}
	count := func(text string, counts map[words.Term]float64) {
		for _, word := range distinct(words.Split(text)) {
			if word.Fragment {
				continue
			}
			counts[word.Term]++
			if spellings[word.Term] == nil {
				spellings[word.Term] = map[string]int{}
			}
			spellings[word.Term][word.Text]++
		}
	}
	inPrompts, prompts := map[string]map[words.Term]float64{}, map[string]float64{}
	for _, r := range readLines[row](t, "prompts.jsonl") {
		if inPrompts[r.Source] == nil {
			inPrompts[r.Source] = map[words.Term]float64{}
		}
		count(OwnWords(r.Prompt), inPrompts[r.Source])
		prompts[r.Source]++
	}
	inDescriptions, skills := map[words.Term]float64{}, readLines[row](t, "descriptions.jsonl")
	for _, r := range skills {
		count(r.Name+" "+r.Description, inDescriptions)
	}

	var lines []string
	for term, spelt := range spellings {
		typed := shareAcross(term, inPrompts, prompts)
		if typed < 0.0012 && inDescriptions[term] < 5 {
			continue
		}
		commonest := slices.MaxFunc(slices.Sorted(maps.Keys(spelt)), func(a, b string) int { return spelt[a] - spelt[b] })
		lines = append(lines, fmt.Sprintf("%s\t%.0f\t%.0f\n", commonest, 10_000*typed, 10_000*inDescriptions[term]/float64(len(skills))))
	}
	slices.Sort(lines)
	if err := os.WriteFile("../words/frequency.txt", []byte(strings.Join(lines, "")), 0o644); err != nil {
		t.Fatal(err)
	}
}

// shareAcross averages a term's share of prompts over their sources. The source
// that types it most counts only as much as the next, so that one project's
// jargon, and its people's names, are not taken for everyday words.
func shareAcross(term words.Term, counts map[string]map[words.Term]float64, prompts map[string]float64) float64 {
	var shares []float64
	for source := range prompts {
		shares = append(shares, counts[source][term]/prompts[source])
	}
	slices.Sort(shares)
	limit := shares[len(shares)-2]
	var sum, weights float64
	for _, source := range slices.Sorted(maps.Keys(prompts)) {
		weight := math.Sqrt(prompts[source])
		sum += weight * min(counts[source][term]/prompts[source], limit)
		weights += weight
	}
	return sum / weights
}
