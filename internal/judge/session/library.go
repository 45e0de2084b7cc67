package session

import (
	"maps"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// noteFile adds one of the files that a call read or ran. Only files that are
// on the disk count, since any other path is free text from a command.
func (t *touch) noteFile(hit skills.Hit, at time.Time) {
	switch {
	case hit.File.Rel == "":
	case t.Part == schema.PartScript && t.File == "":
		if t.File = hit.File.Rel; !hit.File.Modified.After(at) {
			t.FileVersion = hit.File.Version
		}
	case t.Part == schema.PartResource && t.Why == "" && t.Read[hit.File.Rel] == 0:
		put(&t.Read, hit.File.Rel, hit.File.Size)
	}
}

func (t *touch) tokens() uint64 {
	if t.Part == schema.PartInstructions {
		return skills.Tokens(t.Copy.Cost.Instructions)
	}
	var size int64
	for _, read := range t.Read {
		size += read
	}
	return skills.Tokens(size)
}

// changedBefore reports whether the skill of the i-th event is known to have
// changed between the session's start and that event.
func (j *judgement) changedBefore(i int) bool {
	e := j.events[i]
	if seen := j.inv.At(e.Copy.Dir); seen != nil && differ(&e.Copy, &skills.Copy{Version: seen.VersionAt(j.top.Started)}) {
		return true
	}
	return slices.ContainsFunc(j.events[:i], func(earlier *event) bool {
		return earlier.Copy.Is(&e.Copy) && (earlier.Change != "" && earlier.compare(e.moment) < 0 || earlier.isUse() && differ(&earlier.Copy, &e.Copy))
	})
}

// readForEdit reports whether the i-th event is a read that led to a write. A
// call that both reads and writes a skill counts as reading first.
func (j *judgement) readForEdit(i int) bool {
	e := j.events[i]
	isRead := func(e *event) bool { return !e.loaded && e.Part != schema.PartScript }
	if !isRead(e) {
		return false
	}
	for i > 0 && j.events[i-1].compare(e.moment) == 0 {
		i--
	}
	for _, next := range j.events[i:] {
		if next.Copy.Is(&e.Copy) && (next.Change != "" || next.isUse() && !isRead(next)) {
			return next.Change != ""
		}
	}
	return false
}

// addListing says what the model was told of the installed skills: by the
// transcript's listing if it has one, and otherwise by their standings.
func (j *judgement) addListing(row *schema.Session) {
	told := map[string]schema.Offer{}
	if list := j.top.Listing; list != nil {
		for _, key := range list.Bare {
			told[key] = schema.OfferBare
		}
		for _, key := range list.Unlisted {
			told[key] = schema.OfferHidden
		}
	}
	// Counted holds a key for each entry of the list, so that no hidden copy counts.
	counted, listed, bare, unlisted := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range j.installed {
		entry := c.Key
		if j.inv.Clash == agent.AllListed {
			entry += "\x00" + c.Real
		}
		lost := slices.ContainsFunc(j.report.Shadows, func(s schema.Shadow) bool { return s.Loser == c.Dir })
		if c.Dir == "" || lost || counted[entry] {
			continue
		}
		byStanding := j.top.Listing == nil
		if told[c.Key] == schema.OfferHidden || !c.Loadable() || byStanding && c.Standing != agent.Offered && c.Standing != agent.NameOnly {
			unlisted[c.Name] = true
			continue
		}
		described := told[c.Key] != schema.OfferBare && (!byStanding || c.Standing != agent.NameOnly)
		if !described {
			bare[c.Name] = true
		}
		counted[entry], listed[c.Name] = true, true
		row.SkillsOffered++
		row.ListingTokens += c.ListingTokens(described)
	}
	maps.DeleteFunc(unlisted, func(name string, _ bool) bool { return listed[name] })
	row.Bare, row.Unlisted = slices.Sorted(maps.Keys(bare)), slices.Sorted(maps.Keys(unlisted))
}
