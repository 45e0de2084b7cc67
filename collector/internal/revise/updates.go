package revise

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/schema"
)

// MachineUpdates gives rows of no session their header, in as many updates as
// their size needs.
func MachineUpdates(sender *privacy.Reducer, revision uint64, own schema.MachineRows) []schema.MachineUpdate {
	writer := updateWriter[schema.MachineUpdate, schema.MachineRows]{
		header: schema.MachineUpdate{
			Machine: privacy.Text(sender.Machine), Team: privacy.Text(sender.Team), Revision: revision,
		},
		rowsOf: func(update *schema.MachineUpdate) *schema.MachineRows { return &update.MachineRows },
	}
	for kind, rows := range reflect.ValueOf(own).Fields() {
		for _, row := range rows.Seq2() {
			writer.add(kind, row, len(encode(row.Interface())))
		}
	}
	return writer.updates
}

func sessionWriter(header schema.Update) updateWriter[schema.Update, schema.Rows] {
	return updateWriter[schema.Update, schema.Rows]{
		header: header,
		rowsOf: func(update *schema.Update) *schema.Rows { return &update.Rows },
	}
}

// updateWriter spreads rows over as many updates as their size needs.
type updateWriter[Update, Rows any] struct {
	header Update
	// rowsOf returns where an update keeps its rows.
	rowsOf  func(*Update) *Rows
	updates []Update
	size    int
}

// add appends a row of size bytes to kind, which is a field of Rows.
func (w *updateWriter[Update, Rows]) add(kind reflect.StructField, row reflect.Value, size int) {
	w.size += size
	if len(w.updates) == 0 || w.size > maxUpdateBytes {
		w.updates = append(w.updates, w.header)
		w.size = size
	}
	last := &w.updates[len(w.updates)-1]
	rows := reflect.ValueOf(w.rowsOf(last)).Elem().FieldByIndex(kind.Index)
	rows.Set(reflect.Append(rows, row))
}

func encode(event any) []byte {
	encoded, _ := json.Marshal(event) // events always encode
	return encoded
}

// Storable returns the nearest time that the centre accepts, however wrong the
// clock is.
func Storable(t time.Time) time.Time {
	latest := time.Date(2148, 1, 1, 0, 0, 0, 0, time.UTC)
	return time.UnixMilli(min(max(t.UnixMilli(), 0), latest.UnixMilli())).UTC()
}
