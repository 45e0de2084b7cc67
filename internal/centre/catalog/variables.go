package catalog

import (
	"slices"
	"strings"
	"sync"
)

// Variable is a filter on one column. With no value chosen, it lets all through.
type Variable struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Multi is set where several values may be chosen at once.
	Multi bool `json:"multi"`
	// Options lists the values on offer, in a column named value. It is nil for
	// a variable that is typed, or set by a link.
	Options *Query `json:"options,omitempty"`
	// ByLink is set for a variable that links set, to say which copy or which
	// rows they are about. A page shows its control only while it has a value.
	ByLink bool `json:"by_link,omitempty"`
	// columns gives the column for views where it is not named as the variable
	// is. An empty one means that the variable doesn't apply there. One
	// that is set ByLink applies only to the views that are named here.
	columns map[string]string
	// arrays is set where each column is an array, of which any element may match.
	arrays bool
}

// Variables returns every filter. The time range is not one of them: it
// applies everywhere.
func Variables() []Variable { return slices.Clone(variables()) }

// variables is built once, since every placeholder of every query reads it.
var variables = sync.OnceValue(buildVariables)

func buildVariables() []Variable {
	return append([]Variable{
		sessionVariable("repo", "Repository"),
		{
			Name: "skill", Title: "Skill", Multi: true,
			columns: map[string]string{
				"verdicts": "contest", "decisions": "contest", "checks": "contest", "sessions": "",
				// These choose a request by the other skill of its pair.
				"requests.instead": "instead", "requests.peer": "peer",
				// This chooses a verdict by the rival that ran.
				"verdicts.rival": "rival",
				// No link narrows these, which settle what the sides of a comparison are.
				"verdicts.any": "contest",
			},
			Options: options("skill", `SELECT DISTINCT value FROM (
  SELECT skill AS value FROM uses WHERE $time(started_at) GROUP BY skill
  UNION ALL SELECT skill FROM shadows WHERE $time(started_at) GROUP BY skill
  UNION ALL SELECT DISTINCT skill FROM installs
  UNION ALL SELECT contest FROM verdicts WHERE $time(started_at) GROUP BY contest
  UNION ALL SELECT skill FROM requests WHERE $time(started_at) GROUP BY skill
) ORDER BY value`),
		},
		sessionVariable("agent", "Agent"),
		sessionVariable("model", "Model"),
		{
			Name: "team", Title: "Team", Multi: true,
			Options: options("team", `SELECT DISTINCT value FROM (
  SELECT team AS value FROM sessions WHERE $time(started_at) GROUP BY team
  UNION ALL SELECT DISTINCT team FROM machines
) ORDER BY value`),
		},
		{Name: "session", Title: "Session"},
		{Name: "machine", Title: "Machine"},
	}, linkVariables()...)
}

// FindVariable returns the variable with a name.
func FindVariable(name string) (Variable, bool) {
	for _, variable := range Variables() {
		if variable.Name == name {
			return variable, true
		}
	}
	return Variable{}, false
}

// commonVariables names the filters that most dashboards offer, and any more.
func commonVariables(more ...string) []string {
	return append([]string{"repo", "skill", "agent", "model", "team"}, more...)
}

func sessionVariable(name, title string) Variable {
	return Variable{
		Name: name, Title: title, Multi: true,
		Options: options(name, "SELECT DISTINCT "+name+" AS value FROM sessions WHERE $time(started_at) ORDER BY value"),
	}
}

func options(variable, sql string) *Query {
	return &Query{Name: variable + "-options", Title: "Values", SQL: sql, Columns: []Column{text("value", "Value")}, Limit: 5000}
}

func (v Variable) column(view string) string {
	if v.ByLink {
		return v.columns[view]
	}
	// The other filters have chosen these rows already, in a subquery.
	if view == "installs.state" || strings.HasSuffix(view, ".listed") {
		return ""
	}
	// These rows describe a machine, and belong to no session.
	if (view == "heartbeats" || view == "machines" || view == "readings") && v.Name != "team" && v.Name != "machine" {
		return ""
	}
	if (view == "installs" || view == "scripts") && (v.Name == "model" || v.Name == "session") || view == "scripts" && v.Name == "agent" {
		return ""
	}
	if column, ok := v.columns[view]; ok {
		return column
	}
	return v.Name
}

// IgnoredFilters has a sentence for each chosen filter that some of the queries
// don't use. It leaves out the common filters and session, which a view of
// several panels passes to them all.
func IgnoredFilters(selection Selection, queries ...*Query) []string {
	var sentences []string
	for _, variable := range Variables() {
		if len(selection.Values[variable.Name]) == 0 || slices.Contains(commonVariables("session"), variable.Name) {
			continue
		}
		var names []string
		for _, query := range queries {
			if !query.heeds(variable) {
				names = append(names, query.Name)
			}
		}
		if len(names) > 0 {
			sentences = append(sentences, "The "+variable.Name+" filter does not apply to "+strings.Join(names, ", ")+", and was ignored there.")
		}
	}
	return sentences
}
