package compare_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/compare"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The rates are those of arXiv:2610.11647.
func TestPublishedLossComesOutOfTranscripts(t *testing.T) {
	pipeline := pipetest.New(t)
	for _, side := range []struct{ substituted, neither int }{{0, 303}, {121, 380}} {
		m := testhome.New(t)
		m.Write(testhome.Repo+"/.skilltail.yaml", "contests:\n  - skill: deploy\n    rivals: [ship-it]\n")
		intended, rival := m.Skill(testhome.Repo+"/.claude/skills/deploy", "Release through the pipeline."), ""
		if side.substituted > 0 {
			rival = m.Skill(testhome.Home+"/.claude/skills/ship-it", "Push straight to production.")
		}
		for i := range 1000 {
			session := testhome.NewClaude(fmt.Sprintf("s-%d-%04d", side.neither, i))
			session.Now = time.Now().AddDate(0, 0, -1-i%19)
			session.Prompt("Please deploy the new build.")
			if i < side.substituted {
				session.Skill("ship-it", rival)
			} else if i >= side.substituted+side.neither {
				session.Skill("deploy", intended)
			}
			session.Reply("Done.").Save(m)
		}
		pipeline.Laptop(m).Collect()
	}
	pipeline.Drain()
	c, err := compare.Run(t.Context(), pipeline.Store, compare.Request{By: "rival"})
	if err != nil {
		t.Fatal(err)
	}
	for format, wanted := range map[output.Format][]string{
		output.Table: {"69.7% (697/1000)", "-19.8 points", "+12.1 points", "+7.7 points", "by machine and day", "not proof of cause"},
		output.JSON:  {`"change_points": -19.8,`, `"finding": "lower"`, "not proof of cause"},
		output.CSV:   {"intended,without,0.697,697,1000,1000,1,with,0.499,499,1000,1000,1,-19.8,", ",,,,too few sessions"},
	} {
		var out strings.Builder
		if err := c.Print(format, &out, &out); err != nil {
			t.Fatal(err)
		}
		t.Log("\n" + out.String())
		for _, want := range wanted {
			if !strings.Contains(out.String(), want) {
				t.Errorf("the %s lacks %q", format, want)
			}
		}
	}
}

func TestRemindersAreComparedLikeAgainstLike(t *testing.T) {
	db, history := testenv.ClickHouse(t), catalogtest.History()
	for i := range history {
		history[i].Verdicts[0].Declared = true
	}
	check := func(want string) {
		t.Helper()
		c, err := compare.Run(t.Context(), db, compare.Request{By: "reminder"})
		if err != nil {
			t.Fatal(err)
		}
		use := c.Measures[0]
		if got := fmt.Sprintf("%s %d/%d, %s %d/%d", c.A, use.A.Count, use.A.Of, c.B, use.B.Count, use.B.Of); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	check("without 0/0, with 0/0")

	// Of deploy's three sessions, 3 is reminded, and in 0 the person types the skill. Notes has no reminders.
	history[3].Decisions = []schema.Decision{{Row: schema.Row{ID: "r"}, At: history[3].StartedAt, Action: schema.ActionRemind, Contest: "deploy"}}
	history[0].Uses[0].Skill, history[0].Uses[0].Via = "deploy", schema.ViaUser
	catalogtest.Insert(t, db, history...)
	check("without 0/1, with 1/1")
}

func TestSides(t *testing.T) {
	db, history := testenv.ClickHouse(t), catalogtest.History()
	// Sessions 0, 3, 4, 5, 7 and 8 count in rates. The first three are deploy's.
	for i, version := range map[int]string{0: "ab01", 3: "ab02", 4: "ab02"} {
		verdict := &history[i].Verdicts[0]
		verdict.IntendedVersion, verdict.Declared, verdict.RivalInstalled = version, true, i != 4
	}
	history[7].Verdicts[0].Guard, history[8].Verdicts[0].Guard = schema.GuardAsk, schema.GuardDeny
	history[5].Verdicts[0].RivalInstalled = true
	history[7].Verdicts[0].RivalInstalled = true
	history[8].Verdicts[0].RivalInstalled = true
	history[7].Model, history[8].Model, history[8].Agent = "large", catalogtest.Hostile, "codex"
	catalogtest.Insert(t, db, history...)
	catalogtest.Insert(t, db, history...)

	check := func(request compare.Request, want string) {
		t.Helper()
		c, err := compare.Run(t.Context(), db, request)
		got := fmt.Sprint(err)
		if err == nil {
			use, fidelity := c.Measures[0], c.Measures[3]
			got = fmt.Sprintf("used %d/%d %d/%d, met %d/%d %d/%d, %s", use.A.Count, use.A.Of, use.B.Count, use.B.Of,
				fidelity.A.Count, fidelity.A.Of, fidelity.B.Count, fidelity.B.Of, use.Finding)
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	deploy := catalog.Selection{Values: map[string][]string{"skill": {"deploy"}}}
	check(compare.Request{By: "period", At: catalogtest.Day(4)}, "used 1/2 2/4, met 2/4 6/6, too few sessions")
	check(compare.Request{By: "rival"}, "used 0/1 1/2, met 1/1 2/4")
	check(compare.Request{By: "rival", A: "with"}, "used 1/2 0/1")
	check(compare.Request{By: "guard"}, "used 0/1 2/2")
	check(compare.Request{By: "guard", B: "deny"}, "used 0/1 1/1")
	check(compare.Request{By: "guard", A: "on", B: "deny"}, "share sessions")
	check(compare.Request{By: "guard", A: "yes"}, "has no side")
	check(compare.Request{By: "agent"}, "used 2/5 1/1")
	check(compare.Request{By: "agent", Selection: deploy}, "too few sessions")
	check(compare.Request{By: "model"}, "choose two models")
	check(compare.Request{By: "model", A: "small", B: catalogtest.Hostile}, "used 1/4 1/1")
	check(compare.Request{By: "model", A: "small", B: "absent"}, "used 1/4 0/0")
	check(compare.Request{By: "version", Selection: deploy}, "used 0/1 1/2")
	check(compare.Request{By: "version", Selection: deploy, A: "ab"}, "several versions")
	check(compare.Request{By: "version"}, "--skill")
	check(compare.Request{By: "period"}, "--at")

	query, _ := catalog.FindQuery("compare-by-version")
	result, err := query.Run(t.Context(), db, catalog.Selection{}, catalog.Axis{})
	if err != nil {
		t.Fatal(err)
	}
	const tooFew = " too few too few too few too few "
	want := "[[deploy ab01 1 1 0 1 0 2 0.5" + tooFew + "] [deploy ab02 1 2 0.5 0 0.5 3 0.6666666666666666" + tooFew +
		"skilltail compare --by version --skill deploy --a ab01 --b ab02]]"
	if got := fmt.Sprint(result.Rows.Rows); got != want {
		t.Errorf("the dashboard has %s, want %s", got, want)
	}
}
