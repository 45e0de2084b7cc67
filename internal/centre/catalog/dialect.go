package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Dialect writes the parts of a query that depend on what the viewer chose.
// Its arguments come from the catalogue, never from a viewer.
type Dialect interface {
	// Time is a condition that holds where column lies in the time range.
	Time(column string) string
	// Bucket is column, rounded down to the series' step.
	Bucket(column string) string
	// Fill is a WITH FILL clause that adds the range's missing buckets.
	Fill() string
	// Match is a condition that holds where column has one of the variable's
	// values. It is empty where the variable filters nothing.
	Match(variable Variable, column string) string
	// Limit is the LIMIT clause of a query that shows so many rows by default.
	Limit(rows int) string
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+)(?:\(([\w.]*)\))?`) })

// Render returns the query's SQL in a dialect. The placeholders are:
//
//	$time(COLUMN)    the time range, as a condition
//	$filters(VIEW)   every variable that applies to VIEW, as a condition
//	$chosen(NAME)    a condition that holds where that variable has a value
//	$bucket(COLUMN)  the start of COLUMN's bucket in a series
//	$fill            after a series' ORDER BY, to add its empty buckets
//	$flags           a string: the range and the filters, as a command's flags
//	$flags(NAME)     the same, without one variable
//	$limit           the query's LIMIT clause, for a subquery that needs it too
//	$sort            at the head of a long list's ORDER BY, the viewer's own key
//	$page            in a long list, a condition that its first rows meet
//
// ClickHouse resolves a name to an alias before a column, so no alias may give
// a new meaning to a column that a filter or another expression reads.
func (q *Query) Render(dialect Dialect) (string, error) {
	sql, err := q.expand(q.SQL, dialect)
	if q.Limit > 0 {
		sql += "\n" + dialect.Limit(q.Limit)
	}
	return sql, err
}

func (q *Query) expand(template string, dialect Dialect) (string, error) {
	var err error
	sql := placeholder().ReplaceAllStringFunc(template, func(found string) string {
		parts := placeholder().FindStringSubmatch(found)
		switch name, argument := parts[1], parts[2]; {
		case name == "time" && argument != "":
			return dialect.Time(argument)
		case name == "bucket" && argument != "":
			return dialect.Bucket(argument)
		case name == "filters" && argument != "":
			return filters(dialect, argument)
		case name == "chosen" && argument != "":
			return isChosen(dialect, argument)
		case name == "flags":
			return selectionFlags(dialect, argument)
		case found == "$fill":
			return dialect.Fill()
		case found == "$limit" && q.Limit > 0:
			return dialect.Limit(q.Limit)
		case found == "$sort" && q.isLong():
			return chosenOrder(dialect)
		case found == "$page" && q.isLong():
			condition, pageErr := q.pageCondition(dialect)
			err = cmp.Or(err, pageErr)
			return condition
		}
		err = fmt.Errorf("query %s: unknown placeholder %s", q.Name, found)
		return found
	})
	return sql, err
}

func filters(dialect Dialect, view string) string {
	var conditions []string
	for _, variable := range Variables() {
		if column := variable.column(view); column != "" {
			if condition := match(dialect, variable, column); condition != "" {
				conditions = append(conditions, condition)
			}
		}
	}
	return allOf(conditions)
}

func match(dialect Dialect, variable Variable, column string) string {
	if !variable.arrays {
		return dialect.Match(variable, column)
	}
	condition := dialect.Match(variable, "element")
	if condition == "" {
		return ""
	}
	return "arrayExists(element -> " + condition + ", " + column + ")"
}

// isChosen tries the variable on a value that no name has, which passes only
// where the variable filters nothing.
func isChosen(dialect Dialect, name string) string {
	variable, _ := FindVariable(name)
	condition := dialect.Match(variable, "unhex('00FF')")
	if condition == "" {
		return "false"
	}
	return "(NOT (" + condition + "))"
}

func allOf(conditions []string) string {
	if len(conditions) == 0 {
		return "true"
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// binder is the dialect that passes every chosen value as a server-side
// parameter.
type binder struct {
	selection Selection
	axis      Axis
	params    map[string]any
	// rows is how many rows to read. With 0, all are.
	rows int
	// sortKey is the key of an ORDER BY that the viewer chose, if any.
	sortKey string
}

func (b *binder) bind(name, sqlType string, value any) string {
	b.params[name] = value
	return "{" + name + ":" + sqlType + "}"
}

func (b *binder) instant(name string, t time.Time) string {
	return "fromUnixTimestamp64Milli(" + b.bind(name, "Int64", clamp(t).UnixMilli()) + ")"
}

func (b *binder) Time(column string) string {
	var conditions []string
	if from := b.selection.From; !from.IsZero() {
		conditions = append(conditions, column+" >= "+b.instant("range_from", from))
	}
	if to := b.selection.To; !to.IsZero() {
		conditions = append(conditions, column+" < "+b.instant("range_to", to))
	}
	return allOf(conditions)
}

func (b *binder) Bucket(column string) string {
	step := b.bind("step", "Int64", b.axis.StepSeconds)
	return fmt.Sprintf("toDateTime(intDiv(toUnixTimestamp(%s), %s) * %[2]s, 'UTC')", column, step)
}

func (b *binder) Fill() string {
	return fmt.Sprintf("WITH FILL FROM toDateTime(%s, 'UTC') TO toDateTime(%s, 'UTC') STEP %s",
		b.bind("axis_from", "Int64", b.axis.From.Unix()),
		b.bind("axis_to", "Int64", b.axis.To.Unix()),
		b.bind("step", "Int64", b.axis.StepSeconds))
}

func (b *binder) Match(variable Variable, column string) string {
	values := b.selection.Values[variable.Name]
	if len(values) == 0 {
		return ""
	}
	return column + " IN " + b.bind("var_"+variable.Name, "Array(String)", values)
}

// Limit ignores the query's default, which the binder's maker has weighed.
func (b *binder) Limit(int) string {
	if b.rows == 0 {
		return ""
	}
	return "LIMIT " + b.bind("row_limit", "Int64", b.rows)
}
