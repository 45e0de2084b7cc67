package library

import (
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// installed is a copy on the disk, and its row without an id or a period.
type installed struct {
	row  schema.Install
	copy *skills.Copy
}

func describeInstall(row *schema.Install, c *skills.Copy, standing schema.Standing) {
	row.Standing = standing
	row.ListingTokens = c.ListingTokens(standing)
	row.InstructionsTokens, row.ResourceTokens = skills.Tokens(c.Cost.Instructions), skills.Tokens(c.Cost.Resources)
	row.ModifiedAt = revise.Storable(c.Newest)
}

// sentInstalls is what the centre holds as current of one library.
type sentInstalls struct {
	// Rows are keyed by slot.
	Rows map[string]schema.Install `json:"rows"`
	// Resend is set where the centre has lost them.
	Resend bool `json:"resend,omitempty"`
	// OmitsToolOutput is false for rows that the first release sent, whose versions
	// cover virtual environments and build output.
	OmitsToolOutput bool `json:"omits_tool_output,omitempty"`
}

// revise returns the rows that end and begin states so as to match found, and
// records them as sent. A new modification time alone is no new state.
func (s *sentInstalls) revise(found map[string]installed, now time.Time, reducer *privacy.Reducer) []schema.Install {
	// The view orders a slot's states by their start, even if the clock was set back.
	for _, old := range s.Rows {
		if !now.After(old.Since) {
			now = old.Since.Add(time.Millisecond)
		}
	}

	// End the states that no longer hold.
	var rows []schema.Install
	current := make(map[string]schema.Install, len(found))
	for _, slot := range slices.Sorted(maps.Keys(s.Rows)) {
		old := s.Rows[slot]
		next, ok := found[slot]
		corrects := ok && s.isOutdated(&old, next)
		if corrects {
			old.Version = next.row.Version
			old.ResourceTokens = next.row.ResourceTokens
		}
		if !ok || !sameState(&old, &next.row) {
			old.Until, old.Current = now, false
			rows = append(rows, old)
			continue
		}
		current[slot] = old
		if s.Resend || corrects {
			rows = append(rows, old)
		}
	}

	// Begin the new ones.
	for _, slot := range slices.Sorted(maps.Keys(found)) {
		if _, holds := current[slot]; !holds {
			row := found[slot].row
			row.ID = reducer.Hash(slot + now.String())
			row.Since, row.Until, row.Current = now, now, true
			current[slot] = row
			rows = append(rows, row)
		}
	}
	*s = sentInstalls{Rows: current, OmitsToolOutput: true}
	return rows
}

// isOutdated reports whether a row's version differs only by how it was digested.
// Such a row is corrected in place, since the skill has not changed.
func (s *sentInstalls) isOutdated(old *schema.Install, now installed) bool {
	untouched := !now.row.ModifiedAt.After(old.Since)
	return !s.OmitsToolOutput && now.copy.HasToolOutput && untouched && old.Version != now.row.Version
}

func sameState(a, b *schema.Install) bool {
	return a.Version == b.Version && a.Standing == b.Standing && a.Scope == b.Scope && a.ListingTokens == b.ListingTokens
}

// Resend makes the next look at each library send all that is current.
func Resend(tx *bolt.Tx) error {
	all := map[string]*sentInstalls{}
	err := installs.Each(tx, func(key string, sent *sentInstalls) { all[key] = sent })
	for key, sent := range all {
		sent.Resend = true
		err = errors.Join(err, installs.Put(tx, key, sent))
	}
	return err
}
