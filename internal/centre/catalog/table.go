package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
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

const (
	maxSearchLength = 200
	// lookahead is how many rows are read past a page. Most lists end within
	// them, and need no second query for their total.
	lookahead = 250
)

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

// tieBreak lists every column, so that only rows that look alike can tie.
func (q *Query) tieBreak() string { return "`" + strings.Join(q.columnNames(), "`, `") + "`" }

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
	size, wanted := -1, -1
	if limit := cmp.Or(l.view.Limit, l.selection.limit(l.query.Limit)); l.query.Limit > 0 && limit > 0 {
		size, wanted = limit, limit+lookahead
	}
	sql, params, err := l.rowsSQL(wanted)
	if err != nil {
		return nil, err
	}
	grid, err := db.Query(ctx, sql, params)
	if err != nil {
		return nil, err
	}
	if err := l.query.conform(grid); err != nil {
		return nil, err
	}
	found := len(grid.Rows)
	result := &Result{Rows: grid, Total: int64(l.view.Offset + found)}
	if size > 0 && found > size {
		grid.Rows, result.Truncated = grid.Rows[:size], true
	}
	if found == wanted || found == 0 && l.view.Offset > 0 {
		result.Total, err = l.count(ctx, db)
	}
	return result, err
}

// rowsSQL selects so many rows from the view's offset on, or all for -1.
func (l listing) rowsSQL(rows int) (string, map[string]any, error) {
	query := *l.query
	if query.Limit > 0 && query.endsInOrder() {
		query.SQL += ", " + query.tieBreak()
	}
	dialect := l.binder()
	ownOrder := l.view.Sort == "" && l.view.Search == ""
	if ownOrder && rows > 0 {
		dialect.rows = l.view.Offset + rows
	}
	sql, err := query.Render(dialect)
	if ownOrder && l.view.Offset == 0 {
		return sql, dialect.params, err
	}
	sql = "SELECT * FROM (" + sql + "\n) WHERE " + l.matches(dialect) + l.order()
	if rows > 0 {
		sql += "\nLIMIT " + dialect.bind("page_rows", "Int64", rows)
	}
	return sql + "\nOFFSET " + dialect.bind("page_offset", "Int64", l.view.Offset), dialect.params, err
}

func (l listing) count(ctx context.Context, db Database) (int64, error) {
	dialect := l.binder()
	sql, err := l.query.Render(dialect)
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

// matches is the search, as a condition.
func (l listing) matches(dialect *binder) string {
	texts := []string{"''"}
	for _, column := range l.query.Columns {
		if column.Type == String {
			texts = append(texts, "ifNull(toString(`"+column.Name+"`), '')")
		}
	}
	var conditions []string
	for i, word := range strings.Fields(l.view.Search) {
		conditions = append(conditions, fmt.Sprintf("positionCaseInsensitiveUTF8(concatWithSeparator(' ', %s), %s) > 0",
			strings.Join(texts, ", "), dialect.bind(fmt.Sprint("search_", i), "String", word)))
	}
	return allOf(conditions)
}

// order is empty where the rows keep the order that the query gave them.
func (l listing) order() string {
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
	return "\nORDER BY " + key + " NULLS LAST, " + l.query.tieBreak()
}
