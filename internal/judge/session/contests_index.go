package session

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// This file finds the contests that a copy is in, without trying them all. It
// only narrows the search: roleOf decides.

// contestIndex holds positions among contests.
type contestIndex struct {
	contests []*contest
	// byIntended is keyed by the intended copy's name, key, folder and link's target.
	byIntended map[string][]int
	// byPrefix is keyed by the start of each glob on rivals, and prefixLengths holds the keys' lengths.
	byPrefix      map[string][]int
	prefixLengths []int
}

// membership is a copy's place in a contest.
type membership struct {
	contest *contest
	role    role
}

func indexContests(contests []*contest) contestIndex {
	index := contestIndex{contests: contests, byIntended: make(map[string][]int, 2*len(contests)), byPrefix: map[string][]int{}}
	for i, c := range contests {
		for _, label := range labelsOf(c.intended) {
			index.byIntended[label] = append(index.byIntended[label], i)
		}
		if c.declared == nil {
			continue
		}
		for _, glob := range c.declared.Rivals {
			prefix := policy.RivalPrefix(glob)
			index.byPrefix[prefix] = append(index.byPrefix[prefix], i)
			if !slices.Contains(index.prefixLengths, len(prefix)) {
				index.prefixLengths = append(index.prefixLengths, len(prefix))
			}
		}
	}
	return index
}

// labelsOf returns the texts of which a copy must share one with the intended copy, to be in a contest by no glob.
func labelsOf(c *skills.Copy) []string {
	labels := append(make([]string, 0, 4), c.Name)
	for _, label := range []string{c.Key, c.Dir, c.Real} {
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// membershipsOf returns the contests to which a copy is no outsider, in their order.
func (index *contestIndex) membershipsOf(other *skills.Copy) (found []membership) {
	var candidates []int
	for _, label := range labelsOf(other) {
		candidates = append(candidates, index.byIntended[label]...)
	}
	for _, name := range slices.Compact([]string{other.Name, other.Key}) {
		name = strings.ToLower(name)
		for _, length := range index.prefixLengths {
			if length <= len(name) {
				candidates = append(candidates, index.byPrefix[name[:length]]...)
			}
		}
	}
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		c := index.contests[i]
		if role := c.roleOf(other); role != outsider {
			found = append(found, membership{c, role})
		}
	}
	return found
}

// intending returns the contests whose intended copy is one of these, by whichever link, in their order.
func (index *contestIndex) intending(copies ...*skills.Copy) (found []*contest) {
	var candidates []int
	for _, c := range copies {
		for _, label := range labelsOf(c) {
			candidates = append(candidates, index.byIntended[label]...)
		}
	}
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		if c := index.contests[i]; slices.ContainsFunc(copies, c.intended.Is) {
			found = append(found, c)
		}
	}
	return found
}

// memberEvent is an event of a copy that is in a contest.
type memberEvent struct {
	*event
	role role
}

// enterContests finds the contests, and gives each its members' events.
func (j *judgement) enterContests() {
	j.contests = findContests(j.policy, j.installed, j.namesakes(), j.usedCopies())
	j.contestIndex = indexContests(j.contests)
	byVariant := map[int][]membership{}
	for _, e := range j.events {
		memberships, known := byVariant[e.variant]
		if !known {
			memberships = j.contestIndex.membershipsOf(&e.Copy)
			byVariant[e.variant] = memberships
		}
		for _, m := range memberships {
			m.contest.events = append(m.contest.events, memberEvent{e, m.role})
		}
	}
}

// loadableRivals returns, by contest, the installed rivals that the agent can load, in its order of precedence.
func (j *judgement) loadableRivals() map[*contest][]*skills.Copy {
	rivals := map[*contest][]*skills.Copy{}
	for _, other := range j.installed {
		if !other.Loadable() {
			continue
		}
		for _, m := range j.contestIndex.membershipsOf(other) {
			if m.role == rival {
				rivals[m.contest] = append(rivals[m.contest], other)
			}
		}
	}
	return rivals
}
