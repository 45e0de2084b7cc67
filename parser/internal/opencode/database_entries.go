package opencode

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// This file finds OpenCode 2's entries in the database.

// entryTable gives as apart the JSON list of an entry's rows in session_part, or NULL for none.
func (l layouts) entryTable() table {
	if !l.v2Parts {
		return table{"session_message", "id", "NULL"}
	}
	return table{"session_message", "id", `(SELECT '[' || group_concat(p.data, ',' ORDER BY p.ordinal) || ']'
		FROM session_part AS p WHERE p.message_id = session_message.id)`}
}

// changedEntries leaves out what OpenCode 2 copied from the old tables. A copy
// keeps its message's id, but loses its parts' ids, by which calls count once.
func (r *databaseReader) changedEntries() (rows []row) {
	if !r.layouts.v2 {
		return nil
	}
	after, changed := r.cursor.Entries.advance(r.Queries, r.layouts.entryTable())
	ids, _ := json.Marshal(changed) // strings always encode
	query := `SELECT id, session_id, time_created, type, seq FROM session_message WHERE rowid IN (
		SELECT rowid FROM session_message NOT INDEXED WHERE rowid > ? UNION ALL
		SELECT rowid FROM session_message WHERE id IN (SELECT value FROM json_each(?)))`
	if r.layouts.v1 {
		query += ` AND NOT EXISTS (SELECT 1 FROM message WHERE message.id = session_message.id)`
	}
	next := row{isEntry: true}
	r.Each(query+` ORDER BY +session_id, seq`, []any{after, string(ids)}, []any{&next.id, &next.session, &next.order, &next.kind, &next.seq}, func() {
		if last := len(rows) - 1; last >= 0 && rows[last].session == next.session {
			next.order = max(next.order, rows[last].order)
		}
		rows = append(rows, next)
	})
	return rows
}

// threadOfEntries returns nil for a session that is gone.
func (r *databaseReader) threadOfEntries(id string) *thread {
	t := r.thread("session_v2", id)
	if t == nil {
		return nil
	}
	var seq int64
	var data sql.RawBytes
	query := `SELECT seq, ` + dataColumn + ` FROM session_message WHERE session_id = ? AND type = ? ORDER BY seq`
	r.Each(query, []any{id, movedKind}, []any{&seq, &data}, func() { t.addMove(seq, jsonl.Parse(data)) })
	return t
}

func (r *databaseReader) readEntry(t *thread, at row) {
	// OpenCode reopens a request that failed when it tries again, so the last entry may yet change.
	const isLast = `NOT EXISTS (SELECT 1 FROM session_message AS later
		WHERE later.session_id = session_message.session_id AND later.seq > session_message.seq)`
	var data, apart sql.RawBytes
	var last bool
	query := `SELECT ` + dataColumn + `, ` + r.layouts.entryTable().apart + `, ` + isLast + ` FROM session_message WHERE id = ?`
	r.Each(query, []any{at.id}, []any{&data, &apart, &last}, func() {
		r.cursor.Entries.note(at.id, data, apart, r.decode("session_message", at.id, data, func(value jsonl.Value) bool {
			e := entry{id: at.id, kind: at.kind, seq: at.seq, data: value, content: value.Get("content")}
			if apart != nil {
				e.content = jsonl.Parse(apart)
			}
			if apart != nil && !e.content.IsArray() {
				r.sink.Unreadable(fmt.Sprintf("the data of a session_part of %q is not JSON", at.id))
				return false
			}
			mayReopen := last && at.kind == "assistant" && value.Get("error").Exists()
			return t.readEntry(e) && !mayReopen
		}))
	})
}
