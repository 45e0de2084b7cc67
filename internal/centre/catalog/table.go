package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltail/skilltail/internal/base/output"
)

// TableView is the part of one query's rows that a viewer chose. Its zero value
// is the first rows, in the query's own order.
type TableView struct {
	// Sort is a column's name, after a minus for descending order. Unknown cells
	// come last either way.
	Sort string
	// Search keeps the rows that have each of its words in some text, in any case.
	Search string
	// Offset is how many rows are passed over.
	Offset int
	// Limit outranks the selection's, for this query.
	Limit int
}

const maxSearchLength = 200

func (v TableView) validate(q *Query) error {
	_, sorts := v.sortColumn(q)
	switch {
	case v.Sort != "" && !sorts:
		return fmt.Errorf("%s has no column %q to sort by; choose from %s, after a minus for descending order",
			q.Name, v.Sort, strings.Join(q.columnNames(), ", "))
	case !utf8.ValidString(v.Search) || utf8.RuneCountInString(v.Search) > maxSearchLength:
		return fmt.Errorf("a search must be UTF-8 text of at most %d characters", maxSearchLength)
	case v.Offset < 0:
		return errors.New("an offset can't be negative")
	}
	return nil
}

func (v TableView) sortColumn(q *Query) (Column, bool) {
	name := strings.TrimPrefix(v.Sort, "-")
	i := slices.IndexFunc(q.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return Column{}, false
	}
	return q.Columns[i], true
}

func (q *Query) columnNames() []string {
	names := make([]string, len(q.Columns))
	for i, column := range q.Columns {
		names[i] = column.Name
	}
	return names
}

func (q *Query) quotedColumns() string { return `"` + strings.Join(q.columnNames(), `", "`) + `"` }

// endsInOrder reports whether more keys can be appended to the query's ORDER BY.
func (q *Query) endsInOrder() bool {
	start := strings.LastIndex(q.SQL, "ORDER BY")
	if start < 0 {
		return false
	}
	keys := q.SQL[start:]
	hasClause := slices.ContainsFunc(strings.Fields(keys), func(word string) bool {
		return word == "$fill" || word == "LIMIT" || word == "SETTINGS"
	})
	return !hasClause && strings.Count(keys, "(") == strings.Count(keys, ")")
}

// listing reads one view of a query's rows. Only the catalogue's own names reach
// its SQL; what the viewer typed is bound as parameters.
type listing struct {
	query     *Query
	selection Selection
	axis      Axis
	view      TableView
}

// read returns the view's rows, and counts those that it leaves out.
func (l listing) read(ctx context.Context, db Database) (*Result, error) {
	size := 0
	if l.query.Limit > 0 {
		size = max(0, cmp.Or(l.view.Limit, l.selection.limit(l.query.Limit)))
	}
	render := l.shortSQL
	if l.query.isLong() {
		render = l.longSQL
	}
	dialect := l.binder()
	sql, err := render(dialect, size)
	if err != nil {
		return nil, err
	}
	grid, err := db.Query(ctx, sql, dialect.params)
	if err != nil {
		return nil, err
	}
	total, counted := takeTotal(grid)
	if err := l.query.conform(grid); err != nil {
		return nil, err
	}

	// Count the rows only if neither they nor the query told the total.
	found := len(grid.Rows)
	hasMore := size > 0 && found > size
	if hasMore {
		grid.Rows = grid.Rows[:size]
	}
	switch {
	case counted:
	case hasMore, found == 0 && l.view.Offset > 0:
		total, err = l.count(ctx, db)
	default:
		total = int64(l.view.Offset + found)
	}
	truncated := hasMore || size > 0 && total > int64(l.view.Offset+size)
	return &Result{Rows: grid, Total: total, Truncated: truncated}, err
}

// totalColumn is the last column of a page that carries its own total.
const totalColumn = "rows_on_all_pages"

// takeTotal removes totalColumn from a grid that has it.
func takeTotal(grid *output.Grid) (total int64, found bool) {
	last := slices.Index(grid.Columns, totalColumn)
	if last < 0 {
		return 0, false
	}
	grid.Columns = grid.Columns[:last]
	for i, row := range grid.Rows {
		total, found = row[last].(int64)
		grid.Rows[i] = row[:last]
	}
	return total, found
}

// shortSQL selects a page of a size, or all rows for 0. Such a query has few rows
// and much work behind them, so a page counts them all as it goes.
func (l listing) shortSQL(dialect *binder, size int) (string, error) {
	// Every column joins the order, so that only rows that look alike can tie.
	query := *l.query
	if query.Limit > 0 && query.endsInOrder() {
		query.SQL += ", " + query.quotedColumns()
	}
	sql, err := query.Render(dialect)
	if size == 0 && l.view == (TableView{}) {
		return sql, err
	}
	columns, order := "*", ""
	if size > 0 {
		columns += ", toInt64(count() OVER ()) AS " + totalColumn
		// The rows leave a window in several streams, so their order is restored.
		order = "\nORDER BY row_number() OVER ()"
	}
	if key := l.sortKey(); key != "" {
		order = "\nORDER BY " + key + ", " + query.quotedColumns()
	}
	return "SELECT " + columns + " FROM (" + sql + "\n) WHERE " + l.matches(dialect) + order + l.window(dialect, size), err
}

// longSQL selects a page of a long list and the row after it, or all rows for 0.
func (l listing) longSQL(dialect *binder, size int) (string, error) {
	dialect.sortKey = l.sortKey()
	if size > 0 {
		size++
	}
	query := l.query
	if size > 0 && l.view.Search == "" {
		dialect.rows = l.view.Offset + size
		if query.firstReading != "" {
			query = query.withTotal()
		}
	}
	sql, err := query.Render(dialect)
	return "SELECT * FROM (" + sql + "\n) WHERE " + l.matches(dialect) + l.window(dialect, size), err
}

// window keeps so many rows from the view's offset on, or all for 0.
func (l listing) window(dialect *binder, rows int) string {
	offset := "\nOFFSET " + dialect.bind("page_offset", "Int64", l.view.Offset)
	if rows == 0 {
		return offset
	}
	return "\nLIMIT " + dialect.bind("page_rows", "Int64", rows) + offset
}

func (l listing) count(ctx context.Context, db Database) (int64, error) {
	dialect := l.binder()
	sql, err := l.query.expand(cmp.Or(l.query.unordered, l.query.SQL), dialect)
	if err != nil {
		return 0, err
	}
	grid, err := db.Query(ctx, "SELECT toInt64(count()) FROM ("+sql+"\n) WHERE "+l.matches(dialect), dialect.params)
	if err != nil {
		return 0, err
	}
	return grid.Rows[0][0].(int64), nil
}

func (l listing) binder() *binder {
	return &binder{selection: l.selection, axis: l.axis, params: map[string]any{}}
}

// matches is the search, as a condition. Each column is searched by itself, so
// that a LowCardinality one is searched once for each distinct value.
func (l listing) matches(dialect *binder) string {
	var conditions []string
	for i, word := range strings.Fields(l.view.Search) {
		bound := dialect.bind(fmt.Sprint("search_", i), "String", word)
		places := []string{"false"}
		for _, column := range l.query.Columns {
			if column.Type == String {
				places = append(places, "positionCaseInsensitiveUTF8(ifNull(toString(`"+column.Name+"`), ''), "+bound+") > 0")
			}
		}
		conditions = append(conditions, "("+strings.Join(places, " OR ")+")")
	}
	return allOf(conditions)
}

// sortKey is empty where the rows keep the order that the query gave them.
func (l listing) sortKey() string {
	column, ok := l.view.sortColumn(l.query)
	if !ok {
		return ""
	}
	key := "`" + column.Name + "`"
	if column.Type == String {
		// An Enum would sort by its numbers, and capitals before all small letters.
		key = "lower(toString(" + key + "))"
	}
	if strings.HasPrefix(l.view.Sort, "-") {
		key += " DESC"
	}
	return key + " NULLS LAST"
}
