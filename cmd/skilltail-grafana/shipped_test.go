package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"
	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

type object = map[string]any

// shipped returns the objects, at any depth of the plugin flavour's files, that have a key.
func shipped(t *testing.T, pattern, key string) []object {
	t.Helper()
	var found []object
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, item := range node {
				walk(item)
			}
		case object:
			if _, ok := node[key]; ok {
				found = append(found, node)
			}
			walk(slices.Collect(maps.Values(node)))
		}
	}
	for _, file := range must(filepath.Glob("../../dashboards/grafana/plugin/" + pattern)) {
		var root any
		if err := yaml.Unmarshal(must(os.ReadFile(file)), &root); err != nil {
			t.Fatal(file, err)
		}
		walk(root)
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %s has the key %s", pattern, key)
	}
	return found
}

// targets returns the distinct targets for our data source in some shipped files.
func targets(t *testing.T, pattern string) []object {
	t.Helper()
	distinct := map[string]object{}
	for _, node := range shipped(t, pattern, "refId") {
		if source, _ := node["datasource"].(object); source["type"] == pluginID {
			distinct[fmt.Sprint(node)] = node
		}
	}
	return slices.Collect(maps.Values(distinct))
}

// takenIn returns the part of chosen that a target's filters take in.
func takenIn(target object, chosen catalog.Selection) catalog.Selection {
	applied := catalog.Selection{From: chosen.From, To: chosen.To, Values: map[string][]string{}}
	filters, _ := target["filters"].(object)
	for name, reference := range filters {
		if values := chosen.Values[strings.Trim(reference.(string), "${}")]; values != nil {
			applied.Values[name] = values
		}
	}
	return applied
}

// ask sends a target with its variables replaced, as the front end does. It
// returns the answer, and the selection that it was asked under.
func (h *host) ask(t *testing.T, target object, chosen catalog.Selection) (*output.Grid, catalog.Selection) {
	t.Helper()
	applied := takenIn(target, chosen)
	target = maps.Clone(target)
	target["filters"] = applied.Values
	query := backend.DataQuery{RefID: "A", JSON: must(json.Marshal(target)), TimeRange: backend.TimeRange{From: chosen.From, To: chosen.To}}
	response := h.send(t, query)["A"]
	if response.Error != nil || len(response.Frames) != 1 {
		t.Fatalf("%s gave %d frames: %v", query.JSON, len(response.Frames), response.Error)
	}
	return gridOf(response.Frames[0]), applied
}

func gridOf(frame *data.Frame) *output.Grid {
	grid := &output.Grid{}
	for _, field := range frame.Fields {
		grid.Columns = append(grid.Columns, field.Name)
	}
	for r := range frame.Rows() {
		row := make([]any, len(frame.Fields))
		for i, field := range frame.Fields {
			if cell, ok := field.ConcreteAt(r); ok {
				row[i] = cell
			}
			if at, ok := row[i].(time.Time); ok {
				row[i] = at.UTC()
			}
		}
		grid.Add(row...)
	}
	return grid
}

func requireSame(t *testing.T, name string, got, want *output.Grid) {
	t.Helper()
	if !slices.Equal(got.Columns, want.Columns) || len(got.Rows)+len(want.Rows) > 0 && !reflect.DeepEqual(got.Rows, want.Rows) {
		t.Errorf("%s:\n got %v\nwant %v", name, got, want)
	}
}

func history(t *testing.T) (*host, *store.Store) {
	t.Helper()
	dsn := testenv.ClickHouseDSN(t)
	db := testenv.Migrated(t, dsn)
	catalogtest.Insert(t, db, catalogtest.History()...)
	return start(t, dsn), db
}

func march(values map[string][]string) catalog.Selection {
	return catalog.Selection{From: catalogtest.Day(0), To: catalogtest.Day(31), Values: values}
}

func TestShippedDashboardsAgreeWithTheCatalogue(t *testing.T) {
	h, db := history(t)
	hostile := []string{catalogtest.Hostile}
	all := targets(t, "dashboards/*.json")
	for name, chosen := range map[string]catalog.Selection{
		"all":     march(nil),
		"several": march(map[string][]string{"repo": {"shop", "blog"}, "skill": {"deploy"}, "session": {"s0"}}),
		"hostile": march(map[string][]string{"repo": hostile, "skill": hostile, "team": hostile}),
		"no data": {From: catalogtest.Day(10), To: catalogtest.Day(11)},
	} {
		t.Run(name, func(t *testing.T) {
			unasked := map[string]bool{}
			for _, query := range catalog.Queries(catalog.Dashboards()...) {
				unasked[query.Name] = true
			}
			axis := must(catalog.Run(t.Context(), db, chosen)).Axis
			// Dashboards that share a query often send the same request.
			sent := map[string]bool{}
			for _, target := range all {
				request := fmt.Sprint(target["kind"], target["name"], target["limit"], target["allTime"], target["orNoRow"], takenIn(target, chosen).Values)
				if sent[request] {
					continue
				}
				sent[request] = true
				got, applied := h.ask(t, target, chosen)
				query, _ := catalog.FindQuery(target["name"].(string))
				if target["kind"] == "variable" {
					variable, _ := catalog.FindVariable(target["name"].(string))
					query, applied.From, applied.To = variable.Options, time.Time{}, time.Time{}
				}
				if target["orNoRow"] == true {
					query = query.OrNoRow()
					if name == "no data" && len(got.Rows) > 0 {
						t.Errorf("the tiles of %s show %v", query.Name, got.Rows)
					}
				}
				applied.Limit, _ = target["limit"].(int)
				requireSame(t, query.Name, got, must(query.Run(t.Context(), db, applied, axis)).Rows)
				delete(unasked, query.Name)
			}
			if len(unasked) > 0 {
				t.Errorf("no shipped panel asks for %v; run `make dashboards`", slices.Sorted(maps.Keys(unasked)))
			}
		})
	}
}

func TestShippedAlertRules(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	h, db := start(t, dsn), testenv.Migrated(t, dsn)
	rules := targets(t, "provisioning/alerting/*.yaml")
	if len(rules) != len(catalog.Alerts()) {
		t.Errorf("%d rules are shipped for %d alerts", len(rules), len(catalog.Alerts()))
	}
	evaluate := func(now time.Time) map[string]string {
		firing := map[string]string{}
		for _, rule := range rules {
			alert, _ := catalog.FindAlert(rule["name"].(string))
			got, _ := h.ask(t, rule, catalog.Selection{From: now.Add(-alert.Lookback), To: now})
			requireSame(t, alert.Name, got, must(alert.Run(t.Context(), db, now)).Rows)
			if len(got.Rows) > 0 {
				firing[alert.Name] = fmt.Sprint(got.Rows)
			}
		}
		return firing
	}
	if firing := evaluate(catalogtest.Day(9)); len(firing) > 0 {
		t.Errorf("with no data: %v", firing)
	}

	// Eight machines run the project's copy for three days, and then a personal one hides it.
	var batches []store.Batch
	for machine := range 8 {
		var updates []schema.Update
		for day := 6; day <= 9; day++ {
			update := catalogtest.History()[0]
			update.Session, update.StartedAt = fmt.Sprint(machine, "-", day), catalogtest.Day(day)
			update.Shadows = update.Shadows[:1]
			if day < 9 {
				update.Shadows, update.Verdicts[0].Outcome = nil, schema.OutcomeIntended
			}
			updates = append(updates, update)
		}
		batches = append(batches, store.Batch{Collector: fmt.Sprint("laptop-", machine), Envelope: testenv.Envelope(updates...)})
	}
	if err := db.Insert(t.Context(), batches); err != nil {
		t.Fatal(err)
	}
	if firing := evaluate(catalogtest.Day(8).Add(time.Hour)); len(firing) > 0 {
		t.Errorf("before the rollout: %v", firing)
	}
	firing := evaluate(catalogtest.Day(9).Add(time.Hour))
	for name, want := range map[string]string{
		"shadowing-spike":    "[[deploy ~/deploy p/deploy 8]]",
		"substitution-spike": "[[deploy ~/deploy p/deploy 8]]",
		"new-silent-shadow":  "[[shop deploy ~/deploy p/deploy 8]]",
	} {
		if firing[name] != want {
			t.Errorf("%s gave %q, want %s", name, firing[name], want)
		}
	}
}

func TestShippedOverviewGivesThePlantedRates(t *testing.T) {
	h := start(t, pipetest.Paper(t))
	month := catalog.Selection{From: time.Now().AddDate(0, 0, -30), To: time.Now()}
	got := map[string]string{}
	want := map[string]string{"Declared substitution rate": "12.1% of 1000", "Declared neither-used rate": "38.0% of 1000"}
	for _, panel := range shipped(t, "dashboards/overview.json", "targets") {
		if title := panel["title"].(string); want[title] != "" {
			grid, _ := h.ask(t, panel["targets"].([]any)[0].(object), month)
			cell := func(column string) any { return grid.Rows[0][slices.Index(grid.Columns, column)] }
			got[title] = fmt.Sprintf("%.1f%% of %d", 100*cell("rate").(float64), cell("eligible"))
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
