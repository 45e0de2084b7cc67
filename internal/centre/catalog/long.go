package catalog

import "strings"

// A long list may have millions of rows, of which a page shows a few. So its
// rows are read twice. The first reading takes only the columns that decide the
// order, and finds when the page's sessions started. The second takes the other
// columns of those sessions alone, which the tables' keys lead to.

// byStart is the key of a long list's order that tells sessions apart well enough to find them again.
const byStart = "started_at DESC"

// long makes the query a long list. rows is a SELECT of its columns, and of
// any others that order needs. order must hold byStart, and let only rows that
// look alike tie. Start rows with started_at, since even a count reads the first column.
func (q *Query) long(rows, order string) *Query {
	q.unordered = rows
	q.page = "started_at IN (SELECT started_at " + firstRows(rows, order) + ")"
	q.SQL = "SELECT " + q.quotedColumns() + " FROM (" + rows + ")\nWHERE $page\nORDER BY $sort " + order
	return q
}

// firstRows is the clauses of the first reading, from FROM on.
func firstRows(rows, order string) string {
	leading, _, _ := strings.Cut(order, byStart)
	return "FROM (" + rows + ")\n  ORDER BY $sort " + leading + byStart + " $limit"
}

// longOfGroups is long, for rows that a GROUP BY makes. Those are all in memory
// during the first reading, so it counts them too, which spares a third.
func (q *Query) longOfGroups(rows, order string) *Query {
	q.firstReading = `(SELECT (groupArray(started_at), toInt64(any(row_count))) FROM (
  SELECT started_at, count() OVER () AS row_count ` + firstRows(rows, order) + "))"
	return q.long(rows, order)
}

// withTotal returns a longOfGroups list whose rows end in totalColumn.
func (q *Query) withTotal() *Query {
	counting := *q
	counting.page = "started_at IN (SELECT arrayJoin(first_reading.1))"
	counting.SQL = "WITH " + q.firstReading + " AS first_reading\n" + strings.Replace(q.SQL, " FROM (", ", first_reading.2 AS "+totalColumn+" FROM (", 1)
	return &counting
}

func (q *Query) isLong() bool { return q.page != "" }

// pageCondition rules out only rows that the limit would cut anyway.
func (q *Query) pageCondition(dialect Dialect) (string, error) {
	if dialect.Limit(q.Limit) == "" {
		return "true", nil
	}
	return q.expand(q.page, dialect)
}

// chosenOrder is the viewer's key and a comma. It is empty in a dialect that doesn't know one.
func chosenOrder(dialect Dialect) string {
	b, ok := dialect.(*binder)
	if !ok || b.sortKey == "" {
		return ""
	}
	return b.sortKey + ","
}
