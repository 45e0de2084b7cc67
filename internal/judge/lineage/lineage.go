// Package lineage decides where a record counts when several threads hold it,
// as a fork and its original do. It does no I/O.
package lineage

import (
	"cmp"
	"slices"
	"time"
)

// Origin is what a thread's own files say of where its history is from.
type Origin struct {
	// Forked is when the session was made from another, if that is known.
	Forked time.Time `json:"forked,omitzero"`
	// Disowned is the time up to which the parser itself has found the records
	// to be copies. The thread lays no claim to those.
	Disowned time.Time `json:"disowned,omitzero"`
	// FirstHand is set unless the thread is known only from what its parent relayed.
	FirstHand bool `json:"first_hand,omitempty"`
}

// Add takes in what another part of the thread's files says.
func (o *Origin) Add(other Origin) {
	if other.Forked.After(o.Forked) {
		o.Forked = other.Forked
	}
	if other.Disowned.After(o.Disowned) {
		o.Disowned = other.Disowned
	}
	o.FirstHand = o.FirstHand || other.FirstHand
}

// Trail is the records of one thread.
type Trail struct {
	// Thread is empty at the top level.
	Agent, Session, Thread string
	Origin
	// Marks must be sorted for Apportion, with each once.
	Marks Marks
	// Copied is the part that counts in another thread.
	Copied Spans
	// Final is set for a thread that can't be read again. It keeps what it has counted.
	Final bool
	// Parted is its first mark after the last that it shares, or zero. Its rank
	// is settled by then, so later marks that no other trail has change no Copied.
	Parted Mark
}

// Apportion sets each trail's Copied and Parted, so that every record counts in just one.
// The result doesn't depend on the order of the trails.
func Apportion(trails []*Trail) {
	// Few trails share anything, so only those are ranked.
	shared := sharedMarks(trails)
	isShared := func(mark Mark) bool {
		_, found := slices.BinarySearch(shared, mark)
		return found
	}
	var rivals []*Trail
	for _, t := range trails {
		if !t.Final {
			t.Copied = nil
		}
		t.Parted = 0
		if claims := t.claims(); slices.ContainsFunc(claims, isShared) {
			rivals = append(rivals, t)
		} else if len(claims) > 0 {
			t.Parted = claims[0]
		}
	}
	slices.SortFunc(rivals, seniority(trails))

	// Each takes the records that none before it has.
	taken := make([]bool, len(shared))
	for _, t := range rivals {
		inSpan := false
		for _, mark := range t.claims() {
			i, found := slices.BinarySearch(shared, mark)
			isCopy := found && taken[i]
			switch {
			case t.Final && found:
				taken[i] = taken[i] || !t.Copied.Holds(mark)
			case isCopy && inSpan:
				t.Copied[len(t.Copied)-1].Last = mark
			case isCopy:
				t.Copied = append(t.Copied, Span{mark, mark})
			case found:
				taken[i] = true
			}
			inSpan = isCopy
			if found {
				t.Parted = 0
			} else if t.Parted == 0 {
				t.Parted = mark
			}
		}
	}
}

// claims returns the marks that the thread would count if it were alone.
func (t *Trail) claims() Marks {
	first, _ := slices.BinarySearchFunc(t.Marks, t.Disowned.Unix()+1, func(mark Mark, second int64) int {
		return cmp.Compare(mark.Unix(), second)
	})
	return t.Marks[first:]
}

// sharedMarks returns, sorted, the marks that several trails claim.
func sharedMarks(trails []*Trail) Marks {
	size := 0
	for _, t := range trails {
		size += len(t.Marks)
	}
	return repeated(size, func(visit func(Mark)) {
		for _, t := range trails {
			for _, mark := range t.claims() {
				visit(mark)
			}
		}
	})
}

// seniority returns an order that puts the likelier original first. A subagent
// ranks after every top level, and then as its session does.
func seniority(trails []*Trail) func(a, b *Trail) int {
	tops := map[[2]string]*Trail{}
	for _, t := range trails {
		if t.Thread == "" {
			tops[[2]string{t.Agent, t.Session}] = t
		}
	}
	topOf := func(t *Trail) *Trail { return cmp.Or(tops[[2]string{t.Agent, t.Session}], &Trail{}) }
	return func(a, b *Trail) int {
		return cmp.Or(
			trueFirst(a.Final, b.Final),
			trueFirst(a.Thread == "", b.Thread == ""),
			trueFirst(a.FirstHand, b.FirstHand),
			compareHistories(topOf(a), topOf(b)),
			cmp.Compare(a.Session, b.Session),
			compareHistories(a, b),
			cmp.Compare(a.Thread, b.Thread),
			cmp.Compare(a.Agent, b.Agent),
		)
	}
}

// compareHistories prefers the thread that reaches further back, since a copy
// may start at a compaction, and then the one that was forked earlier or never.
// Failing that, the original is the one that stops where the two part, as a
// session sent to the background does, or else the one that goes on first.
func compareHistories(a, b *Trail) int {
	return cmp.Or(cmp.Compare(a.start(), b.start()), a.Forked.Compare(b.Forked), slices.Compare(a.claims(), b.claims()))
}

func (t *Trail) start() int64 {
	claims := t.claims()
	if len(claims) == 0 {
		return 0
	}
	return claims[0].Unix()
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
