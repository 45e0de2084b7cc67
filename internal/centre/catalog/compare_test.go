package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func dropColumnsAfter(result *catalog.Result, column string) {
	for i, row := range result.Rows.Rows {
		result.Rows.Rows[i] = row[:slices.Index(result.Rows.Columns, column)+1]
	}
}

// cellsOf prints some columns of a result.
func cellsOf(result *catalog.Result, columns ...string) string {
	var rows []string
	for _, row := range result.Rows.Rows {
		var cells []string
		for _, column := range columns {
			cells = append(cells, fmt.Sprint(row[slices.Index(result.Rows.Columns, column)]))
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, "; ")
}

func TestCompareGivesIntervalsAndCommands(t *testing.T) {
	var history []schema.Update
	add := func(machine int, model string, verdict schema.Verdict, substituted bool) {
		verdict.ID, verdict.Contest, verdict.Asked, verdict.Outcome = "deploy", "deploy", true, schema.OutcomeIntended
		if substituted {
			verdict.Outcome = schema.OutcomeSubstituted
		}
		update := librarySession(1, model, schema.Rows{Verdicts: []schema.Verdict{verdict}})
		update.Session, update.Machine, update.Sessions = fmt.Sprint("s", len(history)), fmt.Sprint("m", machine), nil
		history = append(history, update)
	}
	// Half of each large side is substituted: on every machine with the guard off, and on half of the machines with it on.
	for i := range 100 {
		add(i/10, "small", schema.Verdict{Guard: schema.GuardOff, RivalInstalled: true}, i%2 == 0)
		add(i/10, "small", schema.Verdict{Guard: schema.GuardWarn, RivalInstalled: true}, i < 50)
		add(i/10, "large[1m]", schema.Verdict{Guard: schema.GuardOff}, false)
	}
	add(0, catalogtest.Hostile, schema.Verdict{Guard: schema.GuardDeny, RivalInstalled: true}, false)
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, history...)

	selection := catalog.Selection{From: catalogtest.Day(1), Values: values{"repo": {"shop", "a b"}}}
	const flags = " --since 2026-03-01T12:00:00Z --repo shop --repo 'a b'"
	results := run(t, db, selection, "compare-by-guard", "compare-by-model", "guard-effect").Results
	const effect = "off|38 to 62%|0 to 34%; warn|19 to 81%|0 to 34%; deny|too few|too few"
	if got := cellsOf(results["guard-effect"], "guard", "substitution_interval", "neither_interval"); got != effect {
		t.Errorf("guard-effect:\n got %s\nwant %s", got, effect)
	}
	for name, want := range map[string]string{
		// These are Wilson's intervals with t = 2.262, for 100, 9, 36 and 10 trials.
		"compare-by-guard": "100|38 to 62%|too few|; " +
			"100|19 to 81%|too few|skilltail compare --by guard --a off --b warn" + flags + "; " +
			"1|too few|too few|skilltail compare --by guard --a off --b deny" + flags,
		"compare-by-model": "200|32 to 68%|too few|; " +
			"100|0 to 34%|too few|skilltail compare --by model --a small --b 'large[1m]'" + flags + "; " +
			"1|too few|too few|skilltail compare --by model --a small --b B" + flags,
	} {
		if got := cellsOf(results[name], "eligible", "substitution_interval", "fidelity_interval", "command"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}
