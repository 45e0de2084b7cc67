package catalog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func sendMachineRows(t *testing.T, db *store.Store, team string, byCollector map[string]schema.MachineRows) {
	t.Helper()
	var batches []store.Batch
	for collector, rows := range byCollector {
		envelope := testenv.Envelope()
		envelope.Machines = []schema.MachineUpdate{{Machine: "m", Team: team, Revision: 1, MachineRows: rows}}
		batches = append(batches, store.Batch{Collector: collector, Envelope: envelope})
	}
	if err := db.Insert(t.Context(), batches); err != nil {
		t.Fatal(err)
	}
}

func heartbeat(at time.Time, waited time.Duration, paused bool) schema.MachineRows {
	return schema.MachineRows{Heartbeats: []schema.Heartbeat{{Row: schema.Row{ID: "h"}, At: at, OldestQueuedAt: at.Add(-waited), Version: "1", OS: "linux", Paused: paused}}}
}

func wantFiring(t *testing.T, db *store.Store, name string, now time.Time, want string) {
	t.Helper()
	alert, _ := catalog.FindAlert(name)
	result, err := alert.Run(t.Context(), db, now)
	if err != nil {
		t.Fatal(err)
	}
	if got := brief(result); got != want {
		t.Errorf("%s fires %q, want %q", name, got, want)
	}
}

func TestHealthOfCollectors(t *testing.T) {
	db, now := testenv.ClickHouse(t), time.Now()
	wantFiring(t, db, "pipeline-stalled", now, "")
	sendMachineRows(t, db, "web", map[string]schema.MachineRows{"a": heartbeat(now, 0, false), "b": heartbeat(now.Add(48*time.Hour), 0, false)})
	wantFiring(t, db, "pipeline-stalled", now.Add(time.Hour), "") // two laptops went to sleep
	sendMachineRows(t, db, "ops", map[string]schema.MachineRows{"c": heartbeat(now, time.Hour, false), "d": heartbeat(now, 0, true)})
	wantFiring(t, db, "pipeline-stalled", now.Add(time.Minute), "reading is paused 1")
	wantFiring(t, db, "pipeline-stalled", now.Add(time.Hour), "all collectors fell silent at once 4")

	results := run(t, db, catalog.Selection{}, "collector-totals", "collector-states", "collector-releases", "reporting").Results
	for name, want := range map[string]string{"collector-totals": "4 4 1 1 0", "collector-releases": "1 linux 4", "reporting": "4 4"} {
		if got := brief(results[name]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	var states []string
	for _, row := range results["collector-states"].Rows.Rows {
		states = append(states, fmt.Sprint(row[0], " ", row[3]))
	}
	if got := strings.Join(states, "; "); got != "d paused; b clock ahead; c behind; a ok" {
		t.Errorf("the states are %s", got)
	}
	if got := brief(run(t, db, catalog.Selection{Values: values{"team": {"web"}}}, "collector-totals").Results["collector-totals"]); got != "2 2 0 0 0" {
		t.Errorf("one team's totals are %s", got)
	}
}

func TestHealthOfParsers(t *testing.T) {
	db, at := testenv.ClickHouse(t), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	var rows schema.MachineRows
	add := func(version string, files int, unreadable, unattributed uint64) {
		for range files {
			rows.Readings = append(rows.Readings, schema.Reading{
				Row: schema.Row{ID: fmt.Sprint(len(rows.Readings))}, Agent: "codex", AgentVersion: version, At: at,
				Records: 1000, Unreadable: unreadable, Unattributed: unattributed,
			})
		}
	}
	add("usual", 40, 0, 0)
	add("usual", 3, 1, 0)
	add("usual", 5, 0, 1)
	add("damaged", 1, 1000, 0)
	add("changed", 10, 0, 0)
	add("changed", 4, 1, 0)
	add("", 3, 0, 1)
	sendMachineRows(t, db, "", map[string]schema.MachineRows{"a": rows})
	wantFiring(t, db, "parser-outdated", at.Add(time.Hour), "codex changed 4; codex (version unknown) 3")
	wantFiring(t, db, "parser-outdated", at.Add(25*time.Hour), "")
	want := "codex usual 1 48 3 5 Mar1; codex changed 1 14 4 0 Mar1; codex  1 3 0 3 Mar1; codex damaged 1 1 1 0 Mar1"
	if got := brief(run(t, db, catalog.Selection{}, "understanding").Results["understanding"]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
