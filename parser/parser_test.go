package parser_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser"
	"github.com/skilltail/skilltail/schema"
)

func TestParseFilesGivesRequests(t *testing.T) {
	m := testhome.New(t)
	dir := m.Skill(testhome.Repo+"/.claude/skills/deploy", "Deploy with review.")
	m.Write("/tmp/s.jsonl", testhome.NewClaude("s").Prompt("Please deploy").Skill("deploy", dir).Take())

	sessions, err := parser.ParseFiles(t.Context(), parser.Options{Root: m.Root, Home: testhome.Home}, m.Local("/tmp/s.jsonl"))
	if err != nil || len(sessions) != 1 || len(sessions[0].Requests) != 1 {
		t.Fatalf("got %+v, %v", sessions, err)
	}
	if r := sessions[0].Requests[0]; r.Dir != dir || r.Outcome != schema.OutcomeIntended {
		t.Errorf("got %+v", r)
	}
}

func TestParseFiles(t *testing.T) {
	m := testhome.New(t)
	dir := m.Skill(testhome.Repo+"/.claude/skills/notes", "Take notes.")
	m.Write("/tmp/loose.txt", testhome.NewClaude("s").Prompt("Go").Skill("notes", dir).Take()+"{broken\n")

	var warnings []string
	options := parser.Options{Root: m.Root, Home: testhome.Home, Warn: func(err error) { warnings = append(warnings, err.Error()) }}
	sessions, err := parser.ParseFiles(t.Context(), options, m.Local("/tmp/loose.txt"))
	if err != nil || len(sessions) != 1 || len(sessions[0].Uses) != 1 || sessions[0].Uses[0].Dir != dir {
		t.Fatalf("got %+v, %v", sessions, err)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "loose.txt:5: invalid JSON") {
		t.Errorf("warnings: %q", warnings)
	}
	if _, err := parser.ParseFiles(t.Context(), options, m.Local(dir+"/SKILL.md")); err == nil {
		t.Error("a file that is no transcript was accepted")
	}
}

func TestParseFilesCountsCopiedHistoryOnce(t *testing.T) {
	m := testhome.New(t)
	dir := m.Skill(testhome.Repo+"/.claude/skills/deploy", "Deploy with review.")
	c := testhome.NewClaude("s")
	history := c.Prompt("Please deploy").Skill("deploy", dir).Take()
	m.Write("/tmp/s.jsonl", history)
	m.Write("/tmp/fork.jsonl", strings.ReplaceAll(history+c.Reply("Done.").Take(), `"sessionId":"s"`, `"sessionId":"fork"`))

	options := parser.Options{Root: m.Root, Home: testhome.Home}
	sessions, err := parser.ParseFiles(t.Context(), options, m.Local("/tmp/fork.jsonl"), m.Local("/tmp/s.jsonl"))
	if err != nil || len(sessions) != 2 {
		t.Fatalf("got %+v, %v", sessions, err)
	}
	if s := sessions[0]; s.Session != "s" || len(s.Uses) != 1 || len(s.Requests) != 1 {
		t.Errorf("the original is %+v", s)
	}
	if fork := sessions[1]; len(fork.Uses)+len(fork.Requests) != 0 {
		t.Errorf("the fork is %+v", fork)
	}
}
