package catalog_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func wantRows(t *testing.T, db *store.Store, selection catalog.Selection, want map[string]string) {
	t.Helper()
	for name, rows := range want {
		if got := brief(run(t, db, selection, name).Results[name]); got != rows {
			t.Errorf("%s under %+v:\n got %s\nwant %s", name, selection, got, rows)
		}
	}
}

// install is a personal copy in shop's library. An until of 0 leaves it current.
func install(skill, version string, standing schema.Standing, since, until int) schema.Install {
	return schema.Install{
		Row: schema.Row{ID: fmt.Sprint(skill, since)}, Slot: skill, Agent: "claude-code", Repo: "shop", Skill: skill, Dir: "~/" + skill,
		Scope: schema.ScopePersonal, Version: version, Standing: standing, ListingTokens: 10,
		ModifiedAt: catalogtest.Day(since), Since: catalogtest.Day(since), Until: catalogtest.Day(max(since, until)), Current: until == 0,
	}
}

func librarySession(day int, model string, rows schema.Rows) schema.Update {
	update := testenv.UseOf(fmt.Sprint("s", day), "")
	update.StartedAt, update.Repo, update.Machine, update.Model, update.Rows = catalogtest.Day(day), "shop", "m", model, rows
	update.Sessions = []schema.Session{{
		Row: schema.Row{ID: update.Session}, EndedAt: update.StartedAt, ListingTokens: 50, InputTokens: 1000, CachedTokens: 600, OutputTokens: 70, Bare: []string{"cut"},
	}}
	return update
}

func useOn(day int, skill string, part schema.Part) schema.Use {
	return schema.Use{
		Row: schema.Row{ID: skill}, At: catalogtest.Day(day).Add(time.Hour), Skill: skill, Dir: "~/" + skill, Scope: schema.ScopePersonal,
		Version: "v1", Via: schema.ViaRead, Part: part, Tokens: 100,
	}
}

func TestInventory(t *testing.T) {
	db := testenv.ClickHouse(t)
	const offered = schema.StandingOffered
	inBlog := install("lint", "v1", offered, 4, 0)
	inBlog.ID, inBlog.Slot, inBlog.Repo = "blog", "blog", "blog"
	sendMachineRows(t, db, "web", map[string]schema.MachineRows{"a": {Installs: []schema.Install{
		install("lint", "v1", offered, 1, 3), install("lint", "v2", offered, 3, 0), install("gone", "v1", schema.StandingDisabled, 1, 3),
	}}})
	sendMachineRows(t, db, "ops", map[string]schema.MachineRows{"b": {Installs: []schema.Install{install("lint", "v1", offered, 4, 0), inBlog}}})
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"library-totals":   "1 2 0 2",
		"installed-skills": "lint personal  2 2 2 0  2",
		"library-sizes":    "blog claude-code 1 1 1 1 10; shop claude-code 2 1 1 1 10",
	})
	wantRows(t, db, catalog.Selection{Values: values{"team": {"ops"}}}, map[string]string{
		"library-totals": "1 1 0 1", "stale-copies": "", "differing-copies": "lint personal  m ~/lint v1  Mar4",
	})
	from := catalogtest.Day(2).Truncate(24 * time.Hour)
	rows := run(t, db, catalog.Selection{From: from, To: from.AddDate(0, 0, 30)}, "installs-over-time").Results["installs-over-time"]
	if len(rows.Rows.Rows) != 30 {
		t.Fatalf("30 days gave %s", brief(rows))
	}
	rows.Rows.Rows = rows.Rows.Rows[:4]
	if got := brief(rows); got != "Mar2 1 0 0 1; Mar3 1 0 0 0; Mar4 3 0 0 0; Mar5 3 0 0 0" {
		t.Errorf("installs over time: %s", got)
	}
}

func TestDeadWeightAndCost(t *testing.T) {
	db := testenv.ClickHouse(t)
	const offered = schema.StandingOffered
	hidden, older := install("read", "v0", schema.StandingShadowed, 2, 0), install("older", "v1", offered, 2, 0)
	hidden.ID, hidden.Slot, hidden.Scope, hidden.Dir = "hidden", "hidden", schema.ScopeProject, "p/read"
	older.ModifiedAt = catalogtest.Day(0)
	late := install("late", "v1", offered, 9, 0)
	late.ModifiedAt = catalogtest.Day(0)
	sendMachineRows(t, db, "", map[string]schema.MachineRows{
		"laptop": {Installs: []schema.Install{
			hidden, older, late, install("read", "v1", offered, 2, 0), install("cut", "v1", offered, 2, 0), install("off", "v1", schema.StandingDisabled, 2, 0),
			install("edited", "v1", offered, 2, 4), install("edited", "v2", offered, 4, 0),
			install("back", "v1", offered, 2, 3), install("back", "v1", offered, 5, 0), install("gone", "v1", offered, 2, 6),
		}},
		"idle": {Installs: []schema.Install{older}},
	})
	forEdit, changed := useOn(3, "edited", schema.PartInstructions), useOn(5, "read", schema.PartResource)
	forEdit.ForEdit, changed.Changed = true, true
	catalogtest.Insert(t, db, librarySession(1, "small", schema.Rows{}),
		librarySession(3, "small", schema.Rows{Uses: []schema.Use{forEdit}}), librarySession(5, "small", schema.Rows{Uses: []schema.Use{changed}}))
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"dead-weight": "older personal  never-chosen 1 3 Mar1 Mar5 unknown 0 0; cut personal  description-dropped 1 2 Mar3 Mar5 unknown 0 0; " +
			"edited personal  never-chosen 1 2 Mar3 Mar5 unknown 0 0; off personal  disabled 1 2 Mar3 Mar5 unknown 0 0; " +
			"read project shop shadowed 1 2 Mar3 Mar5 unknown 0 0; back personal  never-chosen 1 1 Mar5 Mar5 unknown 0 0",
		"context-totals":     "3 2 150 75 100 100 3000 1800 210",
		"context-by-repo":    "shop 3 2 150 75 100 100 3000 1800 210",
		"context-by-skill":   "older 0 30 <nil> 0 0; edited 1 20 20 100 0; read 1 20 20 0 100; back 0 10 <nil> 0 0; cut 0 0 <nil> 0 0",
		"versions-run":       "read personal v1 shop 1 1 Mar5 Mar5; edited personal v1 shop 1 1 Mar3 Mar3",
		"changed-in-session": "s5 m read ~/read v1 1 Mar5",
	})
	wantRows(t, db, catalog.Selection{From: catalogtest.Day(6)}, map[string]string{"dead-weight": ""})
}

func TestIncidentalUseLeavesDeadWeight(t *testing.T) {
	db := testenv.ClickHouse(t)
	sendMachineRows(t, db, "", map[string]schema.MachineRows{
		"laptop": {Installs: []schema.Install{install("found", "v1", schema.StandingOffered, 2, 0)}},
	})
	hit := useOn(3, "found", schema.PartInstructions)
	hit.Incidental = true
	catalogtest.Insert(t, db, librarySession(3, "small", schema.Rows{Uses: []schema.Use{hit}}))
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"dead-weight":  "found personal  never-chosen 1 1 Mar3 Mar3 unknown 0 0",
		"versions-run": "found personal v1 shop 1 1 Mar3 Mar3",
	})
}

func inRepository(row schema.Install, repo string) schema.Install {
	row.ID += repo
	row.Slot += repo
	row.Repo, row.Scope, row.Dir = repo, schema.ScopeProject, "p/"+row.Skill
	return row
}

func TestStaleOnlyAgainstTheRepositorysLaterVersion(t *testing.T) {
	// Each skill has a copy on five machines: its version, and the day of its files.
	type held struct {
		version string
		day     int
	}
	machines := map[string]schema.MachineRows{}
	for skill, copies := range map[string][]held{
		"pulled":   {{"v2", 3}, {"v2", 4}, {"v1", 1}, {"v1", 9}, {"v1", 1}},
		"edited":   {{"v1", 1}, {"v1", 1}, {"v1", 1}, {"v1", 1}, {"mine", 9}},
		"tied":     {{"aa", 1}, {"aa", 1}, {"aa", 1}, {"ff", 1}, {"ff", 1}},
		"personal": {{"v2", 3}, {"v2", 4}, {"v1", 1}, {"v1", 1}, {"v1", 1}},
		"unknown":  {{"v2", 3}, {"v2", 3}, {"", 1}, {"", 1}, {"", 1}},
	} {
		for i, c := range copies {
			row := install(skill, c.version, schema.StandingOffered, c.day, 0)
			if skill != "personal" {
				row = inRepository(row, "shop")
			}
			name := fmt.Sprint("m", i)
			machines[name] = schema.MachineRows{Installs: append(machines[name].Installs, row)}
		}
	}
	db := testenv.ClickHouse(t)
	sendMachineRows(t, db, "", machines)
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"library-totals": "5 25 3 5",
		"installed-skills": "pulled project shop 5 5 2 3 v2 0; personal personal  5 5 2 0  2; tied project shop 5 5 2 0  2; " +
			"edited project shop 5 5 2 0 v1 1; unknown project shop 5 5 1 0 v2 0",
	})
	wantRows(t, db, catalog.Selection{Values: values{"skill": {"edited"}}}, map[string]string{
		"stale-copies": "", "differing-copies": "edited project shop m p/edited mine v1 Mar9",
	})
}

func TestDeadWeightNamesASkillOnceAndSparesOneInUse(t *testing.T) {
	old, busy := install("old", "v1", schema.StandingOffered, 1, 0), install("busy", "v1", schema.StandingOffered, 1, 0)
	db := testenv.ClickHouse(t)
	sendMachineRows(t, db, "", map[string]schema.MachineRows{
		"laptop": {Installs: []schema.Install{inRepository(old, "shop"), inRepository(old, "blog"), busy}},
	})
	forEdit := useOn(3, "old", schema.PartInstructions)
	forEdit.ForEdit, forEdit.Scope = true, schema.ScopeProject
	inBlog := librarySession(4, "small", schema.Rows{Uses: []schema.Use{useOn(4, "busy", schema.PartInstructions)}})
	inBlog.Repo = "blog"
	catalogtest.Insert(t, db, librarySession(3, "small", schema.Rows{Uses: []schema.Use{forEdit}}), inBlog)

	const neverChosen = " never-chosen The model was offered it, and never took it: improve its description, or delete it. unknown "
	wantRows(t, db, catalog.Selection{}, map[string]string{"unused-skills": "old project blog, shop" + neverChosen + "1 2 1"})
	wantRows(t, db, catalog.Selection{Values: values{"repo": {"shop"}}}, map[string]string{
		"unused-skills": "old project shop" + neverChosen + "1 1 1; " +
			"busy personal  never-chosen It is in use outside these filters: keep it. unknown 1 1 0",
	})
}

func TestLibraryLinksKeepTheCopy(t *testing.T) {
	library, _ := catalog.FindDashboard("library")
	for _, panel := range library.Panels {
		for variable, column := range map[string]string{"scope": "scope", "owner": "home"} {
			has := slices.ContainsFunc(panel.Query.Columns, func(c catalog.Column) bool { return c.Name == column })
			for _, link := range panel.Links {
				if has && link.Dashboard == "skill" && link.Set[variable] != column {
					t.Errorf("%s: the link on %s drops the %s", panel.Title, link.Column, column)
				}
			}
		}
	}
}

func TestUpkeep(t *testing.T) {
	db := testenv.ClickHouse(t)
	write := func(day int, skill string, change schema.Change) schema.Write {
		return schema.Write{Row: schema.Row{ID: skill + string(change)}, At: catalogtest.Day(day), Skill: skill, Dir: "~/" + skill, Scope: schema.ScopePersonal, Change: change}
	}
	forEdit, script := useOn(3, "b", schema.PartInstructions), useOn(4, "a", schema.PartScript)
	forEdit.ForEdit, script.File, script.FileVersion = true, "run.sh", "f2"
	failure := func(why schema.Why) schema.Failure {
		return schema.Failure{Row: schema.Row{ID: string(why)}, At: catalogtest.Day(4), Skill: "a", Part: schema.PartScript, Why: why, File: "run.sh", FileVersion: "f2"}
	}
	catalogtest.Insert(t, db,
		librarySession(1, "small", schema.Rows{
			Writes: []schema.Write{write(1, "a", schema.ChangeCreated), write(1, "a", schema.ChangeEdited), write(1, "b", schema.ChangeCreated)},
			Uses:   []schema.Use{useOn(1, "c", schema.PartInstructions)},
		}),
		librarySession(3, "large", schema.Rows{
			Writes: []schema.Write{write(3, "a", schema.ChangeEdited), write(3, "b", schema.ChangeEdited), write(3, "c", schema.ChangeEdited), write(3, "d", schema.ChangeDeleted)},
			Uses:   []schema.Use{forEdit},
		}),
		librarySession(4, "other", schema.Rows{Uses: []schema.Use{script}, Failures: []schema.Failure{failure(schema.WhyError), failure(schema.WhyDenied)}}))
	seen := func(day int, version string, state schema.ScriptState) schema.Script {
		return schema.Script{Row: schema.Row{ID: version}, Skill: "a", Dir: "~/a", Scope: schema.ScopePersonal, File: "run.sh", FileVersion: version, Since: catalogtest.Day(day), State: state}
	}
	// An agent created a on the laptop. It was on the other machine already.
	sendMachineRows(t, db, "", map[string]schema.MachineRows{
		"laptop": {Scripts: []schema.Script{seen(1, "f1", schema.ScriptOriginal), seen(3, "f2", schema.ScriptChanged)}},
		"other":  {Scripts: []schema.Script{seen(1, "f1", schema.ScriptOriginal)}},
	})
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"upkeep-totals":    "2 3 1 1 1 0.5 2 1 1 0.5 4",
		"upkeep-by-model":  "small 2 0 0 2 1 0.5 2 1 1 0.5 2; large 0 3 1 -1 0 <nil> 0 <nil> 0 <nil> 4",
		"writes-over-time": "Mar1 2 0 0; Mar3 0 3 1",
		"script-runs":      "a run.sh f2 changed 2 1 0.5 1 Mar4",
		"changed-scripts":  "a run.sh f2 changed personal  1 m Mar3; a run.sh f1 new personal  1 m Mar1",
	})
	wantRows(t, db, catalog.Selection{Values: values{"model": {"small"}}}, map[string]string{"upkeep-totals": "2 0 0 2 1 0.5 2 1 1 0.5 2"})
}

func TestTimelineShowsTheGuard(t *testing.T) {
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, librarySession(1, "small", schema.Rows{
		Uses: []schema.Use{useOn(1, "deploy", schema.PartInstructions)},
		Decisions: []schema.Decision{
			{Row: schema.Row{ID: "1"}, At: catalogtest.Day(1), Action: schema.GuardDeny, Via: schema.ViaTool, Contest: "deploy", Rival: "ship", RivalDir: "~/ship", RivalScope: schema.ScopePersonal, RivalVersion: "aa"},
			{Row: schema.Row{ID: "2"}, At: catalogtest.Day(1).Add(2 * time.Hour), Action: schema.GuardWarn, Rule: "no-git"},
		},
	}))
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"session-timeline": "s1 Mar1 denied tool, by the guard, as a rival of deploy ship ~/ship personal aa; " +
			"s1 Mar1 used read, instructions deploy ~/deploy personal v1; s1 Mar1 warned by the guard, for the rule no-git",
	})
}
