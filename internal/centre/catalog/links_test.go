package catalog_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

type record = map[string]any

var dashboardsByName = sync.OnceValue(func() map[string]catalog.Dashboard {
	byName := map[string]catalog.Dashboard{}
	for _, dashboard := range catalog.Dashboards() {
		byName[dashboard.Name] = dashboard
	}
	return byName
})

// reader goes from dashboard to dashboard as a browser would. It runs each query once for each selection.
type reader struct {
	t    *testing.T
	db   *store.Store
	seen map[string][]record
}

// place is a dashboard with its filters.
type place struct {
	dashboard string
	values    values
}

// newReader has the guarded history, in which ship also replaces deploy, and five
// machines with deploy in two repositories and as a personal copy. Its fleet has every gap.
func newReader(t *testing.T) *reader {
	history := guardedHistory()
	history[1].Verdicts[0].Rival = "ship"
	history[1].Verdicts[0].RivalDir = "~/ship"
	history[1].Uses[0].Skill = "ship"
	history[1].Uses[0].Dir = "~/ship"
	addUpkeep(history)
	dsn := testenv.ClickHouseDSN(t)
	db := testenv.Migrated(t, dsn)
	catalogtest.Insert(t, db, history...)

	machines := map[string]schema.MachineRows{}
	for i, day := range []int{3, 3, 1, 1, 9} {
		held := install("deploy", fmt.Sprint("v", day), schema.StandingOffered, day, 0)
		rows := []schema.Install{held, inRepository(held, "shop")}
		if i == 0 {
			rows = append(rows, inRepository(held, "blog"))
		}
		machines[fmt.Sprint("m", i)] = schema.MachineRows{
			Installs: rows,
			Readings: []schema.Reading{{Row: held.Row, Agent: "codex", AgentVersion: held.Version, At: held.Since}},
			Scripts: []schema.Script{{
				Row: held.Row, Skill: "deploy", Dir: held.Dir, Scope: held.Scope,
				File: "run.sh", FileVersion: held.Version, Since: held.Since, State: schema.ScriptChanged,
			}},
		}
	}
	sendMachineRows(t, db, "", machines)
	insertFleet(t, dsn, db)
	sendMachineRows(t, db, "ops", map[string]schema.MachineRows{"late": heartbeat(time.Now(), time.Hour, false), "full": heartbeat(time.Now(), 0, true)})
	return &reader{t: t, db: db, seen: map[string][]record{}}
}

// addUpkeep has s0 create three skills. Of those, a is used, b is repaired and
// then used, and c is repaired and deleted. The script of a runs, fails and is denied.
func addUpkeep(history []schema.Update) {
	write := func(session int, change schema.Change, skills ...string) {
		for _, skill := range skills {
			history[session].Writes = append(history[session].Writes, schema.Write{
				Row: schema.Row{ID: skill}, At: history[session].StartedAt, Skill: skill, Dir: "~/" + skill, Scope: schema.ScopePersonal, Change: change,
			})
		}
	}
	write(0, schema.ChangeCreated, "a", "b", "c")
	write(2, schema.ChangeEdited, "b", "c")
	write(8, schema.ChangeDeleted, "c")
	script, changed := useOn(29, "a", schema.PartScript), useOn(29, "b", schema.PartInstructions)
	script.File, script.FileVersion = "run.sh", "f2"
	changed.Changed = true
	history[7].Uses = append(history[7].Uses, script, changed)
	for _, why := range []schema.Why{schema.WhyError, schema.WhyDenied} {
		history[7].Failures = append(history[7].Failures, schema.Failure{
			Row: schema.Row{ID: string(why)}, At: script.At, Skill: "a", Dir: script.Dir, Part: script.Part, Why: why, File: "run.sh", FileVersion: "f2",
		})
	}
}

func (r *reader) rows(at place, name string) []record {
	r.t.Helper()
	key := fmt.Sprintf("%s %q", name, at.values)
	if rows, ok := r.seen[key]; ok {
		return rows
	}
	query := r.panel(at, name).Query
	result, err := query.Run(r.t.Context(), r.db, catalog.Selection{Values: at.values, Limit: -1}, catalog.Axis{})
	if err != nil {
		r.t.Fatal(err)
	}
	var rows []record
	for _, cells := range result.Rows.Rows {
		row := record{}
		for i, column := range query.Columns {
			row[column.Name] = cells[i]
		}
		rows = append(rows, row)
	}
	r.seen[key] = rows
	return rows
}

func (r *reader) panel(at place, query string) catalog.Panel {
	r.t.Helper()
	dashboard := dashboardsByName()[at.dashboard]
	i := slices.IndexFunc(dashboard.Panels, func(p catalog.Panel) bool { return p.Query.Name == query })
	if i < 0 {
		r.t.Fatalf("%s doesn't show %s", at.dashboard, query)
	}
	return dashboard.Panels[i]
}

// click follows the link on a cell of the first row whose columns have some values.
func (r *reader) click(at place, query, column string, where record) place {
	r.t.Helper()
	for _, row := range r.rows(at, query) {
		wanted := maps.Clone(row)
		maps.Copy(wanted, where)
		for _, link := range r.panel(at, query).Links {
			if link.Column == column && maps.Equal(row, wanted) {
				return follow(at, link, row)
			}
		}
	}
	r.t.Fatalf("%s at %v has no link on %s where %v", query, at, column, where)
	return place{}
}

// want holds some columns of a query's rows to a text.
func (r *reader) want(at place, query, columns, want string) {
	r.t.Helper()
	var lines []string
	for _, row := range r.rows(at, query) {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, fmt.Sprint(row[column]))
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	if got := strings.Join(lines, "; "); got != want {
		r.t.Errorf("%s at %v:\n got %s\nwant %s", query, at, got, want)
	}
}

func follow(from place, link catalog.Link, row record) place {
	to := place{dashboard: cmp.Or(link.Dashboard, from.dashboard), values: values{}}
	maps.Copy(to.values, from.values)
	for variable, value := range link.Fixed {
		to.values[variable] = strings.Fields(value)
	}
	for variable, column := range link.Set {
		if cell := row[column].(string); cell != "" || !slices.Contains(link.Optional, variable) {
			to.values[variable] = []string{cell}
		}
	}
	dashboard := dashboardsByName()[to.dashboard]
	maps.DeleteFunc(to.values, func(name string, chosen []string) bool {
		return len(chosen) == 0 || !slices.Contains(dashboard.Variables, name)
	})
	return to
}

// countedBy names the count that a link stands for, if it leads to a list.
func countedBy(panel catalog.Panel, link catalog.Link) string {
	column := link.Column
	if panel.Kind == catalog.Stat && strings.HasSuffix(link.Dashboard, "-list") {
		column = panel.Values[0]
		if panel.Of != nil {
			column = cmp.Or(panel.Of.Part, column)
		}
	}
	if slices.ContainsFunc(panel.Query.Columns, func(c catalog.Column) bool { return c.Name == column && c.Type == catalog.Integer }) {
		return column
	}
	return ""
}

// listFor names the table that lists what a column counted.
func listFor(dashboard, column string) string {
	switch {
	case dashboard == "copy-list":
		return "installed-copies"
	case dashboard == "session":
		return "latest-sessions"
	case column == "machines" && dashboard != "machine-list" && dashboard != "reading-list":
		return dashboard + "-machines"
	}
	return dashboard + "-rows"
}

func TestEveryCountEqualsTheListThatItLeadsTo(t *testing.T) {
	r := newReader(t)
	places := []place{
		{"skill", values{"skill": {"deploy"}, "scope": {"personal"}}},
		{"skill", values{"skill": {"deploy"}, "scope": {"project"}, "owner": {"shop"}}},
		{"coverage", values{"team": {"ops"}}},
		{"machine", values{"machine": {"m1"}}},
		{"repository", values{"repo": {catalogtest.Hostile}}},
	}
	for _, dashboard := range catalog.Dashboards() {
		places = append(places, place{dashboard: dashboard.Name})
	}
	reached := map[string]bool{}
	for _, from := range places {
		for _, panel := range dashboardsByName()[from.dashboard].Panels {
			for _, link := range panel.Links {
				column := countedBy(panel, link)
				if column == "" {
					continue
				}
				for _, row := range r.rows(from, panel.Query.Name) {
					// The page puts no link on a zero.
					if row[column] == int64(0) {
						continue
					}
					to := follow(from, link, row)
					table := listFor(to.dashboard, column)
					if strings.HasSuffix(to.dashboard, "-list") {
						table = cmp.Or(link.Panel, table)
					}
					listed := len(r.rows(to, table))
					if row[column] != int64(listed) {
						t.Errorf("%s at %v: %s is %v in %v, and leads to %d rows at %v", panel.Query.Name, from, column, row[column], row, listed, to)
					}
					reached[to.dashboard] = true
					reached[table] = true
				}
			}
		}
	}
	lists := []string{"decision-list-sessions", "side-list-checks", "copy-list-machines"}
	for _, dashboard := range catalog.Dashboards() {
		if strings.HasSuffix(dashboard.Name, "-list") {
			lists = append(lists, dashboard.Name)
		}
	}
	for _, list := range lists {
		if !reached[list] {
			t.Errorf("no count led to a row of %s", list)
		}
	}
}

func TestLinksKeepTheirCopy(t *testing.T) {
	r := newReader(t)

	// A rival's page says what it replaces, and leads back to the intended copy.
	rival := r.click(place{dashboard: "substitution"}, "substitution-pairs", "rival", record{"rival": "ship"})
	r.want(rival, "substitution-pairs", "skill intended_scope rival substituted", "deploy project ship 1")
	intended := r.click(rival, "substitution-pairs", "skill", nil)
	r.want(intended, "substitution-pairs", "rival substituted", "deploy 2; ship 1")

	// A project copy's page counts neither the personal copy, nor another repository's.
	library := place{dashboard: "library"}
	project := r.click(library, "installed-skills", "skill", record{"home": "shop"})
	r.want(project, "use-totals", "uses", "0")
	r.want(project, "installed-copies", "home version state", "shop v1 stale; shop v1 stale; shop v9 differs; shop v3 ; shop v3 ")
	personal := r.click(project, "substitution-pairs", "rival", record{"rival": "deploy"})
	r.want(personal, "use-totals", "uses", "3")
	r.want(personal, "installed-skills", "scope copies", "personal 5")

	// A broken constraint leads to a session that shows it, and on to its machine and repository.
	broken := r.click(place{dashboard: "fidelity"}, "constraints-by-outcome", "broken", record{"constraint": "no-git", "outcome": "substituted"})
	session := r.click(broken, "check-list-rows", "session", nil)
	r.want(session, "session-checks", "session constraint result", "s0 no-git broken; s0 note met")
	r.want(session, "latest-requests", "skill outcome", "deploy substituted")
	r.want(r.click(broken, "check-list-rows", "machine", nil), "latest-sessions", "session", "s4; s2; s3; s0")
	r.want(r.click(broken, "check-list-rows", "repo", nil), "session-machines", "machine sessions", "m1 4; m2 1")
}

// A variable that links set must narrow its lists, and break no query that `report` may give it to.
func TestLinkVariablesNarrowTheirLists(t *testing.T) {
	r := newReader(t)
	all := values{}
	for _, dashboard := range catalog.Dashboards() {
		for _, name := range dashboard.Variables {
			variable, _ := catalog.FindVariable(name)
			if !variable.ByLink || !strings.HasSuffix(dashboard.Name, "-list") {
				continue
			}
			all[name] = []string{catalogtest.Hostile + "absent"}
			if rows := r.rows(place{dashboard.Name, values{name: all[name]}}, listFor(dashboard.Name, "")); len(rows) > 0 {
				t.Errorf("%s ignores %s", dashboard.Name, name)
			}
		}
	}
	run(t, r.db, catalog.Selection{Values: all})
}
