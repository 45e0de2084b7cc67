package doctor

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/explain"
	"github.com/skilltail/skilltail/internal/base/deadweight"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

// These tests hold doctor to the same answers as the other surfaces.

func TestMain(m *testing.M) { testenv.Main(m) }

// library has a skill of every standing in Claude Code, and one session that used none.
func library(t *testing.T) *testhome.Machine {
	t.Helper()
	m := testhome.New(t)
	write := func(dir, frontmatter string) {
		m.Write(dir+"/SKILL.md", "---\n"+frontmatter+"\n---\nSteps of "+dir)
		m.Touch(dir, testhome.Installed)
	}
	// Each entry is a multiple of four bytes, so that no token is rounded away.
	write(personal+"moor", "description: Ties up.\nwhen_to_use: On arriving.")
	write(project+"moor", "description: Ties up the team's way.")
	write(personal+"tide", "description: Never shown.")
	write(personal+"typed", "description: For people.\ndisable-model-invocation: true")
	write(personal+"off", "description: Turned off.")
	m.Write(testhome.Home+"/.claude/settings.json", `{"skillOverrides": {"off": "off", "tide": "name-only"}}`)
	testhome.NewClaude("idle").Prompt("Hello").Reply("Hello.").Save(m)
	return m
}

func open(t *testing.T, m *testhome.Machine) *transcript.Machine {
	t.Helper()
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", func(f fault.Fault) { t.Error(f) })
	if err != nil {
		t.Fatal(err)
	}
	return machine
}

func examineWithHistory(t *testing.T, m *testhome.Machine) (*Report, []session.Report) {
	t.Helper()
	machine := open(t, m)
	history, err := scan.Run(t.Context(), machine, scan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report := Examine(machine, testhome.Repo)
	report.AddHistory(machine, history.Sessions)
	return report, history.Sessions
}

func TestTheListingCostsWhatASessionCounts(t *testing.T) {
	report, sessions := examineWithHistory(t, library(t))
	const characters = len("moor" + "Ties up." + "On arriving." + "tide")
	want := Listing{Agent: "claude-code", Skills: 2, Characters: characters, Budget: 8000, BuiltIn: 6317}
	if !slices.Contains(report.Listings, want) {
		t.Errorf("doctor has %+v, want %+v", report.Listings, want)
	}
	if row := sessions[0].Sessions[0]; row.SkillsOffered != 2 || row.ListingTokens != skills.Tokens(characters) {
		t.Errorf("the session has %d skills and %d tokens", row.SkillsOffered, row.ListingTokens)
	}
}

func TestAnUntrustedSkillIsDisabledEvenIfAnotherHasItsName(t *testing.T) {
	m := testhome.New(t)
	const untrusted = testhome.Repo + "/.gemini/skills/moor"
	m.Write(untrusted+"/SKILL.md", skillFile("moor", "Ours.", ""))
	m.Write(testhome.Home+"/.gemini/skills/moor/SKILL.md", skillFile("moor", "Mine.", ""))
	m.Write(testhome.Home+"/.gemini/trustedFolders.json", `{"`+testhome.Repo+`": "DO_NOT_TRUST"}`)
	usage, _ := withHistory(t, m, testhome.Repo, time.Time{})
	if got := usage[untrusted].UnusedBecause; got != deadweight.Disabled {
		t.Errorf("got %q", got)
	}
}

func TestExplainNamesTheWinnerThatDoctorLeavesStanding(t *testing.T) {
	m := testhome.New(t)
	for _, dir := range []string{personal, project, shared, testhome.Repo + "/.agents/skills/"} {
		m.Write(dir+"moor/SKILL.md", skillFile("moor", "Ties up.", dir))
	}
	explanation, err := explain.Explain(open(t, m), "moor", testhome.Repo, nil)
	if err != nil {
		t.Fatal(err)
	}
	report := examine(t, m)
	winners := map[string]string{}
	for _, view := range explanation.Agents {
		var standing []string
		for _, s := range report.Skills {
			isStanding := func(a Availability) bool { return a.Agent == view.Agent && a.loads() && !a.Hidden }
			if slices.ContainsFunc(s.Agents, isStanding) {
				standing = append(standing, s.Dir)
			}
		}
		if view.Winner != nil {
			winners[view.Agent] = *view.Winner
		}
		if (view.Winner != nil) != (len(standing) == 1) || view.Winner != nil && *view.Winner != standing[0] {
			t.Errorf("%s: explain's winner is %q, and doctor leaves %q", view.Agent, winners[view.Agent], standing)
		}
	}
	if winners["claude-code"] != personal+"moor" || winners["codex"] != "" || winners["opencode"] != "" {
		t.Errorf("the winners are %v", winners)
	}
}

func TestTheCentreGivesDoctorsReasons(t *testing.T) {
	if testing.Short() {
		t.Skip("needs NATS and ClickHouse")
	}
	m := library(t)
	want := map[string]string{
		"moor personal":  "never-chosen",
		"moor project":   "shadowed",
		"tide personal":  "description-dropped",
		"typed personal": "disabled",
		"off personal":   "disabled",
	}

	report, _ := examineWithHistory(t, m)
	onLaptop := map[string]string{}
	for _, s := range report.Skills {
		onLaptop[s.Name+" "+string(s.Scope)] = string(s.UnusedBecause)
	}
	if !maps.Equal(onLaptop, want) {
		t.Errorf("doctor says %v, want %v", onLaptop, want)
	}

	pipeline := pipetest.New(t)
	pipeline.Laptop(m).Collect()
	pipeline.Drain()
	queries := catalog.Queries(catalog.Dashboards()...)
	queries = slices.DeleteFunc(queries, func(q *catalog.Query) bool { return q.Name != "dead-weight" })
	answer, err := catalog.Run(t.Context(), pipeline.Store, catalog.Selection{}, queries...)
	if err != nil {
		t.Fatal(err)
	}
	atCentre := map[string]string{}
	for _, row := range answer.Results["dead-weight"].Rows.Rows {
		skill, scope, reason := row[0], row[1], row[3]
		atCentre[fmt.Sprint(skill, " ", scope)] = fmt.Sprint(reason)
	}
	if !maps.Equal(atCentre, want) {
		t.Errorf("the centre says %v, want %v", atCentre, want)
	}
}
