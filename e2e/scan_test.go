package e2e

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestScanSummary(t *testing.T) {
	m := shadowedMachine(t)
	scan := func(args ...string) ran { return run(t, append(append([]string{"scan"}, m.Flags()...), args...)...) }
	scan().want(t, 0, "No transcripts found", "Claude Code /home/dev/.claude/projects")

	c := testhome.NewClaude("s")
	c.Prompt("Please deploy").Skill("deploy", ownDeploy).Save(m)
	m.Append(c.Path(), "not json\n")
	scan().want(t, 0, "1 skill use", "deploy ~/.claude/skills/deploy ~/work/shop/.claude/skills/deploy 1",
		"turn off ~/.claude/skills/deploy", "warning: "+c.Path()+":5: the text is not a JSON object")
	scan("--since", "1d").want(t, 0, "No sessions")
	scan("--since", "last week").want(t, 2, "such as 2026-12-01")
	scan("--format", "xml").want(t, 2, "choose table, json or csv")
	scan("missing.jsonl").want(t, 2, "missing.jsonl: no such file")

	m.Write("/org.yaml", "contests:\n  - skil: deploy\n")
	scan("--policy", m.Local("/org.yaml")).want(t, 2, `org.yaml:2: unknown key "skil"`)
}

func TestScanKeepsHostileNamesInert(t *testing.T) {
	m := testhome.New(t)
	dir := m.Skill(testhome.Repo+"/.claude/skills/=cmd()\x1b[2J", "Text.")
	testhome.NewClaude("s").Prompt("Go").Read(dir + "/SKILL.md").Save(m)
	for format, want := range map[string]string{"table": "=cmd()\uFFFD[2J", "csv": ",'=cmd()\uFFFD[2J,", "json": `"=cmd()\u001b[2J"`} {
		if out := run(t, append(m.Flags(), "scan", "--format", format)...).want(t, 0, want); strings.Contains(out.stdout, "\x1b") {
			t.Errorf("%s holds an escape", format)
		}
	}
}
