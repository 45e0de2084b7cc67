package catalog

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/base/output"
)

// Database runs SQL with server-side parameters, as *store.Store does.
type Database interface {
	Query(ctx context.Context, sql string, params map[string]any) (*output.Grid, error)
}

// Answer is the results of some queries under one selection.
type Answer struct {
	Coverage Coverage           `json:"coverage"`
	Axis     Axis               `json:"axis"`
	Results  map[string]*Result `json:"results"`
	// Notice names the chosen values that don't exist here, if there are any. The
	// API's query route adds the filters that its query ignored.
	Notice string `json:"notice,omitempty"`
}

// Coverage says how much was looked at, so that a zero can be told from no
// data. The skill filter doesn't narrow it.
type Coverage struct {
	Sessions int64 `json:"sessions"`
	Machines int64 `json:"machines"`
}

// Result is one query's rows, in the Go types that its columns declare.
type Result struct {
	Rows *output.Grid `json:"rows"`
	// Truncated is set where the limit left later rows out.
	Truncated bool `json:"truncated"`
	// Total counts the rows that pass the filters and the search, on all pages.
	Total int64 `json:"total"`
	// Command prints all those rows in a terminal. Only the page's server sets it.
	Command string `json:"command,omitempty"`
	// NoData says why the query had nothing to look at, if it had not. Show it in
	// place of the zeros and of the panel's Empty, which would read as good news.
	NoData string `json:"no_data,omitempty"`
}

const parallelQueries = 4

// Run answers the queries, or fails as a whole. Where the selection leaves an
// end of its range open, series run from the first session to the last.
func Run(ctx context.Context, db Database, selection Selection, queries ...*Query) (*Answer, error) {
	answer, err := survey(ctx, db, selection)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(queries))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelQueries)
	for i, query := range queries {
		group.Go(func() (err error) {
			results[i], err = query.Run(groupCtx, db, selection, answer.Axis)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, query := range queries {
		answer.Results[query.Name] = results[i]
	}
	if err := answer.explainBlanks(ctx, db, selection, queries); err != nil {
		return nil, err
	}
	return answer, nil
}

// survey returns an answer with its coverage and axis, and no results yet.
func survey(ctx context.Context, db Database, selection Selection) (*Answer, error) {
	query := Query{
		Name: "coverage",
		SQL: `SELECT count() AS sessions, ` + machineCount + ` AS machines, min(started_at) AS earliest, max(started_at) AS latest
FROM sessions WHERE $time(started_at) AND $filters(sessions)`,
		Columns: []Column{count("sessions", ""), count("machines", ""), moment("earliest", ""), moment("latest", "")},
	}
	result, err := query.Run(ctx, db, selection, Axis{})
	if err != nil {
		return nil, err
	}
	row := result.Rows.Rows[0]
	coverage := Coverage{Sessions: row[0].(int64), Machines: row[1].(int64)}
	from, to := row[2].(time.Time), row[3].(time.Time)
	now := time.Now()
	if !selection.To.IsZero() {
		to = selection.To.Add(-time.Millisecond)
	} else if coverage.Sessions == 0 || !selection.From.IsZero() && to.Before(now) {
		to = now
	}
	if !selection.From.IsZero() {
		from = selection.From
	} else if shortest := to.Add(-30 * time.Minute); coverage.Sessions == 0 || from.After(shortest) {
		from = shortest
	}
	return &Answer{Coverage: coverage, Axis: newAxis(from, to), Results: map[string]*Result{}}, nil
}

// Run answers one query, and checks the answer against its columns. Only a
// series needs an axis.
func (q *Query) Run(ctx context.Context, db Database, selection Selection, axis Axis) (*Result, error) {
	view := selection.Tables[q.Name]
	if err := cmp.Or(selection.validateFilters(), view.validate(q)); err != nil {
		return nil, err
	}
	result, err := listing{query: q, selection: selection, axis: axis, view: view}.read(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("query %s: %w", q.Name, err)
	}
	return result, nil
}

func (q *Query) conform(grid *output.Grid) error {
	if !slices.EqualFunc(q.Columns, grid.Columns, func(c Column, name string) bool { return c.Name == name }) {
		return fmt.Errorf("it gave the columns %q, which are not the ones that it declares", grid.Columns)
	}
	for _, row := range grid.Rows {
		for i, column := range q.Columns {
			cell, ok := column.Type.convert(row[i])
			if !ok {
				return fmt.Errorf("column %s holds %T, and is declared as %s", column.Name, row[i], column.Type)
			}
			row[i] = cell
		}
	}
	return nil
}

func (t Type) convert(cell any) (any, bool) {
	switch value := reflect.Indirect(reflect.ValueOf(cell)); {
	case !value.IsValid():
		return nil, t == Float
	case value.Kind() == reflect.String:
		return value.String(), t == String
	case value.CanUint():
		return int64(value.Uint()), t == Integer
	case value.CanInt():
		return value.Int(), t == Integer
	case value.CanFloat():
		return value.Float(), t == Float
	default:
		at, ok := value.Interface().(time.Time)
		return at.UTC(), ok && t == Time
	}
}
