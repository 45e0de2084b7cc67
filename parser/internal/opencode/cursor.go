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
	// Entries is for session_message.
	Entries progress `json:"entries,omitzero"`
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

// table names a table, and its column that holds a message's id. Apart is an SQL
// expression for what a row keeps in another table.
type table struct{ name, messageColumn, apart string }

func checksum(data, apart []byte) uint64 {
	ecma := crc64.MakeTable(crc64.ECMA)
	return crc64.Update(crc64.Checksum(data, ecma), ecma, apart)
}

// advance moves to the table's end. It returns the rowid after which rows are
// new, and the messages whose unfinished rows have changed.
func (p *progress) advance(q *sqlitedb.Queries, t table) (after int64, changed []string) {
	after = p.Anchors.Advance(q, t.name, "id")
	query := `SELECT ` + t.messageColumn + `, ` + dataColumn + `, ` + t.apart + ` FROM ` + t.name + ` WHERE id = ?`
	for _, id := range slices.Sorted(maps.Keys(p.Unfinished)) {
		var message string
		var data, apart sql.RawBytes
		same := false
		q.Each(query, []any{id}, []any{&message, &data, &apart}, func() {
			if same = checksum(data, apart) == p.Unfinished[id]; !same {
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
func (p *progress) note(id string, data, apart []byte, finished bool) {
	if finished {
		delete(p.Unfinished, id)
		return
	}
	if p.Unfinished == nil {
		p.Unfinished = map[string]uint64{}
	}
	p.Unfinished[id] = checksum(data, apart)
}
