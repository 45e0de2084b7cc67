package hookinstall

import (
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/agents"
)

func guardable(t *testing.T, host agent.Host) []*agent.Agent {
	names := []string{"claude-code", "codex", "gemini-cli", "copilot-cli", "qwen-code"}
	chosen, err := Select(host, agents.All(), names, agent.HookTarget{})
	must(t, err)
	return chosen
}

func TestWindowsEntriesNameTheirShellAndTimeout(t *testing.T) {
	host, _ := newHome(t)
	host.Home = "C:/Users/dev"
	const start = `if (Test-Path -LiteralPath 'C:/My Tools/skilltail.exe') { & 'C:/My Tools/skilltail.exe' hook --agent `
	want := map[string][]string{
		"claude-code": {`"command": "C:/My Tools/skilltail.exe",`, `"args": [`, `"timeout": 15,`, `"onFailure": "block"`, "|Monitor|"},
		"codex":       {start, "\"timeout\": 15\n"},
		"gemini-cli":  {start, `"timeout": 15000`},
		"copilot-cli": {`"powershell": "` + start, `"timeoutSec": 15,`},
		"qwen-code":   {start, `"shell": "powershell"`, `"timeout": 15000`, "|monitor|", "|notebook_edit|"},
	}
	program := Program{Binary: "C:/My Tools/skilltail.exe", FailClosed: true}
	for _, a := range guardable(t, host) {
		text, err := withEntries("{}", program.setup(host, a, agent.HookTarget{}), program.owns)
		must(t, err)
		for _, part := range want[a.Name] {
			if !strings.Contains(text, part) {
				t.Errorf("%s: no %s in %s", a.Name, part, text)
			}
		}
		if left, err := withEntries(text, agent.HookSetup{}, Program{}.owns); left != "{}" {
			t.Errorf("%s: left %s, %v", a.Name, left, err)
		}
	}
}

func TestTheFirstReleasesEntriesAreUpgradedAndRemoved(t *testing.T) {
	const released = `{"hooks":{"PreToolUse":[{"matcher":"Skill|Bash","hooks":[` +
		`{"type":"command","command":"'/old bin/skilltail' hook --agent claude-code --fail-closed"}]}]}}`
	host, file := newHome(t)
	must(t, os.WriteFile(file, []byte(released), 0o600))
	got := run(t, Install, host, "claude-code", "/bin/skilltail")
	if strings.Contains(got, "old bin") || strings.Count(got, `"timeout"`) != 4 {
		t.Errorf("upgraded to %s", got)
	}
	must(t, os.WriteFile(file, []byte(released), 0o600))
	if got := run(t, Uninstall, host, "claude-code", "/bin/skilltail"); got != "{}" {
		t.Errorf("left %s", got)
	}
}
