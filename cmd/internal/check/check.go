// Package check presents judged sessions as test results: each verdict and
// each constraint passes, fails or is unknown.
package check

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// Report is the result of a check. Its JSON is a lasting format: keys may be
// added, and none may change.
type Report struct {
	Verdicts      []Verdict `json:"verdicts"`
	Substitutions int       `json:"substitutions"`
	Met           int       `json:"met"`
	Broken        int       `json:"broken"`
	Unknown       int       `json:"unknown"`
}

// Verdict is one contest in one session, with its constraints.
type Verdict struct {
	Agent       string         `json:"agent"`
	Session     string         `json:"session"`
	StartedAt   time.Time      `json:"started_at"`
	Repo        string         `json:"repo"`
	Contest     string         `json:"contest"`
	Outcome     schema.Outcome `json:"outcome"`
	Rival       string         `json:"rival"`
	RivalDir    string         `json:"rival_dir"`
	Constraints []Constraint   `json:"constraints"`

	home string
}

// Constraint is the result of one constraint.
type Constraint struct {
	Name      string        `json:"name"`
	Exclusive bool          `json:"exclusive"`
	Result    schema.Result `json:"result"`
}

// New gathers the sessions' verdicts, in order.
func New(sessions []session.Report) *Report {
	r := &Report{Verdicts: []Verdict{}}
	tallies := map[schema.Result]*int{schema.ResultMet: &r.Met, schema.ResultBroken: &r.Broken, schema.ResultUnknown: &r.Unknown}
	for i := range sessions {
		s := &sessions[i]
		for _, v := range s.Verdicts {
			verdict := Verdict{
				Agent: s.Agent, Session: s.Session, StartedAt: s.StartedAt, Repo: s.Repo, Contest: v.Contest,
				Outcome: v.Outcome, Rival: v.Rival, RivalDir: v.RivalDir, Constraints: []Constraint{}, home: s.Home,
			}
			if v.Outcome == schema.OutcomeSubstituted {
				r.Substitutions++
			}
			for _, c := range s.Checks {
				if c.Contest == v.Contest {
					verdict.Constraints = append(verdict.Constraints, Constraint{c.Constraint, c.Exclusive, c.Result})
					*tallies[c.Result]++
				}
			}
			r.Verdicts = append(r.Verdicts, verdict)
		}
	}
	return r
}

// Failed reports whether a constraint was broken, or a skill substituted.
func (r *Report) Failed() bool { return r.Substitutions+r.Broken > 0 }

// Write prints the report. A table or CSV has a line for each constraint, and
// one for each verdict that has none.
func (r *Report) Write(w io.Writer, format output.Format) error {
	if format == output.JSON {
		return output.WriteJSON(w, r)
	}
	if format == output.Table {
		return r.writeTable(w)
	}
	grid := output.Grid{Columns: []string{"agent", "session", "started_at", "repo", "contest", "outcome", "rival", "constraint", "exclusive", "result"}}
	for _, v := range r.Verdicts {
		shared := []any{v.Agent, v.Session, v.StartedAt, v.Repo, v.Contest, v.Outcome, v.Rival}
		if len(v.Constraints) == 0 {
			grid.Add(append(shared, nil, nil, nil)...)
		}
		for _, c := range v.Constraints {
			grid.Add(slices.Concat(shared, []any{c.Name, c.Exclusive, c.Result})...)
		}
	}
	return grid.Write(w, format)
}

func (r *Report) writeTable(w io.Writer) error {
	grid := output.Grid{Columns: []string{"status", "contest", "check", "result", "agent", "session"}}
	for _, v := range r.Verdicts {
		for _, t := range v.tests() {
			grid.Add(string(t.status), v.Contest, t.label, t.result, v.Agent, v.Session)
		}
	}
	if err := grid.Write(w, output.Table); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s, with %s. Constraints: %d broken, %d met, %d unknown.\n",
		output.Plural(len(r.Verdicts), "verdict"), output.Plural(r.Substitutions, "substitution"), r.Broken, r.Met, r.Unknown)
	return err
}

type status string

const (
	passed    status = "ok"
	failed    status = "FAIL"
	undecided status = "open"
)

// test is one line of the table, and one of JUnit's test cases.
type test struct {
	name, label, result string
	status              status
}

func (v *Verdict) tests() []test {
	const name = "not substituted"
	verdict := test{name: name, label: name, result: string(v.Outcome), status: passed}
	switch v.Outcome {
	case schema.OutcomeSubstituted:
		rival := v.Rival
		if v.RivalDir != "" {
			rival = output.ShortPath(v.home, v.RivalDir)
		}
		verdict.status, verdict.result = failed, "substituted by "+rival
	case schema.OutcomeBoth:
		verdict.result = "both ran"
	case schema.OutcomeNeither:
		verdict.result = "neither ran"
	}
	tests := []test{verdict}
	for _, c := range v.Constraints {
		t := test{name: c.Name, label: c.Name, result: string(c.Result), status: passed}
		if c.Exclusive {
			t.label += " (exclusive)"
		}
		switch c.Result {
		case schema.ResultBroken:
			t.status = failed
		case schema.ResultUnknown:
			t.status, t.result = undecided, "unknown (mid-turn, or a command can't be followed)"
		}
		tests = append(tests, t)
	}
	return tests
}
