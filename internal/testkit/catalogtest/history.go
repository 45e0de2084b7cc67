// Package catalogtest holds a small history with known answers, for testing
// every surface that shows the catalogue.
package catalogtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// Hostile is a name that breaks SQL, HTML, CSV or a placeholder unless it is
// kept as text. History has a skill, a repository and a team with this name.
const Hostile = `=<img src=x onerror=alert(1)>'), "$fill {step:Int64} ? \`

// Day returns noon UTC on a day of March 2026.
func Day(day int) time.Time { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC) }

// History returns ten sessions, s0 to s9, between Day(1) and Day(30).
func History() []schema.Update {
	history := []schema.Update{
		session(1, "shop", "m1", "deploy", schema.OutcomeSubstituted, schema.ViaTool),
		session(1, "shop", "m2", "deploy", schema.OutcomeSubstituted, schema.ViaTool),
		session(2, "shop", "m1", "deploy", schema.OutcomeSubstituted, schema.ViaUser),
		session(2, "shop", "m1", "deploy", schema.OutcomeBoth, schema.ViaRead),
		session(4, "shop", "m1", "deploy", schema.OutcomeNeither, ""),
		session(4, "blog", "m3", "notes", schema.OutcomeNeither, ""),
		session(4, "blog", "m3", "notes", schema.OutcomeNeither, ""),
		session(29, "blog", "m3", "notes", schema.OutcomeIntended, schema.ViaShell),
		session(29, "blog", "m3", "notes", schema.OutcomeIntended, schema.ViaPreload),
		session(30, Hostile, "m3", Hostile, schema.OutcomeSubstituted, schema.ViaTool),
	}
	for i := range history {
		history[i].Session = fmt.Sprint("s", i)
		history[i].Sessions[0].ID = history[i].Session
	}
	history[0].Evidence = schema.EvidenceObserved
	history[1].Agent, history[1].Model = "codex", "large"
	history[1].Verdicts[0].Asked = false
	history[2].Verdicts[0].Deliberate = true
	history[4].Verdicts[0].Offered = schema.OfferBare
	history[6].Verdicts[0].Maintenance = true
	history[9].Verdicts[0].Asked = false
	history[9].Team = Hostile
	history[0].Shadows = []schema.Shadow{shadow("deploy", "bb", true), shadow("lint", "bb", true)}
	history[1].Shadows = []schema.Shadow{shadow("deploy", "bb", true)}
	history[5].Shadows = []schema.Shadow{shadow("notes", "aa", false)}
	history[7].Shadows = []schema.Shadow{shadow("notes", "", false)}
	history[0].Verdicts[0].Named = true
	history[1].Shadows[0].LoserRead = true
	history[8].Verdicts[0].Offered = schema.OfferHidden
	history[0].Failures = []schema.Failure{{
		Row: schema.Row{ID: "call-2"}, At: Day(1).Add(time.Minute), Skill: "deploy", Dir: "~/deploy",
		Via: schema.ViaShell, Part: schema.PartScript, Why: schema.WhyDenied,
	}}
	history[6].Writes = []schema.Write{{
		Row: schema.Row{ID: "call-2"}, At: Day(4), Skill: "notes", Dir: "p/notes", Scope: schema.ScopeProject, Change: schema.ChangeEdited,
	}}
	for i := range history {
		history[i].Checks = checks(&history[i].Verdicts[0])
	}
	addRequests(history)
	return history
}

// Insert stores updates as one collector's.
func Insert(t testing.TB, db *store.Store, updates ...schema.Update) {
	t.Helper()
	if err := db.Insert(t.Context(), []store.Batch{{Collector: "laptop", Envelope: testenv.Envelope(updates...)}}); err != nil {
		t.Fatal(err)
	}
}

// Store returns a fresh store that holds History, delivered twice.
func Store(t testing.TB) *store.Store {
	t.Helper()
	db := testenv.ClickHouse(t)
	Insert(t, db, History()...)
	Insert(t, db, History()...)
	return db
}

func session(day int, repo, machine, skill string, outcome schema.Outcome, via schema.Via) schema.Update {
	update := testenv.UseOf("", skill)
	update.StartedAt, update.Repo, update.Machine, update.Model = Day(day), repo, machine, "small"
	update.Sessions = []schema.Session{{EndedAt: Day(day), Source: schema.SourceTranscript}}
	use := &update.Uses[0]
	use.At, use.Via = Day(day), via
	verdict := schema.Verdict{
		Row: schema.Row{ID: skill}, Contest: skill, Outcome: outcome, Asked: true, Offered: schema.OfferWhole,
		IntendedDir: "p/" + skill, IntendedScope: schema.ScopeProject,
	}
	switch outcome {
	case schema.OutcomeNeither:
		update.Uses = nil
	case schema.OutcomeIntended:
		use.Dir, use.Scope, verdict.First = verdict.IntendedDir, schema.ScopeProject, schema.SideIntended
	default:
		use.Dir = "~/" + skill
		verdict.First, verdict.Rival, verdict.RivalDir, verdict.RivalScope = schema.SideRival, skill, use.Dir, use.Scope
	}
	update.Verdicts = []schema.Verdict{verdict}
	return update
}

func shadow(skill, winnerVersion string, silent bool) schema.Shadow {
	return schema.Shadow{
		Row: schema.Row{ID: skill}, Skill: skill, Silent: silent, Identical: winnerVersion == "aa",
		Winner: "~/" + skill, WinnerScope: schema.ScopePersonal, WinnerVersion: winnerVersion,
		Loser: "p/" + skill, LoserScope: schema.ScopeProject, LoserVersion: "aa",
	}
}

// checks has rivals break the exclusive constraint, and leaves the shared one
// open where no skill ran. It counts them in the verdict.
func checks(v *schema.Verdict) []schema.Check {
	shared := schema.Check{
		Row: schema.Row{ID: "note"}, Contest: v.Contest, Constraint: "note", Result: schema.ResultMet,
		Outcome: v.Outcome, Asked: v.Asked, Deliberate: v.Deliberate, Maintenance: v.Maintenance,
	}
	exclusive := shared
	exclusive.ID, exclusive.Constraint, exclusive.Exclusive = "no-git", "no-git", true
	v.ChecksDecided, v.ChecksMet = 2, 2
	if v.Rival != "" {
		exclusive.Result = schema.ResultBroken
		v.ChecksMet--
	}
	if v.Outcome == schema.OutcomeNeither {
		shared.Result = schema.ResultUnknown
		v.ChecksDecided, v.ChecksMet = v.ChecksDecided-1, v.ChecksMet-1
	}
	return []schema.Check{shared, exclusive}
}
