package catalog_test

import (
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestEphemeralCollectorsAddSessionsAndNoMachines(t *testing.T) {
	const runners = schema.EphemeralPrefix + "ci"
	db, now := testenv.ClickHouse(t), time.Now()
	if err := db.Insert(t.Context(), []store.Batch{{Collector: runners, Envelope: testenv.Envelope(catalogtest.History()...)}}); err != nil {
		t.Fatal(err)
	}
	rows, id := heartbeat(now, 0, true), schema.Row{ID: "r"}
	rows.Readings = []schema.Reading{{Row: id, Agent: "codex", At: now}}
	rows.Installs = []schema.Install{{Row: id, Agent: "codex", Skill: "deploy", Since: now, Until: now, Current: true}}
	rows.Scripts = []schema.Script{{Row: id, Skill: "deploy", Since: now, State: schema.ScriptNew}}
	sendMachineRows(t, db, "", map[string]schema.MachineRows{runners: rows, runners + "2": rows, runners + "3": rows})

	for sql, want := range map[string]string{
		"SELECT machine, ephemeral, count() FROM sessions GROUP BY ALL":                                                       "[[" + runners + " true 10]]",
		"SELECT (SELECT count() FROM installs) + (SELECT count() FROM scripts) + count() = 0 ? 'none' : 'some' FROM machines": "[[none]]",
	} {
		if got := testenv.Answer(t, db, sql); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
	wantFiring(t, db, "pipeline-stalled", now, "")
	wantFiring(t, db, "pipeline-stalled", now.Add(time.Hour), "")

	answer := run(t, db, catalog.Selection{})
	if answer.Coverage != (catalog.Coverage{Sessions: 10}) {
		t.Errorf("coverage is %+v", answer.Coverage)
	}
	if got := brief(answer.Results["shadowing-rate"]); got != "0.2 2 10" {
		t.Errorf("the rate of shadowing is %s", got)
	}
	for name, result := range answer.Results {
		for i, column := range result.Rows.Columns {
			counted := func(row []any) bool { return row[i] != int64(0) }
			if (column == "machines" || column == "collectors") && slices.ContainsFunc(result.Rows.Rows, counted) {
				t.Errorf("%s counts %s: %s", name, column, brief(result))
			}
		}
	}
}
