package store

import (
	"context"
	"reflect"
	"strings"
)

// CopyTo inserts every stored row into another database, and returns how many.
// Rows keep their keys and revisions, so the other may be in use, and the call
// may be repeated: nothing counts twice. Both must pass CheckSchema.
func (s *Store) CopyTo(ctx context.Context, other *Store) (total int, err error) {
	for _, db := range []*Store{s, other} {
		if err := db.CheckSchema(ctx); err != nil {
			return 0, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, rewriteTimeout)
	defer cancel()
	for _, t := range everyTable() {
		count, err := s.copyTable(ctx, other, t.name)
		if err != nil {
			return total, err
		}
		total += count
	}
	return total, nil
}

func (s *Store) copyTable(ctx context.Context, other *Store, name string) (count int, err error) {
	rows, err := s.conn.Query(ctx, "SELECT * FROM "+name)
	if err != nil {
		return 0, s.fail("read "+name, err)
	}
	defer rows.Close()
	var columns []string
	var cells []any
	for _, column := range rows.ColumnTypes() {
		columns = append(columns, quoteName(column.Name()))
		cells = append(cells, reflect.New(column.ScanType()).Interface())
	}

	writing := "insert into " + name + " at " + other.Address()
	insert, err := other.conn.PrepareBatch(forInserts(ctx), "INSERT INTO "+name+" ("+strings.Join(columns, ", ")+")")
	if err != nil {
		return 0, other.fail(writing, err)
	}
	defer insert.Close()
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return 0, s.fail("read "+name, err)
		}
		if err := insert.Append(cells...); err != nil {
			return 0, other.fail(writing, err)
		}
		count++
		if count%blockRows != 0 {
			continue
		}
		if err := insert.Flush(); err != nil {
			return 0, other.fail(writing, err)
		}
	}
	if err := rows.Err(); err != nil {
		return 0, s.fail("read "+name, err)
	}
	return count, other.fail(writing, insert.Send())
}
