package check

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

const hostile = "a<b>&\"\x1b[2J"

func reportOf(outcome schema.Outcome, results ...schema.Result) *Report {
	s := session.Report{Context: schema.Context{Agent: "codex", Session: "s"}}
	s.Verdicts = []schema.Verdict{{Contest: "save", Outcome: outcome, Rival: "save-2"}, {Contest: "ship", Outcome: schema.OutcomeIntended}}
	for _, result := range results {
		s.Checks = append(s.Checks, schema.Check{Contest: "save", Constraint: hostile, Result: result})
	}
	return New([]session.Report{s})
}

func TestOnlyASubstitutionOrABrokenConstraintFails(t *testing.T) {
	for report, want := range map[*Report]bool{
		reportOf(schema.OutcomeIntended, schema.ResultMet, schema.ResultUnknown): false,
		reportOf(schema.OutcomeBoth):                          false,
		reportOf(schema.OutcomeNeither):                       false,
		reportOf(schema.OutcomeSubstituted, schema.ResultMet): true,
		reportOf(schema.OutcomeIntended, schema.ResultBroken): true,
	} {
		if report.Failed() != want {
			t.Errorf("%+v: Failed() is not %v", report, want)
		}
	}
}

func TestJUnitCountsAndStaysWellFormed(t *testing.T) {
	var out strings.Builder
	if err := reportOf(schema.OutcomeSubstituted, schema.ResultMet, schema.ResultBroken, schema.ResultUnknown).WriteJUnit(&out); err != nil {
		t.Fatal(err)
	}
	var got junitSuites
	if err := xml.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	if got.junitCounts != (junitCounts{Tests: 5, Failures: 2, Skipped: 1}) || got.Suites[0].Cases[0].Failure.Message != "substituted by save-2" {
		t.Errorf("wrong report:\n%s", &out)
	}
}

func TestEveryFormatShowsEveryVerdictSafely(t *testing.T) {
	for _, format := range []output.Format{output.Table, output.JSON, output.CSV} {
		var out strings.Builder
		err := reportOf(schema.OutcomeSubstituted, schema.ResultBroken).Write(&out, format)
		if text := out.String(); err != nil || strings.Contains(text, "\x1b") || !strings.Contains(text, "ship") || !strings.Contains(text, "save-2") {
			t.Errorf("%s: %v\n%q", format, err, text)
		}
	}
}
