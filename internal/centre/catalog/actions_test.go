package catalog_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// requested returns three sessions that each made the request.
func requested(request schema.Request) []schema.Update {
	request.At = catalogtest.Day(1)
	var updates []schema.Update
	for i := range 3 {
		update := catalogtest.History()[4]
		update.Session = fmt.Sprint(request.Skill, i)
		update.Sessions[0].ID = update.Session
		update.Verdicts = nil
		update.Checks = nil
		update.Requests = []schema.Request{request}
		updates = append(updates, update)
	}
	return updates
}

func TestTopActions(t *testing.T) {
	db := testenv.ClickHouse(t)
	history := catalogtest.History()
	history[9].Verdicts[0].Asked = true
	history[9].Verdicts[0].Guard = schema.GuardOff
	taken := catalogtest.Request("review", schema.ScopeProject, schema.OutcomeSubstituted)
	taken.Instead = "kit:look over"
	history = append(history, requested(taken)...)
	history = append(history, requested(catalogtest.Request("release", schema.ScopeProject, schema.OutcomeNeither))...)
	catalogtest.Insert(t, db, history...)
	unguarded := heartbeat(time.Now(), 0, false)
	unguarded.Heartbeats[0].Guards = "codex=missing"
	sendMachineRows(t, db, "", map[string]schema.MachineRows{"a": unguarded, "b": heartbeat(time.Now(), 0, false)})

	want := []string{
		"Stop another copy from hiding it|deploy|Silently hidden in 2 of 11 sessions. Machines affected: 2.|skilltail tidy",
		"Guard its contest, or turn its rival off|" + catalogtest.Hostile + "|Only a rival ran in 1 of 1 sessions that asked. The guard was off in 1 of them.|skilltail doctor",
		"Declare a contest against kit:look over|review|That skill ran instead for 3 of 3 requests (estimated).|skilltail init --contest review --rival 'kit:look over'",
		"Reword its description|release|No skill ran for 3 of 3 requests (estimated).|skilltail explain release",
		"Put the guard on every machine||1 of 2 machines have an agent that would not call the guard.|skilltail hook install",
		"Stop another copy from hiding it|lint|Silently hidden in 1 of 11 sessions. Machines affected: 1.|skilltail tidy",
	}
	check := func(selection catalog.Selection, want ...string) {
		t.Helper()
		var got []string
		for _, row := range run(t, db, selection, "top-actions").Results["top-actions"].Rows.Rows {
			got = append(got, fmt.Sprint(row[0], "|", row[1], "|", row[3], "|", row[5]))
		}
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("%+v:\n got %q\nwant %q", selection, got, want)
		}
	}
	check(catalog.Selection{Limit: -1}, want...)
	check(catalog.Selection{Values: values{"skill": {"release"}}}, want[3])
}

func TestNamesInCommandsStayOneWord(t *testing.T) {
	db := testenv.ClickHouse(t)
	const noName = "skilltail doctor"
	want := map[string]string{
		"kit:ship-it": "skilltail explain kit:ship-it", "two words (old)": "skilltail explain 'two words (old)'", "résumé": "skilltail explain 'résumé'",
		"--home": noName, "a;b": noName, "a'b": noName, "a’b": noName, `a\`: noName, "a$(b)": noName, "a`b`": noName, "a\nb": noName, "a\n": noName, "a*": noName,
	}
	var updates []schema.Update
	for name := range want {
		updates = append(updates, requested(catalogtest.Request(name, schema.ScopeProject, schema.OutcomeNeither))...)
	}
	catalogtest.Insert(t, db, updates...)
	got := map[any]any{}
	for _, row := range run(t, db, catalog.Selection{Limit: -1}, "top-actions").Results["top-actions"].Rows.Rows {
		got[row[1]] = row[5]
	}
	for name, command := range want {
		if got[name] != command {
			t.Errorf("%q: got %q, want %q", name, got[name], command)
		}
	}
}
