// Package revise works out which rows the centre lacks, and which it must
// retract. It does no I/O.
package revise

import (
	"hash/fnv"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/schema"
)

const (
	observedBit = 1 << 63
	// maxUpdateBytes lets any update fit an envelope.
	maxUpdateBytes = schema.MaxEnvelopeBytes / 4
)

// Sent is what the centre holds of one session, once the outbox is empty.
type Sent struct {
	Revision  uint64    `json:"revision,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	// Rows holds a hash of each row's content, by kind and id. Revising replaces
	// the maps, so a copy of a Sent stays as it was.
	Rows map[string]map[string]uint64 `json:"rows,omitempty"`
}

// Revise returns the updates that turn what was sent into current, and records
// them as sent. It walks schema.Rows by reflection, so that a new kind of row
// can't be forgotten here.
func (s *Sent) Revise(current schema.Update, revision uint64) []schema.Update {
	// A session's revisions only rise, and once observed they stay so.
	revision = max(s.Revision&^observedBit+1, revision) | s.Revision&observedBit
	if current.Evidence == schema.EvidenceObserved {
		revision |= observedBit
	}
	changed := sessionWriter(schema.Update{Context: current.Context, Revision: revision})
	retracted := sessionWriter(schema.Update{Context: current.Context, Revision: revision, Retracted: true})
	// The start time is part of every key, so when it moves, so do all the rows.
	retracted.header.StartedAt = s.StartedAt
	moved := !s.StartedAt.Equal(current.StartedAt)

	context := encode(current.Context)
	sent := map[string]map[string]uint64{}
	for kind, rows := range reflect.ValueOf(current.Rows).Fields() {
		name, _, _ := strings.Cut(kind.Tag.Get("json"), ",")
		before := s.Rows[name]
		if len(before)+rows.Len() == 0 {
			continue
		}
		hashes := make(map[string]uint64, rows.Len())

		// Send the rows that are new or have changed.
		idField, _ := rows.Type().Elem().FieldByName("ID")
		for i := range rows.Len() {
			row := rows.Index(i)
			encoded := encode(row.Addr().Interface())
			hash := fnv.New64a()
			hash.Write(context)
			hash.Write(encoded)
			id := row.FieldByIndex(idField.Index).String()
			hashes[id] = hash.Sum64()
			if before[id] != hashes[id] {
				changed.add(kind, row, len(encoded))
			}
		}

		// Retract the rows that no longer hold.
		for _, id := range slices.Sorted(maps.Keys(before)) {
			if _, holds := hashes[id]; moved || !holds {
				row := keyOnlyRow(rows.Type().Elem(), id)
				retracted.add(kind, row, len(encode(row.Interface())))
			}
		}
		if len(hashes) > 0 {
			sent[name] = hashes
		}
	}

	updates := slices.Concat(retracted.updates, changed.updates)
	if len(updates) > 0 {
		*s = Sent{Revision: revision, StartedAt: current.StartedAt, Rows: sent}
	}
	return updates
}

// sessionsKind is the key of Rows for the session's own row.
const sessionsKind = "sessions"

// ReviseSession is Revise where current has only the session's own row. The
// context and all other rows must be as they were sent.
func (s *Sent) ReviseSession(current schema.Update, revision uint64) []schema.Update {
	own := *s
	own.Rows = map[string]map[string]uint64{sessionsKind: s.Rows[sessionsKind]}
	updates := own.Revise(current, revision)
	s.Revision, s.Rows = own.Revision, maps.Clone(s.Rows)
	s.Rows[sessionsKind] = own.Rows[sessionsKind]
	return updates
}

// Since returns s with only the rows that differ from those of an earlier copy,
// for Apply. It returns false if some row has gone.
func (s *Sent) Since(earlier Sent) (change Sent, suffices bool) {
	change = Sent{Revision: s.Revision, StartedAt: s.StartedAt, Rows: map[string]map[string]uint64{}}
	for kind, hashes := range s.Rows {
		before, kept := earlier.Rows[kind], 0
		changed := map[string]uint64{}
		for id, hash := range hashes {
			old, known := before[id]
			if known {
				kept++
			}
			if !known || old != hash {
				changed[id] = hash
			}
		}
		if kept < len(before) {
			return Sent{}, false
		}
		if len(changed) > 0 {
			change.Rows[kind] = changed
		}
	}
	for kind := range earlier.Rows {
		if s.Rows[kind] == nil {
			return Sent{}, false
		}
	}
	return change, true
}

// Apply makes a change that Since returned.
func (s *Sent) Apply(change Sent) {
	s.Revision, s.StartedAt = change.Revision, change.StartedAt
	for kind, hashes := range change.Rows {
		if s.Rows == nil {
			s.Rows = map[string]map[string]uint64{}
		}
		if s.Rows[kind] == nil {
			s.Rows[kind] = map[string]uint64{}
		}
		maps.Copy(s.Rows[kind], hashes)
	}
}

// Forget makes the next Revise send every row. The ids stay, since a row that
// is on its way may need retracting.
func (s *Sent) Forget() {
	for _, hashes := range s.Rows {
		for id := range hashes {
			hashes[id] = 0
		}
	}
}

func keyOnlyRow(kind reflect.Type, id string) reflect.Value {
	row := reflect.New(kind)
	row.Elem().FieldByName("ID").SetString(id)
	if verdict, ok := row.Interface().(*schema.Verdict); ok {
		verdict.Contest = id
	}
	return row.Elem()
}
