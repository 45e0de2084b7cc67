package grafana

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// viewer stands in for Grafana and the official data source: it expands the
// only macros and the only variable format that the files may use.
type viewer struct {
	db       *store.Store
	from, to time.Time
	step     int64
	// values holds each variable's choice, as Grafana would.
	values map[string][]string
}

func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func (v viewer) run(t *testing.T, sql string) *output.Grid {
	t.Helper()
	macros := map[string]string{
		"__fromTime": fmt.Sprintf("toDateTime(%d)", v.from.Unix()), "__fromTime_ms": fmt.Sprintf("fromUnixTimestamp64Milli(%d)", v.from.UnixMilli()),
		"__toTime": fmt.Sprintf("toDateTime(%d)", v.to.Unix()), "__toTime_ms": fmt.Sprintf("fromUnixTimestamp64Milli(%d)", v.to.UnixMilli()),
		"__interval_s": fmt.Sprint(v.step),
	}
	sql = reference.ReplaceAllStringFunc(sql, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		if expansion, ok := macros[parts[1]]; ok {
			return expansion
		}
		values, ok := v.values[parts[2]]
		if !ok || parts[3] != "percentencode" {
			t.Fatalf("%s is no allowed macro, nor a percent-encoded variable", found)
		}
		if len(values) == 1 {
			return percentEncode(values[0])
		}
		return percentEncode("{" + strings.Join(values, ",") + "}")
	})
	grid, err := v.db.Query(t.Context(), sql, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, sql)
	}
	return grid
}

func key(name string) string { return fmt.Sprintf("x%X", name) }

// choose sets a dashboard's variables to some names, and the rest to All. It
// returns the names that the dashboard has a variable for.
func (v *viewer) choose(board shippedDashboard, names map[string][]string) map[string][]string {
	v.values = map[string][]string{}
	chosen := map[string][]string{}
	for _, variable := range board.Templating.List {
		values := []string{variable.AllValue}
		if picked, ok := names[variable.Name]; ok {
			chosen[variable.Name], values = picked, slices.Clone(picked)
			if variable.Type == "query" {
				for i, name := range picked {
					values[i] = key(name)
				}
			}
		}
		v.values[variable.Name] = values
	}
	return chosen
}

// cells gives the first columns of each row as text, since integer types differ.
func cells(grid *output.Grid, columns int) [][]string {
	rows := [][]string{grid.Columns[:columns]}
	for _, row := range grid.Rows {
		var texts []string
		for _, cell := range row[:columns] {
			if at, ok := cell.(time.Time); ok {
				cell = at.UTC()
			}
			texts = append(texts, fmt.Sprint(cell))
		}
		rows = append(rows, texts)
	}
	return rows
}

func sameRows(t *testing.T, what string, got, want *output.Grid) {
	t.Helper()
	if got, want := cells(got, len(want.Columns)), cells(want, len(want.Columns)); !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func TestOfficialPanelsEqualTheCatalogue(t *testing.T) {
	db := catalogtest.Store(t)
	hostile := []string{catalogtest.Hostile}
	for name, c := range map[string]struct {
		lastDay int
		names   map[string][]string
	}{
		"all":            {31, nil},
		"several values": {31, map[string][]string{"repo": {"shop", catalogtest.Hostile}, "skill": {"deploy", "shop,blog"}, "team": {""}, "agent": {}}},
		"hostile":        {31, map[string][]string{"repo": hostile, "skill": hostile, "team": hostile, "session": {"s9"}}},
		"hostile typed":  {4, map[string][]string{"session": {catalogtest.Hostile + `$__fromTime' OR 1 --\`}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := viewer{db: db, from: catalogtest.Day(1), to: catalogtest.Day(c.lastDay)}
			axis := must(catalog.Run(t.Context(), db, catalog.Selection{From: v.from, To: v.to})).Axis
			v.step = axis.StepSeconds
			// Dashboards share queries, and often the filters too.
			answers, wants := map[string]*output.Grid{}, map[string]*output.Grid{}
			for _, declared := range catalog.Dashboards() {
				board := readDashboard(t, flavours()[0], declared.Name)
				selection := catalog.Selection{From: v.from, To: v.to, Values: v.choose(board, c.names)}
				for i, panel := range board.Panels {
					sql := panel.Targets[0].RawSQL
					if answers[sql] == nil {
						answers[sql] = v.run(t, sql)
					}
					query := declared.Panels[i].Query
					if isCountTile(declared.Panels[i]) {
						query = query.OrNoRow()
					}
					selection.Limit = rowLimit(declared.Panels[i])
					asked := fmt.Sprintf("%s %d %q", query.SQL, selection.Limit, selection.Values)
					if wants[asked] == nil {
						wants[asked] = must(query.Run(t.Context(), db, selection, axis)).Rows
					}
					sameRows(t, declared.Name+": "+panel.Title, answers[sql], wants[asked])
					checkFields(t, panel, answers[sql])
				}
			}
		})
	}
}

func TestOfficialTilesTellNoDataFromZero(t *testing.T) {
	db := catalogtest.Store(t)
	for _, c := range []struct {
		dashboard, tile, skill string
		firstDay, rows         int
	}{
		{"guard", "Denials", "deploy", 1, 1}, // a true zero
		{"guard", "Denials", "de_ploy", 1, 0},
		{"guard", "Denials", "deploy", 31, 0},
		{"library", "Stale copies", "deploy", 1, 0},
		{"coverage", "Unguarded", "", 1, 0},
	} {
		v := viewer{db: db, from: catalogtest.Day(c.firstDay), to: catalogtest.Day(40)}
		board := readDashboard(t, flavours()[0], c.dashboard)
		v.choose(board, map[string][]string{"skill": {c.skill}})
		tile := board.Panels[slices.IndexFunc(board.Panels, func(p shippedPanel) bool { return p.Title == c.tile })]
		if got := v.run(t, tile.Targets[0].RawSQL).Rows; len(got) != c.rows {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

// checkFields requires every field that a panel styles or links with, and that
// a key stands for the name beside it.
func checkFields(t *testing.T, panel shippedPanel, frame *output.Grid) {
	t.Helper()
	var fields []string
	for _, override := range panel.FieldConfig.Overrides {
		fields = append(fields, override.Matcher.Options)
	}
	for _, link := range panel.dataLinks() {
		for _, found := range reference.FindAllStringSubmatch(link.URL, -1) {
			if field, ok := strings.CutPrefix(found[2], "__data.fields."); ok {
				fields = append(fields, field)
			}
		}
	}
	for _, field := range fields {
		at := slices.Index(frame.Columns, field)
		if at < 0 {
			t.Fatalf("%s: no field %s among %q", panel.Title, field, frame.Columns)
		}
		column, isKey := strings.CutSuffix(field, "_key")
		for _, row := range frame.Rows {
			if isKey && row[at] != key(row[slices.Index(frame.Columns, column)].(string)) {
				t.Errorf("%s: %s is wrong in %q", panel.Title, field, row)
			}
		}
	}
}

func TestOfficialVariablesOfferEachNameByItsKey(t *testing.T) {
	// No session lies in this range.
	v := viewer{db: catalogtest.Store(t), from: catalogtest.Day(10), to: catalogtest.Day(11)}
	seen := map[any]bool{}
	for _, declared := range catalog.Dashboards() {
		for _, variable := range readDashboard(t, flavours()[0], declared.Name).Templating.List {
			if variable.Type != "query" || seen[variable.Query] {
				continue
			}
			seen[variable.Query] = true
			source, _ := catalog.FindVariable(variable.Name)
			want := &output.Grid{Columns: []string{"key", "text"}}
			for _, row := range must(source.Options.Run(t.Context(), v.db, catalog.Selection{}, catalog.Axis{})).Rows.Rows {
				if row[0] == "" {
					want.Add("x", "(none)")
				} else {
					want.Add(key(row[0].(string)), row[0])
				}
			}
			sameRows(t, variable.Name, v.run(t, variable.Query.(string)), want)
		}
	}
	if len(seen) < 5 {
		t.Errorf("only %d variables have a query", len(seen))
	}
}

func TestOfficialOverviewShowsThePublishedRates(t *testing.T) {
	db := testenv.Migrated(t, pipetest.Paper(t))
	v := viewer{db: db, from: time.Now().AddDate(0, 0, -30), to: time.Now(), step: 86400}
	board := readDashboard(t, flavours()[0], "overview")
	v.choose(board, nil)
	var stats []string
	for _, panel := range board.Panels {
		if panel.Type != "stat" {
			continue
		}
		frame := v.run(t, panel.Targets[0].RawSQL)
		var figures []string
		for _, override := range panel.FieldConfig.Overrides {
			figure := frame.Rows[0][slices.Index(frame.Columns, override.Matcher.Options)]
			if rate, ok := figure.(float64); ok {
				figure = fmt.Sprintf("%.1f%%", 100*rate)
			}
			figures = append(figures, fmt.Sprint(figure))
		}
		stats = append(stats, strings.Join(figures, " "))
	}
	for _, want := range []string{"12.1% 121 1000", "38.0% 380 1000"} {
		if !slices.Contains(stats, want) {
			t.Errorf("no stat shows %q among %q", want, stats)
		}
	}
}
