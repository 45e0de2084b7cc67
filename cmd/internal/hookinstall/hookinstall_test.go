package hookinstall

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/agents"
)

type planner func(agent.Host, *agent.Agent, Program, agent.HookTarget) (*Change, error)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome returns an empty home, and the local path of Claude Code's settings.
func newHome(t *testing.T) (host agent.Host, settings string) {
	root := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(root, "home", ".claude"), 0o700))
	host, err := agent.NewHost(root, "/home")
	must(t, err)
	host.Getenv = func(string) string { return "" }
	return host, filepath.Join(root, "home", ".claude", "settings.json")
}

// run returns the settings after a change, or nothing if there are none.
func run(t *testing.T, do planner, host agent.Host, name, binary string) string {
	t.Helper()
	return apply(t, do, host, name, Program{Binary: binary})
}

func apply(t *testing.T, do planner, host agent.Host, name string, program Program) string {
	t.Helper()
	chosen, err := Select(host, agents.All(), []string{name}, agent.HookTarget{})
	must(t, err)
	change, err := do(host, chosen[0], program, agent.HookTarget{})
	must(t, err)
	must(t, change.Apply())
	data, _ := host.Disk.ReadFile(change.File, maxSettingsBytes)
	return string(data)
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	for _, original := range []string{
		`{}`,
		`{"z":1e999,"a":"é <&>"}`,
		"\xef\xbb\xbf" + "{\r\n\t\"z\": 1 // one, two\r\n}\r\n",
		"// top\n{\n    \"z\": [1,],\n}\n",
		"{\n  \"hooks\": {\n    // none yet\n  }\n}\n",
		`{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"other hook --agent claude-code"}]}]}}`,
	} {
		host, file := newHome(t)
		must(t, os.WriteFile(file, []byte(original), 0o600))
		first := run(t, Install, host, "claude-code", "/old/skilltail")
		if again := run(t, Install, host, "claude-code", "/old/skilltail"); again != first {
			t.Errorf("a second install changed %s to %s", first, again)
		}
		moved := run(t, Install, host, "claude-code", "/my bin/skilltail")
		if strings.Contains(moved, "/old/") || strings.Count(moved, "'/my bin/skilltail' hook --agent claude-code") != 4 {
			t.Errorf("after moving the binary: %s", moved)
		}
		if got := run(t, Uninstall, host, "claude-code", "/bin/skilltail"); got != original {
			t.Errorf("got %q, want %q", got, original)
		}
	}
}

func TestCreatedFilesAreRemoved(t *testing.T) {
	for _, name := range []string{"claude-code", "codex", "gemini-cli", "copilot-cli", "qwen-code"} {
		host, _ := newHome(t)
		if got := run(t, Install, host, name, "/bin/st"); !strings.Contains(got, "/bin/st hook --agent "+name) {
			t.Errorf("%s: installed %q", name, got)
		}
		if got := run(t, Uninstall, host, name, "/bin/st"); got != "" {
			t.Errorf("%s: left %q", name, got)
		}
	}
}

func TestUsersHookInOurGroupStays(t *testing.T) {
	got, err := withEntries(`{"hooks":{"E":[{"hooks":[{"command":"skilltail hook --agent a"},{"command":"mine"}]}]}}`, agent.HookSetup{}, Program{}.owns)
	if want := `{"hooks":{"E":[{"hooks":[{"command":"mine"}]}]}}`; got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, text := range []string{"{\n\"a\" 1}", "\n[]", "{\n\"hooks\":[]}", "{\"hooks\":\n{\"E\":3}}"} {
		_, err := withEntries(text, agent.HookSetup{Entries: []agent.HookEntry{{Event: "E", Value: 1}}}, Program{}.owns)
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestLinkAndModeStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and Unix modes")
	}
	host, file := newHome(t)
	target := filepath.Join(filepath.Dir(file), "dotfile")
	must(t, os.WriteFile(target, []byte("{}\n"), 0o600))
	must(t, os.Chmod(target, 0o664))
	must(t, os.Symlink("/home/.claude/dotfile", file))
	for _, do := range []planner{Install, Uninstall} {
		run(t, do, host, "claude-code", "/bin/skilltail")
		info, err := os.Stat(target)
		must(t, err)
		if _, err := os.Readlink(file); err != nil || info.Mode().Perm() != 0o664 {
			t.Errorf("link: %v, mode %v", err, info.Mode())
		}
	}
}

func TestEachFormOfEntryReplacesTheOther(t *testing.T) {
	whole := Program{Binary: "/bin/skilltail"}
	small := Program{Binary: "/bin/skilltail", Hook: "/my bin/skilltail-hook"}
	for _, name := range []string{"claude-code", "codex", "gemini-cli", "copilot-cli", "qwen-code"} {
		host, _ := newHome(t)
		first := apply(t, Install, host, name, whole)
		got := apply(t, Install, host, name, small)
		entries := strings.Count(got, "'/my bin/skilltail-hook' --agent "+name)
		if entries != strings.Count(first, "--agent") || strings.Contains(got, " hook --agent") {
			t.Errorf("%s: with skilltail-hook: %s", name, got)
		}
		if got := apply(t, Install, host, name, whole); got != first {
			t.Errorf("%s: without it again: %s", name, got)
		}
		apply(t, Install, host, name, small)
		if got := apply(t, Uninstall, host, name, whole); got != "" {
			t.Errorf("%s: left %q", name, got)
		}
	}
}

func TestOnlyTheGuardsCommandsAreOurs(t *testing.T) {
	for command, want := range map[string]bool{
		`skilltail-hook --agent codex`:                       true,
		`& 'C:\My Tools\skilltail-hook.exe' --agent codex`:   true,
		`& 'C:\My Tools\skilltail.exe' hook --agent codex`:   true,
		`/bin/skilltail-hook --agent codex --data '/a hook'`: true,
		`test -x /a && exec /bin/other --agent codex`:        false,
		`/bin/skilltail-hook-logger --agent codex`:           false,
		`/bin/skilltail explain --agent codex`:               false,
		`/skilltail-hook/mine --agent codex`:                 false,
	} {
		if got := (Program{}).owns(command); got != want {
			t.Errorf("%s: ours = %t", command, got)
		}
	}
}
