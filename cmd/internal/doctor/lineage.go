package doctor

import (
	"slices"
	"strings"
)

// renamedFrom is the share of its text that a skill must keep to count as renamed. It is git's.
const renamedFrom = 0.5

// lineage maps the folders of today's skills to what they were. A new skill has no entry.
type lineage map[string]descent

type descent struct{ then, now *Skill }

// traceSkills pairs each skill with at most one earlier one, by the surest sign
// first. So a copy of a skill that is still there is new, and a moved one is not.
func traceSkills(before, after []Skill) lineage {
	signs := []func(then, now *Skill) bool{
		func(then, now *Skill) bool { return then.copy.Real == now.copy.Real },
		func(then, now *Skill) bool { return then.Dir == now.Dir },
		func(then, now *Skill) bool { return then.Version != "" && then.Version == now.Version },
		func(then, now *Skill) bool { return then.Name == now.Name },
		func(then, now *Skill) bool { return then.Description != "" && then.Description == now.Description },
		func(then, now *Skill) bool { return sharedText(then, now) >= renamedFrom },
	}
	traced, taken := lineage{}, map[*Skill]bool{}
	for _, isSame := range signs {
		for i := range after {
			now := &after[i]
			for j := 0; j < len(before) && traced[now.Dir].then == nil; j++ {
				if then := &before[j]; !taken[then] && isSame(then, now) {
					traced[now.Dir], taken[then] = descent{then, now}, true
				}
			}
		}
	}
	for _, s := range after {
		if d, found := traced[s.Dir]; found {
			for _, link := range s.Links {
				traced[link] = d
			}
		}
	}
	return traced
}

// sharedText returns how much of the longer skill lies in lines that both have.
func sharedText(a, b *Skill) float64 {
	textA, textB := a.Description+"\n"+a.Body, b.Description+"\n"+b.Body
	unmatched := map[string]int{}
	for line := range strings.Lines(textA) {
		unmatched[strings.TrimSpace(line)]++
	}
	shared := 0
	for line := range strings.Lines(textB) {
		if line = strings.TrimSpace(line); unmatched[line] > 0 {
			unmatched[line]--
			shared += len(line)
		}
	}
	return float64(shared) / float64(max(len(textA), len(textB)))
}

// allAmong reports whether each of today's folders was one of the earlier ones.
func (l lineage) allAmong(today, earlier []string) bool {
	for _, dir := range today {
		then := l[dir].then
		if then == nil {
			return false
		}
		isThen := func(dir string) bool { return dir == then.Dir || slices.Contains(then.Links, dir) }
		if !slices.ContainsFunc(earlier, isThen) {
			return false
		}
	}
	return true
}

// isUntouched reports whether a skill says what it said, to the same agents.
func (d descent) isUntouched() bool {
	return d.then != nil && d.then.DeclaredName == d.now.DeclaredName && d.then.Description == d.now.Description &&
		sameLines(d.then.Body, d.now.Body) && slices.Equal(d.then.Agents, d.now.Agents)
}

// sameLines disregards order and spacing.
func sameLines(a, b string) bool {
	sorted := func(text string) []string {
		var lines []string
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		slices.Sort(lines)
		return lines
	}
	return slices.Equal(sorted(a), sorted(b))
}
