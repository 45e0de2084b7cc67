package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file sorts a session's events by their copy, so that a question about one
// copy doesn't go through them all.

// folderKey is one of the ways in which a copy is known. Only one field is set.
type folderKey struct{ dir, real, name string }

// folderKeysOf returns keys that two copies share one of exactly if Copy.Is holds of them.
func folderKeysOf(c *skills.Copy) [2]folderKey {
	switch {
	case c.Dir == "":
		return [2]folderKey{{name: c.Name}, {name: c.Name}}
	case c.Real == "":
		return [2]folderKey{{dir: c.Dir}, {dir: c.Dir}}
	}
	return [2]folderKey{{dir: c.Dir}, {real: c.Real}}
}

// folderSet holds copies, by whichever link.
type folderSet map[folderKey]bool

func (s folderSet) add(c *skills.Copy) {
	for _, key := range folderKeysOf(c) {
		s[key] = true
	}
}

func (s folderSet) has(c *skills.Copy) bool {
	keys := folderKeysOf(c)
	return s[keys[0]] || s[keys[1]]
}

// variant is all that the rules of contests and requests see of an event's copy, and of how it
// was called. Where a rule looks for the first event of some sort, one event of each variant will do.
type variant struct {
	name, key, dir, real         string
	scope                        schema.Scope
	version, instructionsVersion string
	isUnversioned, isTyped       bool
	calledAs                     string
}

func variantOf(e *event) variant {
	c := &e.Copy
	return variant{
		name: c.Name, key: c.Key, dir: c.Dir, real: c.Real, scope: c.Scope,
		version: c.Version, instructionsVersion: c.InstructionsVersion, isUnversioned: c.Unversioned != "",
		isTyped: e.Via == schema.ViaUser, calledAs: e.calledAs,
	}
}

// history is what the session did with a copy.
type history struct {
	// Each of these is nil if there was none.
	firstWrite, firstStatedUse, firstOpening *event
	// uses holds the first use of each variant.
	uses []*event
	// beyondReading holds the writes, the loads and the runs of a script, in order.
	beyondReading []*event
}

// indexEvents numbers the events and their variants, and fills in the histories.
func (j *judgement) indexEvents() {
	j.histories = map[folderKey]*history{}
	numbers := map[variant]int{}
	used := map[int]bool{}
	for i, e := range j.events {
		e.order = i
		v := variantOf(e)
		if numbers[v] == 0 {
			numbers[v] = len(numbers) + 1
		}
		e.variant = numbers[v]

		isFirstUse := e.isUse() && !used[e.variant]
		if isFirstUse {
			used[e.variant] = true
		}
		keys := folderKeysOf(&e.Copy)
		for _, key := range slices.Compact(keys[:]) {
			if j.histories[key] == nil {
				j.histories[key] = new(history)
			}
			j.histories[key].add(e, isFirstUse)
		}
	}
}

func (h *history) add(e *event, isFirstUse bool) {
	if e.isWrite() {
		h.firstWrite = earlierOf(h.firstWrite, e)
	}
	if e.stated && e.isUse() {
		h.firstStatedUse = earlierOf(h.firstStatedUse, e)
	}
	if e.isOpening() {
		h.firstOpening = earlierOf(h.firstOpening, e)
	}
	if isFirstUse {
		h.uses = append(h.uses, e)
	}
	if e.isWrite() || e.isUse() && !e.isRead() {
		h.beyondReading = append(h.beyondReading, e)
	}
}

// earlierOf returns nil only if both are.
func earlierOf(a, b *event) *event {
	if a == nil || b != nil && b.order < a.order {
		return b
	}
	return a
}

// firstOf returns the earliest event that pick finds in a copy's histories, or nil.
func (j *judgement) firstOf(c *skills.Copy, pick func(*history) *event) (first *event) {
	for _, key := range folderKeysOf(c) {
		if h := j.histories[key]; h != nil {
			first = earlierOf(first, pick(h))
		}
	}
	return first
}

func (j *judgement) firstWriteTo(c *skills.Copy) *event {
	return j.firstOf(c, func(h *history) *event { return h.firstWrite })
}

func (j *judgement) firstStatedUseOf(c *skills.Copy) *event {
	return j.firstOf(c, func(h *history) *event { return h.firstStatedUse })
}

func (j *judgement) firstOpeningOf(c *skills.Copy) *event {
	return j.firstOf(c, func(h *history) *event { return h.firstOpening })
}

// firstUseOf returns the first use of a copy whose variant accept allows, or nil.
func (j *judgement) firstUseOf(c *skills.Copy, accept func(*skills.Copy) bool) *event {
	return j.firstOf(c, func(h *history) *event {
		for _, e := range h.uses {
			if accept(&e.Copy) {
				return e
			}
		}
		return nil
	})
}

// nextBeyondReading returns the first write, load or run of an event's copy from the start of its call on, or nil.
func (j *judgement) nextBeyondReading(e *event) *event {
	return j.firstOf(&e.Copy, func(h *history) *event {
		i, _ := slices.BinarySearchFunc(h.beyondReading, e.moment, (*event).compare)
		if i == len(h.beyondReading) {
			return nil
		}
		return h.beyondReading[i]
	})
}

func (j *judgement) wasUsed(c *skills.Copy) bool { return j.firstUseOf(c, anyCopy) != nil }

func (j *judgement) wasWritten(c *skills.Copy) bool { return j.firstWriteTo(c) != nil }

// wasWrittenBefore reports whether the session wrote to an event's copy before the event.
func (j *judgement) wasWrittenBefore(e *event) bool {
	write := j.firstWriteTo(&e.Copy)
	return write != nil && write.compare(e.moment) < 0
}
