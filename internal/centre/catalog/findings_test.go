package catalog_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestEveryRateShowsItsDenominator(t *testing.T) {
	for _, dashboard := range catalog.Dashboards() {
		for _, panel := range dashboard.Panels {
			isRate := func(c catalog.Column) bool { return c.Unit == catalog.Ratio && slices.Contains(panel.Values, c.Name) }
			if panel.Kind == catalog.Stat && panel.Of == nil && slices.ContainsFunc(panel.Query.Columns, isRate) {
				t.Errorf("%s: %s has no denominator", dashboard.Name, panel.Title)
			}
		}
	}
}

func TestRivalsAndUnknownOffers(t *testing.T) {
	db, history := testenv.ClickHouse(t), catalogtest.History()
	for i, dir := range []string{"~/a/ship", "~/b/ship"} {
		verdict := &history[i].Verdicts[0]
		verdict.Rival, verdict.RivalDir, verdict.Asked = "ship", dir, true
	}
	history[5].Verdicts[0].Offered = schema.OfferUnknown
	history[6].Verdicts[0].Offered = schema.OfferUnknown
	catalogtest.Insert(t, db, history...)
	only := func(variable, value string) catalog.Selection {
		return catalog.Selection{Values: values{variable: {value}}}
	}

	// Two copies of a rival make one pair, which either member finds.
	const pair = "deploy project p/deploy ship personal  2 0 0 2 Mar1 2 4 0.5"
	wantRows(t, db, only("skill", "ship"), map[string]string{
		"substitution-pairs":   pair,
		"latest-substitutions": "s0 deploy shop ship ~/a/ship m1 Mar1; s1 deploy shop ship ~/b/ship m2 Mar1",
	})
	wantRows(t, db, only("skill", "deploy"), map[string]string{
		"substitution-pairs": pair + "; deploy project p/deploy deploy personal ~/deploy 1 1 1 1 Mar2 0 4 0",
	})

	// An unknown offer is in neither the part nor the whole.
	for selection, want := range map[*catalog.Selection]string{{}: "[1 2 1]", new(only("repo", "blog")): "[0 2 <nil>]"} {
		row := run(t, db, *selection, "neither-totals").Results["neither-totals"].Rows.Rows[0]
		if got := fmt.Sprint(row[8:11]); got != want {
			t.Errorf("%+v: known, unknown and share are %s, want %s", *selection, got, want)
		}
	}
}

func TestSilentMachinesComeFirstWhateverTheRange(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	db, now := testenv.Migrated(t, dsn), time.Now()
	swamped := heartbeat(now, 0, false)
	swamped.Heartbeats[0].PendingFiles = 5000
	sendMachineRows(t, db, "", map[string]schema.MachineRows{"fine": heartbeat(now, 0, false), "swamped": swamped})
	execute(t, dsn, "INSERT INTO raw_heartbeats (collector, received_at) SELECT 'vanished', now() - INTERVAL 4 DAY")

	pastDay := catalog.Selection{From: catalogtest.Day(1), To: catalogtest.Day(2)}
	wantRows(t, db, pastDay, map[string]string{"reporting": "3 2", "collector-totals": "3 2 0 1 1"})
	results := run(t, db, pastDay, "collector-states", "top-actions").Results
	var states []any
	for _, row := range results["collector-states"].Rows.Rows {
		states = append(states, row[3])
	}
	if got := fmt.Sprint(states); got != "[silent behind ok]" {
		t.Errorf("the states are %s", got)
	}
	if rows := results["top-actions"].Rows.Rows; len(rows) != 1 || rows[0][5] != "skilltail status" {
		t.Errorf("the actions are %q", rows)
	}
}
