package catalog_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
)

// A panel says "all clear" with its own empty text, or with a zero.
func TestNothingLookedAtIsNeverAllClear(t *testing.T) {
	db := catalogtest.Store(t)
	for name, selection := range map[string]catalog.Selection{
		"an empty period":  {From: catalogtest.Day(10), To: catalogtest.Day(20)},
		"an unknown skill": {Values: values{"skill": {"de_ploy"}}},
	} {
		results := run(t, db, selection).Results
		for _, dashboard := range catalog.Dashboards() {
			for _, panel := range dashboard.Panels {
				result := results[panel.Query.Name]
				where := name + ": " + dashboard.Name + ": " + panel.Title
				for _, row := range result.Rows.Rows {
					for i, column := range panel.Query.Columns {
						if column.Unit == catalog.Ratio && row[i] == 0.0 {
							t.Errorf("%s has a %s of zero", where, column.Name)
						}
					}
				}
				if result.NoData == "" && len(result.Rows.Rows) == 0 && !saysNothingArrived(panel.Empty) {
					t.Errorf("%s says %q", where, panel.Empty)
				}
			}
		}
		for _, query := range []string{"shadowing-totals", "shadowing-rate", "use-totals", "guard-totals", "shadowing-over-time"} {
			if results[query].NoData == "" {
				t.Errorf("%s: %s shows its zeros", name, query)
			}
		}
	}
}

// saysNothingArrived knows the empty texts that are true whatever the cause.
func saysNothingArrived(text string) bool {
	return strings.HasPrefix(text, "No transcript changed") || strings.HasPrefix(text, "No script appeared")
}

func TestWhyThereIsNoData(t *testing.T) {
	db := catalogtest.Store(t)
	const noSkill, noSession = "No such skill here.", "No session was looked at, so nothing is known."
	for _, c := range []struct {
		values                values
		query, noData, notice string
	}{
		{values{"skill": {"de_ploy"}}, "shadowing-rate", noSkill, `No such skill here: "de_ploy".`},
		{values{"skill": {"deploy"}, "repo": {"blog"}}, "shadowing-rate", noSkill, `No such skill here: "deploy".`},
		{values{"skill": {"deploy", "\x1b[2J"}}, "shadowing-rate", "", `No such skill here: "\x1b[2J".`},
		{values{"repo": {"shpo"}}, "use-totals", "No such repository here.", `No such repository here: "shpo".`},
		{values{"team": {"nobody"}}, "uncovered-machines", "No such team here.", `No such team here: "nobody".`},
		{values{"repo": {"blog"}, "agent": {"codex"}}, "hidden-skills", noSession, ""},
		{values{"skill": {"journal"}}, "hidden-skills", "", ""}, // a true zero
		{values{"skill": {"journal"}}, "shadowing-rate", "", ""},
		{values{"skill": {"journal"}}, "worst-contests", "No contest was judged here.", ""},
		{values{"session": {"s2"}}, "unmet-requests", "No request for a skill was seen here.", ""},
		{nil, "uncovered-machines", "No machine has been enrolled or heard.", ""},
	} {
		answer := run(t, db, catalog.Selection{Values: c.values}, c.query)
		got := answer.Results[c.query].NoData
		if !strings.HasPrefix(got, c.noData) || (got == "") != (c.noData == "") || answer.Notice != c.notice {
			t.Errorf("%s under %q: got %q and the notice %q", c.query, c.values, got, answer.Notice)
		}
	}
}
