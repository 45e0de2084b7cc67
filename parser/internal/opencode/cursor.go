package opencode

import (
	"database/sql"
	"hash/crc64"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// cursor is how far a database has been read. It relies on no clock and on no
// index of times, and its size doesn't grow with the database's.
type cursor struct {
	Messages progress `json:"messages"`
	Parts    progress `json:"parts"`
	// Unread counts the sessions in an unknown layout that have been warned of.
	Unread int `json:"unread,omitempty"`
	// Unknown names the tables that have been warned of.
	Unknown []string `json:"unknown,omitempty"`
}

// progress is how far one table has been read. New rows are found by rowid, and
// updates by looking again at the rows that were not finished. OpenCode also
// updates finished rows, but in nothing that is read from them.
type progress struct {
	Anchors sqlitedb.Anchors `json:"anchors,omitempty"`
	// Unfinished holds a checksum of each such row's data, by id.
	Unfinished map[string]uint64 `json:"unfinished,omitempty"`
}

// table names a table, and its column that holds a message's id.
type table struct{ name, messageColumn string }

func checksum(data []byte) uint64 { return crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) }

// advance moves to the table's end. It returns the rowid after which rows are
// new, and the messages whose unfinished rows have changed.
func (p *progress) advance(q *sqlitedb.Queries, t table) (after int64, changed []string) {
	after = p.Anchors.Advance(q, t.name, "id")
	for _, id := range slices.Sorted(maps.Keys(p.Unfinished)) {
		var message string
		var data sql.RawBytes
		same := false
		q.Each(`SELECT `+t.messageColumn+`, `+dataColumn+` FROM `+t.name+` WHERE id = ?`, []any{id}, []any{&message, &data}, func() {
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
