package draft

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

const body = "# Steps\nLook around. You must write\na note in notes/x.md. Then stop.\n\n- **NEVER** commit.\n- You MUST NOT push.\n```\nnever code\n```\nWhenever mustard.\n"

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	parsed, err := policy.Parse("draft", []byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return parsed
}

func describedJob(s *doctor.Skill) intent.Skill {
	return intent.Skill{Name: s.Name, Description: s.Description}
}

func TestExamplesComeFromTheSkillsOwnText(t *testing.T) {
	check := func(job intent.Skill, examples, notExamples []string) {
		t.Helper()
		report := &doctor.Report{Repo: "/shop", Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopeProject}}}
		text, _ := Draft(report, func(*doctor.Skill) intent.Skill { return job })
		if c := parse(t, text).Contests[0]; len(c.Examples) > 0 {
			t.Errorf("examples apply before they are adopted:\n%s", text)
		}
		c := parse(t, strings.ReplaceAll(text, "\n    # ", "\n    ")).Contests[0]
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

func TestDemands(t *testing.T) {
	want := []demand{{"NEVER commit.", true, true}, {"You MUST NOT push.", true, true}, {"You must write a note in notes/x.md.", false, false}}
	if got := demands(body); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuggestionsApplyOnlyOnceAdopted(t *testing.T) {
	text, _ := Draft(&doctor.Report{
		Repo:   "/shop",
		Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopeProject, Body: body}, {Name: "stash", Scope: schema.ScopePersonal}},
		Rivals: []doctor.Rival{{AName: "save", BName: "stash", Reason: "alike"}},
	}, describedJob)
	if c := parse(t, text).Contests; len(c) != 1 || c[0].Skill != "save" || len(c[0].Rivals)+len(c[0].Constraints) > 0 || c[0].Guard != policy.GuardOff {
		t.Fatalf("contests: %+v", c)
	}
	adopted := regexp.MustCompile(`(?m)^    # `).ReplaceAllString(text, "    ")
	if _, err := policy.Parse("draft", []byte(adopted)); err == nil || !strings.Contains(err.Error(), "checks nothing") {
		t.Errorf("constraints that are not filled in gave %v", err)
	}
	c := parse(t, strings.ReplaceAll(adopted, "shell: []", "shell: ['^git']")).Contests[0]
	if !c.IsRival("stash") || len(c.Constraints) != 3 || c.Constraints[0].Name != "never-commit" || c.Constraints[0].Never.IsZero() || c.Constraints[2].Must.IsZero() {
		t.Errorf("adopted: %+v", c)
	}
}

func TestOddSkillsCannotSpoilTheDraft(t *testing.T) {
	for _, odd := range []string{"null", "a: b", "a,b", "x\nrules: 1", "x\u2028rules: 1", "x\u0085y", "\xff", "\x1b[2J", "\ufffe", `"'`, "#"} {
		text, contests := Draft(&doctor.Report{
			Repo:   "/shop",
			Skills: []doctor.Skill{{Name: odd, Scope: schema.ScopeProject}, {Name: "save", Scope: schema.ScopeProject, Body: "NEVER " + odd}},
			Rivals: []doctor.Rival{{AName: "save", BName: odd, Reason: odd}},
		}, func(*doctor.Skill) intent.Skill { return intent.Skill{Examples: []string{odd}} })
		if got := parse(t, text).Contests; len(got) != contests || got[contests-1].Skill != "save" || strings.Contains(text, "\x1b") {
			t.Errorf("%q gave\n%s", odd, text)
		}
	}
}

func TestPersonalSkillsAreDeclaredOnlyAtHome(t *testing.T) {
	report := &doctor.Report{Repo: "/shop", Home: "/home/dev", Skills: []doctor.Skill{{Name: "save", Scope: schema.ScopePersonal}}}
	if text, _ := Draft(report, describedJob); len(parse(t, text).Contests) != 0 {
		t.Errorf("in a repository:\n%s", text)
	}
	report.Repo = report.Home
	if text, _ := Draft(report, describedJob); parse(t, text).Contests[0].Scope != schema.ScopePersonal {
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
