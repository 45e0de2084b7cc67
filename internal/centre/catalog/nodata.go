package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A query that finds nothing may have had nothing to look at. This file tells
// the two apart, from the views that a query filters, so no panel has to.

const noSessionMatches = "No session was looked at, so nothing is known."

// skillsHere selects the names that pass the skill filter, and that the other
// filters leave some trace of. It selects none where no skill is chosen.
const skillsHere = `SELECT toString(skill) AS value FROM uses WHERE $chosen(skill) AND $time(started_at) AND $filters(uses) GROUP BY skill
  UNION ALL SELECT toString(skill) FROM shadows WHERE $chosen(skill) AND $time(started_at) AND $filters(shadows) GROUP BY skill
  UNION ALL SELECT toString(skill) FROM requests WHERE $chosen(skill) AND $time(started_at) AND $filters(requests) GROUP BY skill
  UNION ALL SELECT toString(skill) FROM writes WHERE $chosen(skill) AND $time(started_at) AND $filters(writes) GROUP BY skill
  UNION ALL SELECT toString(skill) FROM failures WHERE $chosen(skill) AND $time(started_at) AND $filters(failures) GROUP BY skill
  UNION ALL SELECT toString(contest) FROM verdicts WHERE $chosen(skill) AND $time(started_at) AND $filters(verdicts) GROUP BY contest
  UNION ALL SELECT toString(contest) FROM decisions WHERE $chosen(skill) AND $time(started_at) AND $filters(decisions) GROUP BY contest
  UNION ALL SELECT toString(skill) FROM installs WHERE $chosen(skill) AND $filters(installs) GROUP BY skill`

// skillIsHere guards a denominator that the skill filter doesn't narrow, which
// would otherwise give a mistyped name a rate of zero.
const skillIsHere = "(NOT $chosen(skill) OR (SELECT count() FROM (" + skillsHere + ")) > 0)"

// basis is rows without which an empty table over their view is no good news.
type basis struct{ rows, lacking string }

func bases() map[string]basis {
	return map[string]basis{
		"verdicts": {selected("verdicts"), noVerdicts},
		"requests": {selected("requests"), "No request for a skill was seen here."},
		"installs": {"installs WHERE $filters(installs)", "No installed skill was reported here."},
		"machines": {"machines WHERE $filters(machines)", noMachines},
	}
}

// EmptyOrNoData is the empty text for a surface that can't read NoData, and so
// must allow for both.
func (p Panel) EmptyOrNoData() string {
	return p.Empty + " Or nothing matches the time range and the filters."
}

// OrNoRow returns a stat's query for a surface that can't read NoData. It has
// the same columns, and gives no row in place of zeros that had nothing to look at.
func (q *Query) OrNoRow() *Query {
	known := []string{"false"}
	for _, column := range q.Columns {
		if column.Type == Integer || column.Type == Float {
			known = append(known, `"`+column.Name+`" != 0`)
		}
	}
	// A stat over a basis or over machines counts those too, so its zeros say enough.
	if _, hasBasis := bases()[q.soleView()]; !hasBasis && q.readsSessions() {
		known = append(known, "(SELECT count() FROM (SELECT 1 FROM "+selected("sessions")+" LIMIT 1)) > 0 AND "+skillIsHere)
	}
	guarded := *q
	guarded.SQL = "SELECT * FROM (" + q.SQL + "\n) WHERE " + strings.Join(known, " OR ")
	return &guarded
}

// views names the views that the query filters, as its placeholders do.
func (q *Query) views() []string {
	var views []string
	for _, parts := range placeholder().FindAllStringSubmatch(q.SQL, -1) {
		if parts[1] == "filters" {
			views = append(views, parts[2])
		}
	}
	return views
}

func (q *Query) readsSessions() bool {
	ofMachines := []string{"heartbeats", "machines", "readings", "installs", "scripts"}
	return slices.ContainsFunc(q.views(), func(view string) bool {
		view, _, _ = strings.Cut(view, ".")
		return !slices.Contains(ofMachines, view)
	})
}

func (q *Query) heeds(variable Variable) bool {
	return slices.ContainsFunc(q.views(), func(view string) bool { return variable.column(view) != "" })
}

// soleView is the one view besides sessions that the query filters, if it has one.
func (q *Query) soleView() string {
	sole := ""
	for _, view := range q.views() {
		view, _, _ = strings.Cut(view, ".")
		if view == "sessions" {
			continue
		}
		if sole != "" && sole != view {
			return ""
		}
		sole = view
	}
	return sole
}

// blank reports whether the rows hold no more than zeros and a series' times.
func (r *Result) blank() bool {
	for _, row := range r.Rows.Rows {
		for _, cell := range row {
			_, isTime := cell.(time.Time)
			if !isTime && !slices.Contains([]any{nil, "", int64(0), 0.0}, cell) {
				return false
			}
		}
	}
	return true
}

// explainBlanks sets the answer's Notice, and NoData in each result that had
// nothing to look at. A result that holds anything is never marked.
func (a *Answer) explainBlanks(ctx context.Context, db Database, selection Selection, queries []*Query) error {
	// A table's order, search and page don't apply to these queries.
	selection = Selection{From: selection.From, To: selection.To, Values: selection.Values, Limit: -1}
	mark := func(reason string, applies func(*Query) bool) {
		for _, query := range queries {
			if result := a.Results[query.Name]; result.NoData == "" && result.blank() && applies(query) {
				result.NoData = reason
			}
		}
	}

	// Name the chosen values that don't exist.
	var notices []string
	for _, variable := range Variables() {
		unknown, err := unknownValues(ctx, db, selection, variable, a.Coverage)
		if err != nil {
			return err
		}
		if len(unknown) == 0 {
			continue
		}
		reason := "No such " + strings.ToLower(variable.Title) + " here"
		notices = append(notices, reason+": "+quotedList(unknown)+".")
		if len(unknown) == len(selection.Values[variable.Name]) {
			mark(reason+".", func(q *Query) bool { return q.heeds(variable) })
		}
	}
	a.Notice = strings.Join(notices, " ")

	if a.Coverage.Sessions == 0 {
		mark(noSessionMatches, (*Query).readsSessions)
	}

	// Ask why a table is empty. A stat's own denominator says so.
	for view, basis := range bases() {
		isEmptyTable := func(q *Query) bool {
			result := a.Results[q.Name]
			return result.NoData == "" && len(result.Rows.Rows) == 0 && q.soleView() == view
		}
		if !slices.ContainsFunc(queries, isEmptyTable) {
			continue
		}
		found, err := listValues(ctx, db, selection, "SELECT 'found' AS value FROM "+basis.rows+" LIMIT 1")
		if err != nil {
			return err
		}
		if len(found) == 0 {
			mark(basis.lacking, isEmptyTable)
		}
	}
	return nil
}

// unknownValues returns a variable's chosen values that don't exist. A skill
// must exist under the other filters. Any other value may exist anywhere, and
// so may a skill where there is no session to look for it in.
func unknownValues(ctx context.Context, db Database, selection Selection, variable Variable, coverage Coverage) ([]string, error) {
	chosen := selection.Values[variable.Name]
	var sql string
	switch {
	case len(chosen) == 0 || variable.Options == nil:
		return nil, nil
	case coverage.Sessions > 0 && variable.Name == "skill":
		sql = skillsHere
	case coverage.Sessions > 0 && len(chosen) == 1:
		return nil, nil
	default:
		sql, selection = variable.Options.SQL, Selection{}
	}
	known, err := listValues(ctx, db, selection, sql)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(chosen), func(value string) bool { return slices.Contains(known, value) }), nil
}

func listValues(ctx context.Context, db Database, selection Selection, sql string) ([]string, error) {
	query := Query{Name: "what-exists", SQL: sql, Columns: []Column{text("value", "")}}
	result, err := query.Run(ctx, db, selection, Axis{})
	if err != nil {
		return nil, err
	}
	var values []string
	for _, row := range result.Rows.Rows {
		values = append(values, row[0].(string))
	}
	return values, nil
}

// quotedList escapes control characters, so that it is safe in a terminal.
func quotedList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = fmt.Sprintf("%q", value)
	}
	return strings.Join(quoted, ", ")
}
