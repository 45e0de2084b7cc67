package opencode

import (
	"database/sql"
	"hash/crc64"
	"maps"
	"slices"
)

// cursor is how far a database has been read. It relies on no clock and on no
// index of times, and its size doesn't grow with the database's.
type cursor struct {
	Messages progress `json:"messages"`
	Parts    progress `json:"parts"`
	// Unread counts the sessions in an unknown layout that have been warned of.
	Unread int `json:"unread,omitempty"`
}

// progress is how far one table has been read. New rows are found by rowid, and
// updates by looking again at the rows that were not finished. OpenCode also
// updates finished rows, but in nothing that is read from them.
type progress struct {
	// Anchors are the last row and ever earlier ones. SQLite reuses the rowids of
	// deleted rows, but all new rows come after any anchor that is still in place.
	Anchors []anchor `json:"anchors,omitempty"`
	// Unfinished holds a checksum of each such row's data, by id.
	Unfinished map[string]uint64 `json:"unfinished,omitempty"`
}

type anchor struct {
	Row int64  `json:"row"`
	ID  string `json:"id"`
}

// table names a table, and its column that holds a message's id.
type table struct{ name, messageColumn string }

func checksum(data []byte) uint64 { return crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) }

// advance moves to the table's end. It returns the rowid after which rows are
// new, and the messages whose unfinished rows have changed.
func (p *progress) advance(q *queries, t table) (after int64, changed []string) {
	for _, a := range p.Anchors {
		if q.each(`SELECT 1 FROM `+t.name+` WHERE rowid = ? AND id = ?`, []any{a.Row, a.ID}, []any{new(int)}, nil) {
			after = a.Row
			break
		}
	}
	p.Anchors = nil
	var a anchor
	for limit, step := int64(1<<63-1), int64(1); limit > 0; limit, step = a.Row-step, min(step*4, 1<<60) {
		if !q.each(`SELECT rowid, id FROM `+t.name+` WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1`, []any{limit}, []any{&a.Row, &a.ID}, nil) {
			break
		}
		p.Anchors = append(p.Anchors, a)
	}
	for _, id := range slices.Sorted(maps.Keys(p.Unfinished)) {
		var message string
		var data sql.RawBytes
		same := false
		q.each(`SELECT `+t.messageColumn+`, `+dataColumn+` FROM `+t.name+` WHERE id = ?`, []any{id}, []any{&message, &data}, func() {
			if same = checksum(data) == p.Unfinished[id]; !same {
				changed = append(changed, message)
			}
		})
		if !same {
			delete(p.Unfinished, id)
		}
	}
	return after, changed
}

// note records whether a row that was just read must be looked at again.
func (p *progress) note(id string, data []byte, finished bool) {
	if finished {
		delete(p.Unfinished, id)
		return
	}
	if p.Unfinished == nil {
		p.Unfinished = map[string]uint64{}
	}
	p.Unfinished[id] = checksum(data)
}
