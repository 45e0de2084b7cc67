package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// dataColumn is a row's JSON.
var dataColumn = sqlitedb.Bytes("data")

// The messages to read, in order. The second query takes the rowids after which
// messages and parts are new, and a JSON list of further ids.
const (
	allMessages     = `SELECT id, session_id, time_created FROM message ORDER BY session_id, time_created, id`
	changedMessages = `SELECT id, session_id, time_created FROM message WHERE id IN (
		SELECT id FROM message NOT INDEXED WHERE rowid > ? UNION ALL
		SELECT message_id FROM part NOT INDEXED WHERE rowid > ? UNION ALL
		SELECT value FROM json_each(?)
	) ORDER BY +session_id, time_created, id`
)

func readDatabase(ctx context.Context, file string, saved []byte, sink agent.Sink) ([]byte, error) {
	var r *databaseReader
	err := sqlitedb.Read(ctx, file, func(q *sqlitedb.Queries) {
		r = &databaseReader{Queries: q, sink: sink}
		if json.Unmarshal(saved, &r.cursor) != nil {
			r.cursor = cursor{}
		}
		r.layouts = findLayouts(q)
		if r.layouts.v1 || r.layouts.v2 {
			r.readChanges()
			r.cursor.Unknown = q.WarnOfUnknown(r.layouts.knownTables(q), r.cursor.Unknown, sink)
		}
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(r.cursor)
}

// databaseReader is one read of a database. It holds one row's data at a time.
type databaseReader struct {
	*sqlitedb.Queries
	layouts layouts
	cursor  cursor
	sink    agent.Sink
	decoder jsonl.Decoder
}

// row is a message to read, in either layout.
type row struct {
	id, session string
	// order is its time, or that of an earlier row of its session if that is later.
	order int64
	// kind and seq are set for an entry.
	kind    string
	seq     int64
	isEntry bool
}

// readChanges gives whole messages, so that their parts stay in order. Both
// releases may have added to one session, in turns.
func (r *databaseReader) readChanges() {
	rows := slices.Concat(r.changedMessages(), r.changedEntries())
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.session, b.session), cmp.Compare(a.order, b.order))
	})
	var t *thread
	for i, next := range rows {
		if i == 0 || next.session != rows[i-1].session || next.isEntry != rows[i-1].isEntry {
			if next.isEntry {
				t = r.threadOfEntries(next.session)
			} else {
				t = r.thread("session", next.session)
			}
		}
		switch {
		case t == nil:
		case next.isEntry:
			r.readEntry(t, next)
		default:
			r.readMessage(t, next.id)
		}
	}
}

func (r *databaseReader) changedMessages() (rows []row) {
	if !r.layouts.v1 {
		return nil
	}
	afterMessage, changed := r.cursor.Messages.advance(r.Queries, table{"message", "id", "NULL"})
	afterPart, withChangedParts := r.cursor.Parts.advance(r.Queries, table{"part", "message_id", "NULL"})
	query, args := allMessages, []any(nil)
	if afterMessage > 0 {
		ids, _ := json.Marshal(append(changed, withChangedParts...)) // strings always encode
		query, args = changedMessages, []any{afterMessage, afterPart, string(ids)}
	}
	var next row
	r.Each(query, args, []any{&next.id, &next.session, &next.order}, func() { rows = append(rows, next) })
	return rows
}

// thread finds a session in the table of sessions. It returns nil for one that is gone.
func (r *databaseReader) thread(sessions, id string) *thread {
	t := &thread{sink: r.sink, start: agent.Record{Session: id}}
	var created int64
	if !r.Each(`SELECT directory, version, time_created FROM `+sessions+` WHERE id = ?`, []any{id}, []any{&t.start.Cwd, &t.start.Version, &created}, nil) {
		return nil
	}
	t.start.Time = time.UnixMilli(created).UTC()
	parentOf := func(id string) string {
		var parent sql.NullString
		r.Each(`SELECT parent_id FROM `+sessions+` WHERE id = ?`, []any{id}, []any{&parent}, nil)
		return parent.String
	}
	t.setParent(parentOf(id), parentOf)
	return t
}

func (r *databaseReader) readMessage(t *thread, id string) {
	var m *message
	var data sql.RawBytes
	r.Each(`SELECT `+dataColumn+` FROM message WHERE id = ?`, []any{id}, []any{&data}, func() {
		r.cursor.Messages.note(id, data, nil, r.decode("message", id, data, func(value jsonl.Value) bool {
			m = t.begin(id, value)
			return m == nil || m.finished()
		}))
	})
	if m == nil {
		return
	}
	var partID string
	var stored int64
	r.Each(`SELECT id, time_created, `+dataColumn+` FROM part WHERE message_id = ? ORDER BY id`, []any{id}, []any{&partID, &stored, &data}, func() {
		r.cursor.Parts.note(partID, data, nil, r.decode("part", partID, data, func(value jsonl.Value) bool {
			return m.part(partID, time.UnixMilli(stored).UTC(), value)
		}))
	})
	r.contain("message", id, m.end)
}

// contain reports a panic as a fault of one row, so that the rest is still read.
func (r *databaseReader) contain(table, id string, work func()) {
	if err := fault.Contain(work); err != nil {
		r.sink.Unreadable(fmt.Sprintf("%s %q: %v", table, id, err))
	}
}

// decode passes a row's JSON to read, and returns whether the row is finished.
// One that can't be decoded is not, since it may yet be replaced.
func (r *databaseReader) decode(table, id string, data []byte, read func(jsonl.Value) bool) (finished bool) {
	decoded := false
	_, err := r.decoder.Document(data, func(value jsonl.Value) {
		decoded, finished = true, true
		r.contain(table, id, func() { finished = read(value) })
	})
	if err != nil || !decoded {
		r.sink.Unreadable(fmt.Sprintf("the data of %s %q is not a JSON object of at most %d MiB", table, id, jsonl.MaxLineBytes>>20))
	}
	return finished
}
