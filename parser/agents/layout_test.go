package agents_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/codex"
	"github.com/skilltail/skilltail/parser/internal/copilot"
	"github.com/skilltail/skilltail/parser/internal/gemini"
	"github.com/skilltail/skilltail/parser/internal/opencode"
	"github.com/skilltail/skilltail/parser/internal/qwen"
)

func TestFieldsThatEachAgentNeeds(t *testing.T) {
	m := testhome.New(t)
	m.Write(testhome.Repo+"/.agents/skills/mute/SKILL.md", "---\nname: mute\n---\n")
	m.Write(testhome.Repo+"/.agents/skills/nameless/SKILL.md", "---\ndescription: Helps.\n---\n")
	m.Write(testhome.Repo+"/.agents/skills/spaced/SKILL.md", "---\nname: two words\ndescription: Helps.\n---\n")
	for a, want := range map[*agent.Agent][]string{
		codex.Agent:    {"mute unloadable", "nameless", "two words"},
		copilot.Agent:  {"mute", "nameless", "two words"},
		gemini.Agent:   {"mute unloadable", "nameless unloadable", "two words"},
		opencode.Agent: {"mute user-only", "nameless unloadable", "two words"},
		qwen.Agent:     {"mute unloadable", "nameless unloadable", "two words unloadable"},
	} {
		scantest.WantInventory(t, m.Host(), a, testhome.Repo, want...)
	}
}
