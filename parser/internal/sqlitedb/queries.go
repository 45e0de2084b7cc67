package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// Queries runs statements in a transaction, each prepared once. After an error
// it does nothing more.
type Queries struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// Each scans every row into columns and calls row, which may be nil but must not
// query. It reports whether there was a row.
func (q *Queries) Each(query string, args, columns []any, row func()) (found bool) {
	if q.err == nil {
		q.err = q.ctx.Err()
	}
	if q.err == nil && q.prepared[query] == nil {
		q.prepared[query], q.err = q.tx.PrepareContext(q.ctx, query)
	}
	if q.err != nil {
		return false
	}
	// Each query is short, and a context would cost it a goroutine.
	rows, err := q.prepared[query].Query(args...)
	if err != nil {
		q.err = err
		return false
	}
	defer rows.Close()
	for rows.Next() {
		if rows.Scan(columns...) != nil { // its error would quote the value
			q.err = errors.New("a column holds another type of value than the agent writes")
			return found
		}
		if found = true; row != nil {
			row()
		}
	}
	q.err = rows.Err()
	return found
}

// Strings returns the one column of a query.
func (q *Queries) Strings(query string, args ...any) (values []string) {
	var value string
	q.Each(query, args, []any{&value}, func() { values = append(values, value) })
	return values
}

// Bytes selects a column as bytes, and as NULL beyond the limit of jsonl.MaxLineBytes.
func Bytes(column string) string {
	return fmt.Sprintf(`iif(octet_length(%[1]s) <= %[2]d, CAST(%[1]s AS BLOB), NULL)`, column, jsonl.MaxLineBytes)
}
