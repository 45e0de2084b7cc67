package scanreport

import (
	"strings"
	"testing"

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
