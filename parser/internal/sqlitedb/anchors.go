package sqlitedb

// Anchors say how far a table has been read: they are its last row and ever
// earlier ones. SQLite reuses the rowids of deleted rows, but all new rows come
// after any anchor that is still in place. They are stored in cursors.
type Anchors []anchor

type anchor struct {
	Row int64  `json:"row"`
	ID  string `json:"id"`
}

// Advance moves to the table's end, and returns the rowid after which rows are
// new. Key is an SQL expression whose text tells a row from any other.
func (anchors *Anchors) Advance(q *Queries, table, key string) (after int64) {
	for _, a := range *anchors {
		if q.Each(`SELECT 1 FROM `+table+` WHERE rowid = ? AND `+key+` = ?`, []any{a.Row, a.ID}, []any{new(int)}, nil) {
			after = a.Row
			break
		}
	}
	*anchors = nil
	lastUpTo := `SELECT rowid, ` + key + ` FROM ` + table + ` WHERE rowid <= ? ORDER BY rowid DESC LIMIT 1`
	var a anchor
	for limit, step := int64(1<<63-1), int64(1); limit > 0; limit, step = a.Row-step, min(step*4, 1<<60) {
		if !q.Each(lastUpTo, []any{limit}, []any{&a.Row, &a.ID}, nil) {
			break
		}
		*anchors = append(*anchors, a)
	}
	return after
}
