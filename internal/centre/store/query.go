package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"reflect"
	"strconv"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/base/output"
)

// Query runs one statement, which the server lets change nothing, not even a
// setting. It may still read whatever the user may, so never pass on SQL from
// a browser or the network.
//
// The server binds each {name:Type} in sql to params[name]: a string, []string,
// time.Time, integer, float or bool. Cells hold plain values, and nil for NULL.
func (s *Store) Query(ctx context.Context, sql string, params map[string]any) (*output.Grid, error) {
	bound, err := bindParameters(sql, params)
	if err != nil {
		return nil, err
	}
	queryCtx, cancel := withoutDeadline(ctx)
	defer cancel()
	grid, err := s.query(queryCtx, sql, bound)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case hasCode(err, codeReadOnly):
		return nil, s.fail("queries are read-only", err)
	}
	return grid, s.fail("query", err)
}

func (s *Store) query(ctx context.Context, sql string, bound clickhouse.Parameters) (*output.Grid, error) {
	confined, err := s.userIsReadOnly(ctx)
	if err != nil {
		return nil, err
	}
	settings := clickhouse.Settings{}
	if !confined {
		settings["readonly"] = 1
	}
	rows, err := s.conn.Query(clickhouse.Context(ctx, clickhouse.WithSettings(settings), clickhouse.WithParameters(bound)), sql)
	if err == io.EOF { //nolint:errorlint // the driver wraps the EOF of a lost connection
		return nil, errors.New("the statement gives no result; write a SELECT")
	} else if err != nil {
		return nil, err
	}
	defer rows.Close()
	grid := &output.Grid{Columns: rows.Columns()}
	types := rows.ColumnTypes()
	targets := make([]any, len(types))
	for rows.Next() {
		for i, column := range types {
			if scanType := column.ScanType(); scanType != nil {
				targets[i] = reflect.New(scanType).Interface()
			} else {
				targets[i] = new(any)
			}
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, fmt.Errorf("%w; convert the column with toString", err)
		}
		cells := make([]any, len(targets))
		for i, target := range targets {
			cells[i] = plain(reflect.ValueOf(target))
		}
		grid.Add(cells...)
	}
	return grid, rows.Err()
}

// plain unwraps a scanned value into one that prints and encodes as a person
// would expect.
func plain(value reflect.Value) any {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if value.IsNil() {
			return nil
		}
		if number, ok := value.Interface().(*big.Int); ok {
			return number
		}
		return plain(value.Elem())
	case reflect.Float32:
		// By way of the digits, or 0.1 would become 0.10000000149.
		wide, _ := strconv.ParseFloat(strconv.FormatFloat(value.Float(), 'g', -1, 32), 64)
		return wide
	case reflect.Slice:
		if _, prints := value.Interface().(fmt.Stringer); prints {
			break
		}
		switch value.Type().Elem().Kind() {
		case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Uint8, reflect.Float32, reflect.Float64:
			items := make([]any, value.Len())
			for i := range items {
				items[i] = plain(value.Index(i))
				if number, ok := items[i].(float64); ok && (math.IsNaN(number) || math.IsInf(number, 0)) {
					items[i] = nil
				}
			}
			return items
		}
	}
	return value.Interface()
}
