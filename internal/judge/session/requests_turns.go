package session

import (
	"iter"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file finds what answered each ask, in one pass through the session's time.

// turn is one ask, with what answered it.
type turn struct {
	*judgement
	ask *ask
	// wants holds those that were installed, each with its copy.
	wants []want
	// ran holds the turn's own uses, and recalled those that were in the context at its start.
	// Both are in order, and have only the first event of each variant.
	ran, recalled []*event
}

// turns gives each ask's position and turn, in the order of time. A turn is valid until the next.
func (j *judgement) turns() iter.Seq2[int, *turn] {
	return func(yield func(int, *turn) bool) {
		asks := j.top.Asks
		if len(asks) == 0 {
			return
		}
		positions := make([]int, len(asks))
		for i := range positions {
			positions[i] = i
		}
		slices.SortStableFunc(positions, func(a, b int) int { return asks[a].At.Compare(asks[b].At) })

		installedAt := j.wantedCopies()
		choices := slices.DeleteFunc(slices.Clone(j.events), func(e *event) bool { return !e.isChoice() })
		context := newModelContext(choices)
		slices.SortFunc(choices, func(a, b *event) int { return a.turnAt.Compare(b.turnAt) })

		t := new(turn)
		for _, i := range positions {
			a := &asks[i]
			context.advance(a.At, j.top.compactionBefore(a.At))
			*t = turn{judgement: j, ask: a, wants: t.wants[:0], ran: coveredBy(a, choices), recalled: context.held}
			for _, w := range a.Wants {
				if w.copy = installedAt[w.Skill]; w.copy != nil {
					t.wants = append(t.wants, w)
				}
			}
			if !yield(i, t) {
				return
			}
		}
	}
}

// wantedCopies returns the first installed copy in each folder that an ask wants, or nil.
func (j *judgement) wantedCopies() map[string]*skills.Copy {
	copies := map[string]*skills.Copy{}
	for _, a := range j.top.Asks {
		for _, w := range a.Wants {
			copies[w.Skill] = nil
		}
	}
	for _, c := range j.installed {
		if first, wanted := copies[c.Dir]; wanted && first == nil {
			copies[c.Dir] = c
		}
	}
	return copies
}

// coveredBy returns those of an ask's turn, among events that are sorted by turnAt.
func coveredBy(a *ask, events []*event) []*event {
	start, _ := slices.BinarySearchFunc(events, a.At, func(e *event, at time.Time) int { return e.turnAt.Compare(at) })
	var covered firstOfEach
	for _, e := range events[start:] {
		if !a.covers(e.turnAt) {
			break
		}
		covered.add(e)
	}
	return covered
}

// firstOfEach holds the first event of each variant, in order.
type firstOfEach []*event

func (f *firstOfEach) add(e *event) {
	if i := slices.IndexFunc(*f, func(kept *event) bool { return kept.variant == e.variant }); i >= 0 {
		if (*f)[i].order < e.order {
			return
		}
		*f = slices.Delete(*f, i, i+1)
	}
	i, _ := slices.BinarySearchFunc(*f, e.order, func(kept *event, order int) int { return kept.order - order })
	*f = slices.Insert(*f, i, e)
}

// modelContext follows which instructions the top level's model has before it.
type modelContext struct {
	// coming holds the loads and reads that are still ahead, sorted by time.
	coming []*event
	// past holds those behind, and held those of them that no compaction took away.
	past, held firstOfEach
	compacted  *compaction
}

func newModelContext(choices []*event) *modelContext {
	c := new(modelContext)
	for _, e := range choices {
		if !e.subagent && !e.rewound && e.Part == schema.PartInstructions {
			c.coming = append(c.coming, e)
		}
	}
	slices.SortFunc(c.coming, func(a, b *event) int { return a.At.Compare(b.At) })
	return c
}

// advance moves on to a time, whose latest compaction is given, or nil.
func (c *modelContext) advance(to time.Time, compacted *compaction) {
	survives := func(e *event) bool {
		return compacted == nil || !e.At.Before(compacted.At) || slices.Contains(compacted.Restored, e.Copy.Name)
	}
	if compacted != c.compacted {
		c.compacted = compacted
		c.held = slices.DeleteFunc(slices.Clone(c.past), func(e *event) bool { return !survives(e) })
	}
	for len(c.coming) > 0 && !c.coming[0].At.After(to) {
		e := c.coming[0]
		c.coming = c.coming[1:]
		c.past.add(e)
		if survives(e) {
			c.held.add(e)
		}
	}
}
