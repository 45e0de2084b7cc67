package draft

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	parsed, err := policy.Parse("draft", []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return parsed
}

func noJob(*doctor.Skill) intent.Skill { return intent.Skill{} }

func TestExamplesComeFromTheSkillsOwnText(t *testing.T) {
	report := &doctor.Report{
		Repo:   "/shop",
		Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopeProject}},
		Rivals: []doctor.Rival{{AName: "save", BName: "stash"}},
	}
	check := func(job intent.Skill, examples, notExamples []string) {
		t.Helper()
		text := Draft(report, func(*doctor.Skill) intent.Skill { return job }).Text
		if c := parse(t, text).Contests[0]; len(c.Examples) > 0 {
			t.Errorf("examples apply before they are adopted:\n%s", text)
		}
		adopt := strings.NewReplacer("# examples", "examples", "# not_examples", "not_examples", "#   - ", "  - ")
		c := parse(t, adopt.Replace(text)).Contests[0]
		if !slices.Equal(c.Examples, examples) || !slices.Equal(c.NotExamples, notExamples) {
			t.Errorf("got %q and %q from\n%s", c.Examples, c.NotExamples, text)
		}
	}
	check(intent.Skill{}, nil, nil)
	check(intent.Skill{Description: "Save the work. Use it often."}, []string{"Save the work"}, nil)
	check(intent.Skill{
		Description: `Use when someone says "save my place".`,
		Examples:    []string{strings.Repeat("long ", 100), "保存:\n\"进度\""},
		NotExamples: []string{"Save a file", "Save my place"},
	}, []string{`保存: "进度"`, "save my place"}, []string{"Save a file"})
}

func TestOnlySkillsWithARivalGetAContest(t *testing.T) {
	skill := func(name string, scope schema.Scope, version, agent string) doctor.Skill {
		return doctor.Skill{Name: name, Scope: scope, Version: version, Body: "NEVER push.", Agents: []doctor.Availability{{Agent: agent}}}
	}
	drafted := Draft(&doctor.Report{
		Repo: "/shop",
		Skills: []doctor.Skill{
			skill("alone", schema.ScopeProject, "1", "a"), skill("alone", schema.ScopePersonal, "1", "a"), skill("alone", schema.ScopePersonal, "2", "b"),
			skill("hidden", schema.ScopeProject, "1", "a"), skill("hidden", schema.ScopePersonal, "2", "a"),
			skill("save", schema.ScopeProject, "1", "a"), skill("save-2", schema.ScopeProject, "1", "a"), skill("stash", schema.ScopePersonal, "1", "a"),
		},
		Rivals: []doctor.Rival{{AName: "save", BName: "stash"}, {AName: "save-2", BName: "save"}, {AName: "save-2", BName: "stash"}},
	}, noJob)
	var got []string
	for _, c := range parse(t, drafted.Text).Contests {
		got = append(got, c.Skill+":"+strings.Join(c.Rivals, ","))
		if c.Guard != policy.GuardOff || len(c.Constraints) != 1 || !c.Constraints[0].DuringSkill {
			t.Errorf("got %+v", c)
		}
	}
	if strings.Join(got, " ") != "hidden: save:stash,save-2" || drafted.Skills != 4 || drafted.Contests != 2 || drafted.Constraints != 2 {
		t.Errorf("got %v from %+v", got, drafted)
	}
}

func TestOddSkillsCannotSpoilTheDraft(t *testing.T) {
	for _, odd := range []string{"null", "a: b", "a,b", "*", "x\nrules: 1", "x\u2028rules: 1", "x\u0085y", "\xff", "\x1b[2J", "\ufffe", `"'`, "#", `a\`} {
		drafted := Draft(&doctor.Report{
			Repo:   "/shop",
			Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopeProject, Body: "NEVER push; " + odd}, {Name: odd, Scope: schema.ScopeProject}},
			Rivals: []doctor.Rival{{AName: "save", BName: odd, Reason: odd}, {AName: odd, BName: "stash"}},
		}, func(*doctor.Skill) intent.Skill { return intent.Skill{Examples: []string{odd}} })
		got := parse(t, drafted.Text).Contests
		if len(got)+drafted.LeftOut != 2 || got[0].Skill != "save" || got[0].IsRival("other") || strings.Contains(drafted.Text, "\x1b") {
			t.Errorf("%q gave\n%s", odd, drafted.Text)
		}
	}
}

func TestPersonalSkillsAreDeclaredOnlyAtHome(t *testing.T) {
	report := &doctor.Report{
		Repo: "/shop", Home: "/home/dev",
		Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopePersonal}}, Rivals: []doctor.Rival{{AName: "save", BName: "stash"}},
	}
	if drafted := Draft(report, noJob); drafted.Contests != 0 {
		t.Errorf("in a repository:\n%s", drafted.Text)
	}
	report.Repo = report.Home
	if text := Draft(report, noJob).Text; parse(t, text).Contests[0].Scope != schema.ScopePersonal {
		t.Errorf("at home:\n%s", text)
	}
}

func TestSaveReplacesOnlyByForce(t *testing.T) {
	file := filepath.Join(t.TempDir(), policy.FileName)
	check := func(text string, force bool, want string) {
		t.Helper()
		err := Save(file, text, force)
		if got, _ := os.ReadFile(file); string(got) != want || (err == nil) != (text == want) {
			t.Errorf("the file holds %q, want %q; error %v", got, want, err)
		}
	}
	check("first", false, "first")
	check("second", false, "first")
	check("third", true, "third")
}
