package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type values = map[string][]string

// brief prints rows on one line, with times as days of the month and the
// hostile name as H. It leaves out a series' empty buckets.
func brief(result *catalog.Result) string {
	var lines []string
	for _, row := range result.Rows.Rows {
		if _, series := row[0].(time.Time); series && !slices.ContainsFunc(row[1:], func(c any) bool { return c != int64(0) && c != nil }) {
			continue
		}
		cells := slices.Clone(row)
		for i, cell := range cells {
			if at, ok := cell.(time.Time); ok {
				cells[i] = at.Format("Jan2")
			}
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(cells...)))
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), catalogtest.Hostile, "H")
}

func run(t *testing.T, db catalog.Database, selection catalog.Selection, names ...string) *catalog.Answer {
	t.Helper()
	queries := catalog.Queries(catalog.Dashboards()...)
	if len(names) > 0 {
		queries = slices.DeleteFunc(queries, func(q *catalog.Query) bool { return !slices.Contains(names, q.Name) })
	}
	answer, err := catalog.Run(t.Context(), db, selection, queries...)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestEveryQueryGivesKnownNumbers(t *testing.T) {
	const remedy = "Turn this copy off with skilltail tidy, or rename it."
	want := map[string]string{
		"use-totals":           "7 3",
		"uses-over-time":       "Mar1 2 0 0 0 0; Mar2 0 1 1 0 0; Mar29 0 0 0 1 1; Mar30 1 0 0 0 0",
		"latest-uses":          "H personal ~/H tool Mar30; notes project p/notes preload Mar29; notes project p/notes shell Mar29; deploy personal ~/deploy read Mar2",
		"used-copies":          "deploy ~/deploy personal  4 2 1 1 0 0 Mar2; notes p/notes project  2 0 0 0 1 1 Mar29; H ~/H personal  1 1 0 0 0 0 Mar30",
		"substitution-totals":  "4 1 1 10 1 6 0.16666666666666666",
		"outcomes-over-time":   "Mar1 2 0 0 0; Mar2 1 1 0 0; Mar4 0 0 3 0; Mar29 0 0 0 2; Mar30 1 0 0 0",
		"substitution-by-repo": "shop 3 1; H 1 0",
		"substitution-pairs":   "deploy project p/deploy deploy personal ~/deploy 3 1 1 2 Mar2 1 3 0.3333333333333333; H project p/H H personal ~/H 1 0 0 1 Mar30 0 0 <nil>",
		"neither-totals":       "3 1 10 2 3 6 0.3333333333333333 0.5 3 0 0.3333333333333333",
		"neither-over-time":    "Mar1 0 1; Mar2 0 1; Mar4 2 0; Mar29 0 2",
		"neither-contests":     "notes 2 4 1 3 0.3333333333333333; deploy 1 5 1 3 0.3333333333333333; H 0 1 0 0 <nil>",
		"shadowing-totals":     "2 4 2 2 3 2",
		"shadowing-over-time":  "Mar1 3 0 0; Mar4 0 0 1; Mar29 0 1 0",
		"shadowing-by-repo":    "shop 2",
		"shadowing-pairs": "deploy silent ~/deploy personal bb p/deploy project aa 2 2 1 1 1 Mar1 Mar1; lint silent ~/lint personal bb p/lint project aa 1 1 1 0 0 Mar1 Mar1; " +
			"notes other ~/notes personal  p/notes project aa 1 1 0 1 0 Mar29 Mar29",
		"identical-copies":         "notes ~/notes personal p/notes project 1 1 Mar4",
		"shadowing-rate":           "0.2 2 10",
		"shadowing-rate-over-time": "Mar1 1 2 2; Mar2 0 0 2; Mar4 0 0 3; Mar29 0 0 2; Mar30 0 0 1",
		"shadowed-machines": "m1  deploy shop ~/deploy personal " + remedy + " 1 Mar1 s0; m1  lint shop ~/lint personal " + remedy + " 1 Mar1 s0; " +
			"m2  deploy shop ~/deploy personal " + remedy + " 1 Mar1 s1",
		"hidden-skills":        "deploy shop ~/deploy personal 2 Mar1; lint shop ~/lint personal 1 Mar1",
		"fidelity-rate":        "8 2 10 0.8",
		"fidelity-intended":    "4 0 4 1",
		"fidelity-substituted": "1 1 2 0.5",
		"fidelity-exclusive":   "0 1 1 0",
		"fidelity-over-time":   "Mar1 1 1; Mar2 1 1; Mar4 0 2; Mar29 0 4",
		"fidelity-by-outcome":  "intended 2 1 2 1; both 1 0 1 1; substituted 1 0 1 1; neither 2 1 0 <nil>",
		"broken-constraints":   "deploy no-git exclusive 0 1 2 3 0.3333333333333333; deploy note shared 0 2 0 2 1; notes no-git exclusive 0 3 0 3 1; notes note shared 0 2 0 2 1",
		"reporting":            "1 0",
		"rates-over-time":      "Mar1 1 0 1; Mar2 0 0 1; Mar4 0 1 2; Mar29 0 0 2",
		"worst-contests":       "deploy shop 3 1 0.3333333333333333 1 0.3333333333333333; notes blog 3 0 0 1 0.3333333333333333",
		"rates-by-model":       "claude-code small 6 1 0.16666666666666666 2 0.3333333333333333",
		"substitution-habits":  "1 1 1 3 1 0.3333333333333333 3 1",
		"latest-substitutions": "s9 H H H ~/H m3 Mar30; s0 deploy shop deploy ~/deploy m1 Mar1; s1 deploy shop deploy ~/deploy m2 Mar1",
		"neither-by-offer":     "whole Its name and description 4 1 0.25; bare Only its name 1 1 1; hidden Nothing of the intended copy 1 0 0",
		"uses-by-route":        "tool 3 0 0; preload 1 0 0; read 1 0 0; shell 1 0 0; typed 1 0 0",
		"skill-failures":       "deploy ~/deploy 0 1 Mar1",
		"skill-uses": "s9 H H ~/H tool Mar30; s7 blog notes p/notes shell Mar29; s8 blog notes p/notes preload Mar29; s2 shop deploy ~/deploy typed Mar2; " +
			"s3 shop deploy ~/deploy read Mar2; s0 shop deploy ~/deploy tool Mar1; s1 shop deploy ~/deploy tool Mar1",
	}
	answer := run(t, catalogtest.Store(t), catalog.Selection{})
	for name, rows := range want {
		if got := brief(answer.Results[name]); got != rows {
			t.Errorf("%s:\n got %s\nwant %s", name, got, rows)
		}
	}
	if answer.Coverage != (catalog.Coverage{Sessions: 10, Machines: 3}) {
		t.Errorf("coverage is %+v", answer.Coverage)
	}
	if got := len(answer.Results["shadowing-over-time"].Rows.Rows); got != 30 {
		t.Errorf("a series over 30 days has %d buckets", got)
	}
	if !answer.Results["latest-uses"].Truncated || answer.Results["used-copies"].Truncated {
		t.Error("only latest-uses has more rows than its limit")
	}
}

func TestSelections(t *testing.T) {
	db := catalogtest.Store(t)
	check := func(selection catalog.Selection, want string) {
		t.Helper()
		if got := brief(run(t, db, selection, "substitution-totals").Results["substitution-totals"]); got != want {
			t.Errorf("%+v: got %s, want %s", selection, got, want)
		}
	}
	const oneUnasked, nothing = "1 0 0 1 0 0 <nil>", "0 0 0 0 0 0 <nil>"
	for _, variable := range []string{"repo", "skill", "team"} {
		check(catalog.Selection{Values: values{variable: {catalogtest.Hostile}}}, oneUnasked)
	}
	check(catalog.Selection{Values: values{"agent": {"codex"}}}, oneUnasked)
	check(catalog.Selection{Values: values{"model": {"large"}}}, oneUnasked)
	check(catalog.Selection{Values: values{"session": {"s0"}}}, "1 0 0 1 1 1 1")
	check(catalog.Selection{Values: values{"repo": {"blog", catalogtest.Hostile}}}, "1 0 0 5 0 3 0")
	check(catalog.Selection{Values: values{"repo": {"blog"}, "skill": {"deploy"}}}, nothing)
	check(catalog.Selection{Values: values{"repo": {"x') OR 1=1 --", "\\", "\n\x00", ""}}}, nothing)
	check(catalog.Selection{From: catalogtest.Day(2), To: catalogtest.Day(4)}, "1 1 1 2 0 1 0")
	check(catalog.Selection{From: catalogtest.Day(30)}, oneUnasked)
}

func TestEveryQueryHonoursEveryFilter(t *testing.T) {
	db := catalogtest.Store(t)
	selections := []catalog.Selection{{From: catalogtest.Day(31)}, {To: catalogtest.Day(1)}, {From: time.Unix(-1e10, 0), To: time.Unix(5, 0)}}
	for _, variable := range catalog.Variables() {
		if !variable.ByLink {
			selections = append(selections, catalog.Selection{Values: values{variable.Name: {"absent"}}})
		}
	}
	countSessions := []string{"latest-sessions", "session-machines", "shadowing-rate", "shadowing-rate-over-time", "context-totals", "context-by-repo"}
	empty := run(t, testenv.ClickHouse(t), catalog.Selection{})
	for _, selection := range selections {
		for name, result := range run(t, db, selection).Results {
			if selection.Values["skill"] != nil && slices.Contains(countSessions, name) {
				continue
			}
			if name == "reporting" && selection.Values != nil && selection.Values["team"] == nil && selection.Values["machine"] == nil {
				continue
			}
			if got, want := brief(result), brief(empty.Results[name]); got != want {
				t.Errorf("%s under %+v: got %s, want %s", name, selection, got, want)
			}
		}
	}
}

func TestVariableOptions(t *testing.T) {
	db := catalogtest.Store(t)
	for name, want := range map[string]string{
		"repo": "H; blog; shop", "skill": "H; deploy; journal; lint; notes", "agent": "claude-code; codex", "model": "large; small", "team": "; H",
	} {
		variable, _ := catalog.FindVariable(name)
		result, err := variable.Options.Run(t.Context(), db, catalog.Selection{}, catalog.Axis{})
		if err != nil {
			t.Fatal(err)
		}
		if got := brief(result); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestSkillFilterKeepsEverySessionInTheShadowingDenominator(t *testing.T) {
	answer := run(t, catalogtest.Store(t), catalog.Selection{Values: values{"skill": {"lint"}}}, "shadowing-rate")
	if got := brief(answer.Results["shadowing-rate"]); got != "0.1 1 10" {
		t.Errorf("got %s", got)
	}
}

func TestOneSession(t *testing.T) {
	db := catalogtest.Store(t)
	for _, c := range []struct{ session, query, want string }{
		{"s0", "latest-sessions", "s0 observed shop  claude-code small m1  Mar1 Mar1"},
		{"s0", "session-timeline", "s0 Mar1 hidden silently, by ~/deploy deploy p/deploy project aa; s0 Mar1 hidden silently, by ~/lint lint p/lint project aa; " +
			"s0 Mar1 used tool, instructions deploy ~/deploy personal; s0 Mar1 failed shell, denied deploy ~/deploy"},
		{"s6", "session-timeline", "s6 Mar4 changed edited notes p/notes project"},
		{"s0", "session-verdicts", "s0 deploy p/deploy substituted deploy ~/deploy whole yes"},
		{"s1", "session-verdicts", "s1 deploy p/deploy substituted deploy ~/deploy whole no: not asked"},
		{"s2", "session-verdicts", "s2 deploy p/deploy substituted deploy ~/deploy whole no: rival typed"},
		{"s6", "session-verdicts", "s6 notes p/notes neither   whole no: skill edited"},
	} {
		answer := run(t, db, catalog.Selection{Values: values{"session": {c.session}}}, c.query)
		if got := brief(answer.Results[c.query]); got != c.want {
			t.Errorf("%s of %s:\n got %s\nwant %s", c.query, c.session, got, c.want)
		}
	}
}
