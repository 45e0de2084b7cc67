package agents_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestPresent(t *testing.T) {
	m := testhome.New(t)
	present := func(names ...string) string {
		chosen, err := agent.Present(m.Host(), agents.All(), names...)
		if err != nil {
			return err.Error()
		}
		var got []string
		for _, a := range chosen {
			got = append(got, a.Name)
		}
		return strings.Join(got, " ")
	}
	m.Skill(testhome.Home+"/.agents/skills/tides", "Tides.")
	if got := present(); len(strings.Fields(got)) != len(agents.All()) {
		t.Errorf("with none present: %s", got)
	}
	m.Write(testhome.Home+"/.codex/config.toml", "")
	m.Write(testhome.Home+"/.local/share/opencode/opencode.db", "")
	if got := present(); got != "codex opencode" {
		t.Errorf("with settings and transcripts: %s", got)
	}
	if got := present("gemini-cli"); got != "gemini-cli" {
		t.Errorf("by name: %s", got)
	}
	if got := present("claude"); !strings.Contains(got, "choose from claude-code") {
		t.Errorf("by a wrong name: %s", got)
	}
}
