package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestFormats(t *testing.T) {
	db := catalogtest.Store(t)
	show := func(format output.Format, names ...string) string {
		t.Helper()
		report, err := New(names)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := report.Print(t.Context(), db, catalog.Selection{}, format, &out, io.Discard); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}

	table := strings.Join(strings.Fields(show(output.Table)), " ")
	for _, want := range []string{"Sessions: 10 Machines: 3", "4 1 1 10 1 6 16.7%", catalogtest.Hostile + " 0 1 0 0 –", "Substituted 2 █▄···"} {
		if !strings.Contains(table, want) {
			t.Errorf("the tables lack %q:\n%s", want, table)
		}
	}

	var uses []struct{ Skill string }
	if err := json.Unmarshal([]byte(show(output.JSON, "latest-uses")), &uses); err != nil || len(uses) != 7 || uses[0].Skill != catalogtest.Hostile {
		t.Errorf("one query as JSON: %v, %v", uses, err)
	}
	var dashboard map[string][]struct{ Neither int }
	if err := json.Unmarshal([]byte(show(output.JSON, "neither-used")), &dashboard); err != nil || dashboard["neither-totals"][0].Neither != 3 {
		t.Errorf("a dashboard as JSON: %v, %v", dashboard, err)
	}

	records, err := csv.NewReader(strings.NewReader(show(output.CSV, "shadowing-by-repo", "substitution-by-repo"))).ReadAll()
	want := [][]string{
		{"query", "repo", "sessions", "substituted", "both"},
		{"shadowing-by-repo", "shop", "2", "", ""},
		{"substitution-by-repo", "shop", "", "3", "1"},
		{"substitution-by-repo", "'" + catalogtest.Hostile, "", "1", "0"},
	}
	if err != nil || !slices.EqualFunc(records, want, slices.Equal) {
		t.Errorf("two queries as CSV: %q, %v", records, err)
	}
}

func TestUnknownNameListsTheChoices(t *testing.T) {
	if _, err := New([]string{"shadows"}); err == nil || !strings.Contains(err.Error(), "silent-shadowing") {
		t.Errorf("got %v", err)
	}
}

func TestOverviewWithNoPolicy(t *testing.T) {
	db, history := testenv.ClickHouse(t), catalogtest.History()
	for i := range history {
		history[i].Verdicts = nil
		history[i].Checks = nil
	}
	catalogtest.Insert(t, db, history...)
	report, err := New([]string{"overview"})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := report.Print(t.Context(), db, catalog.Selection{}, output.Table, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	table := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"3 10 30.0% 4 11 36.4%", "0 0 0 0 0 0 – No contest is declared here"} {
		if !strings.Contains(table, want) {
			t.Errorf("the overview lacks %q:\n%s", want, &out)
		}
	}
}
