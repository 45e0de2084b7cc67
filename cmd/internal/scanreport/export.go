package scanreport

import (
	"io"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// jsonSession is a lasting format: keys may be added, and none may change.
type jsonSession struct {
	Agent         string            `json:"agent"`
	ID            string            `json:"id"`
	Cwd           string            `json:"cwd"`
	StartedAt     time.Time         `json:"started_at"`
	EndedAt       time.Time         `json:"ended_at"`
	Repo          string            `json:"repo"`
	Branch        string            `json:"branch"`
	Model         string            `json:"model"`
	AgentVersion  string            `json:"agent_version"`
	Evidence      schema.Evidence   `json:"evidence"`
	Source        schema.Source     `json:"source"`
	InputTokens   uint64            `json:"input_tokens"`
	CachedTokens  uint64            `json:"cached_tokens"`
	OutputTokens  uint64            `json:"output_tokens"`
	SkillsOffered uint64            `json:"skills_offered"`
	ListingTokens uint64            `json:"listing_tokens"`
	Bare          []string          `json:"bare"`
	Unlisted      []string          `json:"unlisted"`
	Uses          []schema.Use      `json:"uses"`
	Failed        []schema.Failure  `json:"failed"`
	Writes        []schema.Write    `json:"writes"`
	Shadowed      []schema.Shadow   `json:"shadowed"`
	Verdicts      []schema.Verdict  `json:"verdicts"`
	Decisions     []schema.Decision `json:"decisions"`
	Checks        []schema.Check    `json:"checks"`
	Requests      []schema.Request  `json:"requests"`
}

// WriteJSON prints every session, and the warnings that were kept.
func WriteJSON(w io.Writer, r *scan.Result, warnings *fault.Log) error {
	sessions := func(yield func(jsonSession) bool) {
		for i := range r.Sessions {
			if !yield(toJSON(&r.Sessions[i])) {
				return
			}
		}
	}
	return output.WriteJSONList(w, "sessions", sessions, struct {
		Files        int                `json:"files"`
		Parsing      []transcript.Tally `json:"parsing"`
		WarningCount int                `json:"warning_count"`
		Warnings     []fault.Fault      `json:"warnings"`
		Unverified   []scan.Caveat      `json:"unverified"`
	}{r.Files, orEmpty(r.Parsing), warnings.Count(), orEmpty(warnings.Kept()), orEmpty(r.Unverified)})
}

func toJSON(report *session.Report) jsonSession {
	s := report.Sessions[0]
	return jsonSession{
		Agent: report.Agent, ID: report.Session, Cwd: s.Cwd, StartedAt: report.StartedAt, EndedAt: s.EndedAt,
		Repo: report.Repo, Branch: report.Branch, Model: report.Model, AgentVersion: s.AgentVersion,
		Evidence: report.Evidence, Source: s.Source,
		InputTokens: s.InputTokens, CachedTokens: s.CachedTokens, OutputTokens: s.OutputTokens,
		SkillsOffered: s.SkillsOffered, ListingTokens: s.ListingTokens, Bare: orEmpty(s.Bare), Unlisted: orEmpty(s.Unlisted),
		Uses: orEmpty(report.Uses), Failed: orEmpty(report.Failures), Writes: orEmpty(report.Writes),
		Shadowed: orEmpty(report.Shadows), Verdicts: orEmpty(report.Verdicts), Decisions: orEmpty(report.Decisions), Checks: orEmpty(report.Checks),
		Requests: orEmpty(report.Requests),
	}
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// WriteCSV prints a line for each event. The column "event" says which of the
// others are filled.
func WriteCSV(w io.Writer, r *scan.Result) error {
	grid := output.Grid{Columns: []string{
		"event", "agent", "session", "time", "repo", "cwd", "skill", "dir", "scope", "version",
		"via", "part", "subagent", "why", "change", "winner", "loser", "silent", "contest", "outcome", "first", "asked",
		"constraint", "exclusive", "result", "instead", "instead_dir", "also_fit", "offered", "incidental",
	}}
	type cells map[string]any
	for _, report := range r.Sessions {
		add := func(event string, at time.Time, own cells) {
			row := []any{event, report.Agent, report.Session, at, report.Repo, report.Sessions[0].Cwd}
			for _, column := range grid.Columns[len(row):] {
				row = append(row, own[column])
			}
			grid.Add(row...)
		}
		add("session", report.StartedAt, nil)
		for _, u := range report.Uses {
			add("use", u.At, cells{
				"skill": u.Skill, "dir": u.Dir, "scope": u.Scope, "version": u.Version,
				"via": u.Via, "part": u.Part, "subagent": u.Subagent, "incidental": u.Incidental,
			})
		}
		for _, f := range report.Failures {
			add("failure", f.At, cells{"skill": f.Skill, "dir": f.Dir, "via": f.Via, "part": f.Part, "why": f.Why, "subagent": f.Subagent})
		}
		for _, w := range report.Writes {
			add("write", w.At, cells{"skill": w.Skill, "dir": w.Dir, "scope": w.Scope, "change": w.Change, "subagent": w.Subagent})
		}
		for _, s := range report.Shadows {
			add("shadow", report.StartedAt, cells{"skill": s.Skill, "winner": s.Winner, "loser": s.Loser, "silent": s.Silent})
		}
		for _, c := range report.Checks {
			add("check", report.StartedAt, cells{"contest": c.Contest, "outcome": c.Outcome, "asked": c.Asked, "constraint": c.Constraint, "exclusive": c.Exclusive, "result": c.Result})
		}
		for _, v := range report.Verdicts {
			add("verdict", report.StartedAt, cells{"contest": v.Contest, "outcome": v.Outcome, "first": v.First, "asked": v.Asked})
		}
		for _, q := range report.Requests {
			add("request", q.At, cells{
				"skill": q.Skill, "dir": q.Dir, "scope": q.Scope, "outcome": q.Outcome,
				"instead": q.Instead, "instead_dir": q.InsteadDir, "also_fit": strings.Join(q.AlsoFit, ","), "offered": q.Offered,
			})
		}
	}
	return grid.Write(w, output.CSV)
}
