package session

import (
	"cmp"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Listed is one entry of the list that a model chooses its skills from.
type Listed struct {
	Copy *skills.Copy
	// Standing is StandingOffered, or StandingNameOnly for an entry with no description.
	Standing schema.Standing
}

// findListed returns the entries that the model was given, and the copies that
// it was not told of. A hidden copy is neither, nor is a built-in with no
// folder, whose text is unknown. Recorded is the transcript's listing, or nil.
func (j *judgement) findListed(recorded *listing) (entries []Listed, omitted []*skills.Copy) {
	type entryID struct{ key, folder string }
	told := recorded.standings()
	counted := map[entryID]bool{}
	entries = make([]Listed, 0, len(j.installed))
	for _, c := range j.installed {
		// A name has one entry, unless the agent lists every folder.
		id := entryID{key: c.Key}
		if j.inv.Clash == agent.AllListed {
			id.folder = c.Real
		}
		if c.Dir == "" || counted[id] || j.shadowOf(c) != nil {
			continue
		}

		// The transcript's listing overrules what the settings predict.
		standing := ownStanding(c)
		if recorded != nil && c.Loadable() {
			standing = cmp.Or(told[c.Key], schema.StandingOffered)
		}
		if recorded == nil && c.Deferred && mayBeChosen(c) {
			continue // it may have been listed later, so it is not omitted either
		}
		if standing != schema.StandingOffered && standing != schema.StandingNameOnly {
			omitted = append(omitted, c)
			continue
		}
		if j.sharedKeys[c.Key] {
			counted[id] = true
		}
		entries = append(entries, Listed{Copy: c, Standing: standing})
	}
	return entries, omitted
}

// standings holds, by key, the skills that a listing didn't give in full.
func (l *listing) standings() map[string]schema.Standing {
	if l == nil {
		return nil
	}
	told := make(map[string]schema.Standing, len(l.Bare)+len(l.Unlisted))
	for _, key := range l.Bare {
		told[key] = schema.StandingNameOnly
	}
	for _, key := range l.Unlisted {
		told[key] = schema.StandingDisabled
	}
	return told
}

// ownStanding is a copy's standing before any other copy is considered.
func ownStanding(c *skills.Copy) schema.Standing {
	return cmp.Or(schema.Standing(c.Standing), schema.StandingOffered)
}

// addListing says what the model was told of the installed skills.
func (j *judgement) addListing(row *schema.Session) {
	entries, omitted := j.findListed(j.top.Listing)
	bare := map[string]bool{}
	unlisted := map[string]bool{}
	for _, c := range omitted {
		unlisted[c.Name] = true
	}
	for _, entry := range entries {
		row.SkillsOffered++
		row.ListingTokens += entry.Copy.ListingTokens(entry.Standing)
		delete(unlisted, entry.Copy.Name)
		if entry.Standing == schema.StandingNameOnly {
			bare[entry.Copy.Name] = true
		}
	}
	row.Bare = slices.Sorted(maps.Keys(bare))
	row.Unlisted = slices.Sorted(maps.Keys(unlisted))
}
