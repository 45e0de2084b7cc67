package collector

import (
	"encoding/json"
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

// sentRows is what the centre holds of one session, once the outbox is empty.
type sentRows struct {
	Revision  uint64    `json:"revision,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	// Rows holds a hash of each row's content, by kind and id.
	Rows map[string]map[string]uint64 `json:"rows,omitempty"`
}

// revise returns the updates that turn what was sent into current, and records
// them as sent. It walks schema.Rows by reflection, so that a new kind of row
// can't be forgotten here.
func (s *sentRows) revise(current schema.Update, revision uint64) []schema.Update {
	revision = max(s.Revision&^observedBit+1, revision) | s.Revision&observedBit
	if current.Evidence == schema.EvidenceObserved {
		revision |= observedBit
	}
	changed := updateWriter[schema.Update]{header: schema.Update{Context: current.Context, Revision: revision}}
	retracted := updateWriter[schema.Update]{header: schema.Update{Context: current.Context, Revision: revision, Retracted: true}}
	// The start time is part of every key, so when it moves, so do all the rows.
	retracted.header.StartedAt = s.StartedAt
	moved := !s.StartedAt.Equal(current.StartedAt)

	context, _ := json.Marshal(current.Context) // events always encode
	sent := map[string]map[string]uint64{}
	kinds := reflect.ValueOf(current.Rows)
	for kind := range kinds.NumField() {
		name, _, _ := strings.Cut(kinds.Type().Field(kind).Tag.Get("json"), ",")
		rows, before, hashes := kinds.Field(kind), s.Rows[name], map[string]uint64{}
		for i := range rows.Len() {
			row := rows.Index(i)
			encoded, _ := json.Marshal(row.Interface())
			hash := fnv.New64a()
			hash.Write(context)
			hash.Write(encoded)
			id := row.FieldByName("ID").String()
			if hashes[id] = hash.Sum64(); before[id] != hashes[id] {
				changed.add(kind, row, len(encoded))
			}
		}
		for _, id := range slices.Sorted(maps.Keys(before)) {
			if _, holds := hashes[id]; moved || !holds {
				row := keyOnlyRow(rows.Type().Elem(), id)
				encoded, _ := json.Marshal(row.Interface())
				retracted.add(kind, row, len(encoded))
			}
		}
		if len(hashes) > 0 {
			sent[name] = hashes
		}
	}
	updates := append(retracted.updates, changed.updates...) //nolint:gocritic // retracted is not used again
	if len(updates) > 0 {
		*s = sentRows{Revision: revision, StartedAt: current.StartedAt, Rows: sent}
	}
	return updates
}

func keyOnlyRow(kind reflect.Type, id string) reflect.Value {
	row := reflect.New(kind)
	row.Elem().FieldByName("ID").SetString(id)
	if verdict, ok := row.Interface().(*schema.Verdict); ok {
		verdict.Contest = id
	}
	return row.Elem()
}

// updateWriter spreads rows over as many updates as their size needs.
type updateWriter[U schema.Update | schema.MachineUpdate] struct {
	header  U
	updates []U
	size    int
}

func (w *updateWriter[U]) add(kind int, row reflect.Value, size int) {
	if w.size += size; len(w.updates) == 0 || w.size > maxUpdateBytes {
		w.updates, w.size = append(w.updates, w.header), size
	}
	update := reflect.ValueOf(&w.updates[len(w.updates)-1]).Elem()
	rows := update.Field(update.NumField() - 1).Field(kind)
	rows.Set(reflect.Append(rows, row))
}
