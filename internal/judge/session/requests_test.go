package session_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	teamsReview = repo + "/.claude/skills/code-review"
	myReview    = home + "/.claude/skills/review"
	teamsNotes  = repo + "/.claude/skills/release-notes"

	reviewsCode = "Review the current changes for bugs and the team's conventions. Use when asked for a code review."
	reviewsDiff = "Review code changes in a diff, and report bugs before merging."
	askReview   = "Do a code review of my changes"
)

func describe(m machine, dir, description string, keys ...string) {
	m.Write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %q\n%s---\n", path.Base(dir), description, strings.Join(keys, "")))
	m.Touch(dir, testhome.Installed)
}

// requestsOf plays a session beside two skills that review and one that doesn't.
// Each request is "SKILL OUTCOME [<INSTEAD] [+ALSO_FIT]".
func requestsOf(t *testing.T, act func(machine, claude)) (lines []string) {
	t.Helper()
	m, c := testhome.New(t), testhome.NewClaude("s")
	describe(m, teamsReview, reviewsCode)
	describe(m, myReview, reviewsDiff)
	describe(m, teamsNotes, "Write the release notes from the merged pull requests.")
	act(m, c)
	c.Save(m)
	for _, r := range scantest.Check(t, m, scantest.Run(t, m).Lines()...).Sessions[0].Requests {
		line := r.Skill + " " + string(r.Outcome)
		if r.Instead != "" {
			line += " <" + r.Instead
		}
		if len(r.AlsoFit) > 0 {
			line += " +" + strings.Join(r.AlsoFit, ",")
		}
		lines = append(lines, line)
	}
	return lines
}

func TestRequests(t *testing.T) {
	for _, s := range []scenario{
		{"the team's skill runs", func(_ machine, c claude) {
			c.Prompt(askReview).Skill("code-review", teamsReview)
		}, []string{"code-review intended"}},
		{"a personal skill runs instead", func(_ machine, c claude) {
			c.Prompt(askReview).Skill("review", myReview)
		}, []string{"code-review substituted <review"}},
		{"the rival's file is read", func(_ machine, c claude) {
			c.Prompt(askReview).Read(myReview + "/SKILL.md")
		}, []string{"code-review substituted <review"}},
		{"both run", func(_ machine, c claude) {
			c.Prompt(askReview).Skill("review", myReview).Skill("code-review", teamsReview)
		}, []string{"code-review both <review"}},
		{"nothing runs", func(_ machine, c claude) {
			c.Prompt(askReview).Reply("It looks fine.")
		}, []string{"code-review neither"}},
		{"a skill with another job is no substitute", func(m machine, c claude) {
			describe(m, home+"/.claude/skills/weather", "Give the forecast for a city.")
			c.Prompt(askReview).Skill("weather", home+"/.claude/skills/weather")
		}, []string{"code-review neither"}},
		{"what runs after the next prompt doesn't answer", func(_ machine, c claude) {
			c.Prompt(askReview).Reply("It looks fine.").Prompt("thanks").Skill("code-review", teamsReview)
		}, []string{"code-review neither"}},
		{"what is still in the context answers", func(_ machine, c claude) {
			c.Prompt(askReview).Skill("code-review", teamsReview).Prompt(askReview).Reply("It looks fine.")
		}, []string{"code-review intended"}},
		{"the worse outcome is kept", func(_ machine, c claude) {
			c.Prompt(askReview).Skill("review", myReview).Prompt(askReview).Skill("code-review", teamsReview)
		}, []string{"code-review substituted <review"}},
		{"a prompt that is taken back asks nothing", func(_ machine, c claude) {
			c.Prompt(askReview).Prompt("never mind").Reply("All right.")
		}, nil},
		{"a typed name is a choice", func(_ machine, c claude) {
			c.Typed("review", myReview).Reply("It looks fine.")
		}, []string{"review intended"}},
		{"a dismissed pair", func(m machine, c claude) {
			m.Write(repo+"/.skilltail.yaml", "not_rivals: [[code-review, review]]")
			c.Prompt(askReview).Skill("review", myReview)
		}, []string{"review intended"}},
		{"two of the team's skills are contested", func(m machine, c claude) {
			describe(m, repo+"/.claude/skills/code-review-2", reviewsCode)
			c.Prompt(askReview).Skill("code-review-2", repo+"/.claude/skills/code-review-2")
		}, []string{"code-review-2 intended +code-review"}},
		{"a skill that the model may not choose", func(m machine, c claude) {
			describe(m, teamsNotes, "Write the release notes from the merged pull requests.", "disable-model-invocation: true\n")
			c.Prompt("Write the release notes").Reply("Here they are.")
		}, nil},
		{"a later order asks", func(_ machine, c claude) {
			c.Prompt("hello").Reply("Hello.").Prompt("now write the release notes").Reply("Here they are.")
		}, []string{"release-notes neither"}},
		{"a later remark doesn't", func(_ machine, c claude) {
			c.Prompt("hello").Reply("Hello.").Prompt("the release notes were late").Reply("I see.")
		}, nil},
		{"a skill's own trigger tests teach it", func(m machine, c claude) {
			m.Write(teamsNotes+"/evals/triggers.json", `[{"query": "tell customers what shipped this sprint", "should_trigger": true}]`)
			m.Touch(teamsNotes, testhome.Installed)
			c.Prompt("Tell our customers what shipped in the sprint").Reply("Here it is.")
		}, []string{"release-notes neither"}},
	} {
		t.Run(s.name, func(t *testing.T) {
			if got := requestsOf(t, s.act); !slices.Equal(got, s.want) {
				t.Errorf("got %q, want %q", got, s.want)
			}
		})
	}
}
