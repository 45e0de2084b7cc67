package explain_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/explain"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	team     = testhome.Repo + "/.claude/skills/deploy"
	personal = testhome.Home + "/.claude/skills/deploy"
)

func open(t *testing.T, m *testhome.Machine) *transcript.Machine {
	t.Helper()
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", new(fault.Log).Report)
	if err != nil {
		t.Fatal(err)
	}
	return machine
}

// check looks for each text in the explanation or its error. One that starts
// with ! must be absent.
func check(t *testing.T, m *testhome.Machine, name string, texts ...string) {
	t.Helper()
	var out strings.Builder
	if e, err := explain.Explain(open(t, m), name, testhome.Repo, scantest.Run(t, m).Sessions); err != nil {
		out.WriteString(err.Error())
	} else if err := e.WriteText(&out, new(explain.Quotes)); err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if part, absent := strings.CutPrefix(text, "!"); strings.Contains(out.String(), part) == absent {
			t.Errorf("want %q in\n%s", text, &out)
		}
	}
}

func TestSilentShadow(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Ask first.", "steps.md")
	m.Skill(personal, "Just \x1b[2Jpush.")
	testhome.NewClaude("s1").Prompt("deploy it").Skill("deploy", personal).Save(m)
	check(t, m, "/Deploy", "Claude Code loads ~/.claude/skills/deploy", "Copilot CLI loads ~/work/shop/.claude/skills/deploy",
		"OpenCode may load any", "Not found by Codex", "silently hidden", "personal beats project", "-Ask first.", "+Just", "!\x1b",
		"steps.md: removed", "1 substituted", "Turn off ~/.claude/skills/deploy with `skilltail tidy`", "!deploy it")
}

func TestIdenticalCopiesNeedNothing(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Same.")
	m.Skill(personal, "Same.")
	check(t, m, "deploy", "hidden by an identical copy", "!Differences", "!Rename", "!guard")
}

func TestRivalOfAnotherName(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Ask first.")
	rival := m.Skill(testhome.Home+"/.claude/skills/ship", "Push.")
	m.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, rivals: [ship]}]")
	testhome.NewClaude("s1").Prompt("deploy it").Skill("ship", rival).Save(m)
	testhome.NewClaude("s2").Prompt("deploy it").Reply("Done.").Save(m)
	check(t, m, "deploy", "installed rival", "The model chose ship", "In 1 session a prompt asked", "guard: deny")
	check(t, m, "ship", "1 use ", "installed rival", "!The model chose")
}

func TestRestrictedAndMisplacedSkills(t *testing.T) {
	m := testhome.New(t)
	m.Write(team+"/SKILL.md", "---\nname: deploy\ndisable-model-invocation: true\n---\nGo.\n")
	m.Skill(testhome.Repo+"/.agents/skills/lint", "Lint.")
	testhome.NewClaude("s1").Prompt("hello").Save(m)
	check(t, m, "deploy", "runs only when typed", "a description: the model")
	check(t, m, "lint", "Link or copy it into ~/work/shop/.claude/skills")
}

func TestDiffLeavesOutDotfilesAndLinksOut(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Same.", ".env", "notes.md")
	m.Skill(personal, "Same.")
	m.Write(personal+"/.env", "TOKEN=hush\n")
	m.Write(testhome.Home+"/diary", "hush\n")
	m.Link(personal+"/notes.md", testhome.Home+"/diary")
	check(t, m, "deploy", ".env: changed", "notes.md: ", "!hush")
}

func TestLikelyDir(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Go.")
	m.Write("/srv/other/.git/HEAD", "")
	testhome.NewClaude("s1").Prompt("hello").Save(m)
	machine, history := open(t, m), scantest.Run(t, m).Sessions
	for _, c := range [][3]string{{"deploy", testhome.Home, testhome.Repo}, {"lint", testhome.Home, testhome.Home}, {"deploy", "/srv/other", "/srv/other"}} {
		if got := explain.LikelyDir(machine, c[0], c[1], history); got != c[2] {
			t.Errorf("%s from %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestUnknownName(t *testing.T) {
	m := testhome.New(t)
	m.Skill(team, "Go.")
	check(t, m, "delpoy", "did you mean deploy?")
	check(t, m, "zzzzzz", "skilltail doctor", "!did you mean")
}

func TestEveryAgentStatesItsRule(t *testing.T) {
	for _, a := range agents.All() {
		if a.Precedence == "" {
			t.Errorf("%s has no Precedence", a.Name)
		}
	}
}
