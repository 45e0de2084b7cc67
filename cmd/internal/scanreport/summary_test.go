package scanreport

import (
	"errors"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

func TestNextStepsFitTheFindings(t *testing.T) {
	check := func(rows schema.Rows, want string) {
		t.Helper()
		var out strings.Builder
		if err := WriteSummary(&out, &scan.Result{Sessions: []session.Report{{Rows: rows}}}, Options{}); err != nil {
			t.Fatal(err)
		}
		var commands []string
		for line := range strings.Lines(out.String()) {
			if step, ok := strings.CutPrefix(line, "  skilltail "); ok {
				command, _, _ := strings.Cut(step, "  ")
				commands = append(commands, command)
			}
		}
		if got := strings.Join(commands, ", "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(schema.Rows{}, "doctor, init, up")
	check(schema.Rows{Shadows: []schema.Shadow{{Skill: "deploy", Silent: true}}}, "tidy, explain deploy, doctor, init, up")
	check(schema.Rows{Shadows: []schema.Shadow{{Skill: "a;b"}}}, "explain 'a;b', doctor, init, up")
	check(schema.Rows{Verdicts: []schema.Verdict{{Contest: "lint", Declared: true, Outcome: schema.OutcomeNeither}}}, "explain lint, doctor, up")
	check(schema.Rows{Verdicts: []schema.Verdict{{Contest: "lint", Declared: true, Outcome: schema.OutcomeIntended}}}, "doctor, up")
}

func TestAnUnverifiedAgentIsNamed(t *testing.T) {
	result := &scan.Result{
		Sessions:   []session.Report{{Rows: schema.Rows{Sessions: []schema.Session{{}}}}},
		Unverified: []scan.Caveat{{Agent: "some-agent", Reason: "It was never run."}},
	}
	var out strings.Builder
	if err := errors.Join(WriteSummary(&out, result, Options{}), WriteJSON(&out, result, new(fault.Log))); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Unverified for some-agent: It was never run.\n", `"unverified":`, `"It was never run."`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %s in:\n%s", want, out.String())
		}
	}
}
