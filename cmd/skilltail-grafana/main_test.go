package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func inMarch(refID, target string) backend.DataQuery {
	return backend.DataQuery{RefID: refID, JSON: []byte(target), TimeRange: backend.TimeRange{From: catalogtest.Day(0), To: catalogtest.Day(31)}}
}

func TestFilterValuesStayText(t *testing.T) {
	h, _ := history(t)
	check := func(repo any, want int64) {
		t.Helper()
		target := must(json.Marshal(object{"kind": "panel", "name": "use-totals", "filters": object{"repo": repo}}))
		response := h.send(t, inMarch("A", string(target)))["A"]
		if response.Error != nil {
			t.Fatalf("%q: %v", repo, response.Error)
		}
		if uses, _ := response.Frames[0].FieldByName("uses"); uses.At(0) != want {
			t.Errorf("%q selects %v uses, want %d", repo, uses.At(0), want)
		}
	}
	check("", 7)
	check([]string{}, 7)
	check("shop", 4)
	check([]string{catalogtest.Hostile, "blog"}, 3)
	check([]string{`shop\`, "') OR 1=1 --", "shop,blog", "$repo", "{var_repo:String}", "\x00\n"}, 0)
}

func TestABadTargetFailsAlone(t *testing.T) {
	h, _ := history(t)
	bad := map[string]string{
		`{"rawSql": "SELECT 1"}`:                                                      "choose panel, variable or alert",
		`{"kind": "panel", "name": "SELECT 1"}`:                                       `no panel query named "SELECT 1"`,
		`{"kind": "variable", "name": "session"}`:                                     `no variable query named "session"`,
		`{"kind": "variable", "name": "repo", "filters": {"colour": ["red"]}}`:        `no filter named "colour"`,
		`{"kind": "variable", "name": "repo", "filters": {"team": 1}}`:                "a string or a list of strings",
		`{"kind": "variable", "name": "repo", "filters": {"team": "$team"}}`:          "is a dashboard variable",
		`{"kind": "alert", "name": "shadowing-spike", "filters": {"repo": ["shop"]}}`: "takes no filters",
	}
	queries := []backend.DataQuery{inMarch("good", `{"kind": "variable", "name": "agent"}`)}
	for target := range bad {
		queries = append(queries, inMarch(target, target))
	}
	responses := h.send(t, queries...)
	for target, want := range bad {
		if got := responses[target]; got.Status != backend.StatusBadRequest || !strings.Contains(fmt.Sprint(got.Error), want) {
			t.Errorf("%s gave %d %v, want %q", target, got.Status, got.Error, want)
		}
	}
	if got := fmt.Sprint(gridOf(responses["good"].Frames[0]).Rows); got != "[[claude-code] [codex]]" {
		t.Errorf("the good target gave %s", got)
	}
}

func TestHealth(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	h := start(t, dsn)
	const secret = "wrong p@ss/word"
	check := func(status backend.HealthStatus, want string) {
		t.Helper()
		if got := h.health(t); got.Status != status || !strings.Contains(got.Message, want) || strings.Contains(got.Message, secret) {
			t.Errorf("got %v %q, want %v %q", got.Status, got.Message, status, want)
		}
	}
	check(backend.HealthStatusError, "no skilltail tables")

	db := testenv.Migrated(t, dsn)
	check(backend.HealthStatusOk, fmt.Sprintf("Schema version %d. No session has arrived", must(db.SchemaVersion(t.Context()))))
	activeAgo := func(age time.Duration) {
		update := catalogtest.History()[0]
		update.StartedAt, update.Sessions[0].EndedAt = time.Now().Add(-age-time.Hour), time.Now().Add(-age)
		catalogtest.Insert(t, db, update)
	}
	activeAgo(10 * 24 * time.Hour)
	check(backend.HealthStatusOk, "10 days ago")
	check(backend.HealthStatusOk, "Check that the collectors")
	activeAgo(3 * time.Hour)
	h.configure(dsn, object{"port": json.Number(must(url.Parse(dsn)).Port()), "secure": "false"})
	check(backend.HealthStatusOk, "3 hours ago")

	for want, changes := range map[string]object{
		"connect to ClickHouse": {"password": secret},
		"no host is set":        {"host": ""},
		"bare name or address":  {"host": "clickhouse://user:" + secret + "@127.0.0.1"},
		"native port":           {"port": "many"},
		"true or false":         {"secure": "perhaps"},
	} {
		h.configure(dsn, changes)
		check(backend.HealthStatusError, want)
		if got := h.send(t, inMarch("A", `{"kind": "variable", "name": "repo"}`))["A"]; !strings.Contains(fmt.Sprint(got.Error), want) {
			t.Errorf("a query gave %v, want %q", got.Error, want)
		}
	}
}

func TestEveryChoiceOfTheEditorRuns(t *testing.T) {
	h, _ := history(t)
	var choices map[string][]struct{ Value, Label string }
	if err := json.Unmarshal(h.get(t, "choices").Body, &choices); err != nil {
		t.Fatal(err)
	}
	if len(choices["filter"]) != len(catalog.Variables()) {
		t.Errorf("the filters are %v", choices["filter"])
	}
	for _, kind := range []string{"panel", "variable", "alert"} {
		if len(choices[kind]) == 0 {
			t.Errorf("no %s is offered", kind)
		}
		for i, choice := range choices[kind] {
			// The test of the shipped dashboards sends every panel's query by its name.
			if _, known := catalog.FindQuery(choice.Value); kind == "panel" && known && choice.Label != "" && i > 0 {
				continue
			}
			if grid, _ := h.ask(t, object{"kind": kind, "name": choice.Value}, march(nil)); len(grid.Columns) == 0 || choice.Label == "" {
				t.Errorf("%s %v has no columns or no label", kind, choice)
			}
		}
	}
	if status := h.get(t, "other").Code; status != http.StatusNotFound {
		t.Errorf("an unknown resource gave %d", status)
	}
}

func TestManifest(t *testing.T) {
	const folder = "../../dashboards/plugin"
	var manifest struct {
		ID, Executable             string
		Backend, Metrics, Alerting bool
		Info                       struct{ Logos struct{ Small, Large string } }
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "plugin.json"))), &manifest); err != nil {
		t.Fatal(err)
	}
	if manifest.ID != pluginID || manifest.Executable != "gpx_skilltail" || !manifest.Backend || !manifest.Metrics || !manifest.Alerting {
		t.Errorf("plugin.json holds %+v", manifest)
	}
	for _, logo := range []string{manifest.Info.Logos.Small, manifest.Info.Logos.Large} {
		if _, err := os.ReadFile(filepath.Join(folder, logo)); err != nil {
			t.Error(err)
		}
	}
}

func TestTheMainBinaryLeavesOutGrafana(t *testing.T) {
	for name := range strings.Lines(string(must(exec.Command("go", "list", "-deps", "../skilltail").Output()))) {
		if strings.HasPrefix(name, "github.com/grafana/grafana-") {
			t.Fatalf("cmd/skilltail imports %s", name)
		}
	}
}
