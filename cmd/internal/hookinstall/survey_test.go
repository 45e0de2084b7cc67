package hookinstall

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

func TestSurveyFollowsTheGuardsLife(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files there have no executable bit")
	}
	const (
		hook    = "/opt/Ann's tools/skilltail-hook"
		user    = testhome.Home + "/.claude/settings.json"
		dropIn  = "/etc/claude-code/managed-settings.d/10.json"
		isReady = "claude-code=ready"
	)
	m, program := testhome.New(t), Program{Binary: "/opt/skilltail", Hook: hook}
	want := func(summary schema.Guards, detail string) {
		t.Helper()
		guards := Survey(m.Host(), agents.All(), Program{})
		if Summarize(guards) != summary || len(guards) > 0 && !strings.Contains(guards[0].Detail, detail) {
			t.Errorf("got %+v, want %s with %q", guards, summary, detail)
		}
	}
	install := func(name string, scope agent.HookScope) {
		t.Helper()
		target := agent.HookTarget{Scope: scope}
		chosen, err := Select(m.Host(), agents.All(), []string{name}, target)
		must(t, err)
		change, err := Install(m.Host(), chosen[0], program, target)
		must(t, err)
		must(t, change.Apply())
	}

	want(schema.NoAgents, "")
	m.Write(user, `{"hooks": {"SessionStart": [{"hooks": [{"command": "/opt/skilltail hook --agent claude-code"}]}]}}`)
	want("claude-code=missing", "")
	install("claude-code", agent.UserHooks)
	want("claude-code=broken", hook)
	m.Write(hook, "")
	want("claude-code=broken", "not executable")
	must(t, os.Chmod(m.Local(hook), 0o755))
	want(isReady, user)
	m.Write(dropIn, `{"allowManagedHooksOnly": true}`)
	want("claude-code=disabled", dropIn)
	m.Write(user, "{")
	want("claude-code=unknown", user)
	install("claude-code", agent.ManagedHooks)
	want(isReady, "managed-settings.json")

	for _, name := range []string{"codex", "copilot-cli", "gemini-cli", "qwen-code"} {
		install(name, agent.UserHooks)
	}
	want(isReady+" codex=unknown copilot-cli=ready gemini-cli=ready qwen-code=ready", "")
	m.Write(testhome.Home+"/.codex/config.toml",
		"[hooks.state.'"+testhome.Home+"/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = 'sha256:ab'\n")
	want(isReady+" codex=ready copilot-cli=ready gemini-cli=ready qwen-code=ready", "")
}
