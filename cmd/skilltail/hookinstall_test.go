package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestHookInstallWarnsWhereHooksAreOff(t *testing.T) {
	const (
		user    = testhome.Home + "/.claude/settings.json"
		local   = testhome.Repo + "/.claude/settings.local.json"
		managed = "/etc/claude-code/managed-settings.json"
		dropIn  = "/etc/claude-code/managed-settings.d/10-hooks.json"
		off     = `{"disableAllHooks": true}`
		only    = `{"allowManagedHooksOnly": true}`
	)
	type files = map[string]string
	for _, c := range []struct {
		args  string
		files files
		want  string
	}{
		{"claude-code", files{user: off}, user + " sets disableAllHooks"},
		{"claude-code", files{dropIn: only}, dropIn + " sets allowManagedHooksOnly"},
		{"claude-code", files{user: off, managed: `{"disableAllHooks": false}`}, ""},
		{"claude-code --project " + testhome.Repo, files{local: off}, local + " sets disableAllHooks"},
		{"claude-code --managed", files{user: off, managed: only}, ""},
		{"claude-code --managed", files{managed: off}, managed + " sets disableAllHooks"},
		{"qwen-code", files{testhome.Home + "/.qwen/settings.json": off}, "sets disableAllHooks"},
		{"gemini-cli", files{"/etc/gemini-cli/settings.json": `{"hooksConfig": {"enabled": false}}`}, "hooksConfig.enabled"},
	} {
		l := newLaptop(t)
		for file, text := range c.files {
			l.Write(file, text)
		}
		got := l.run(strings.Fields("hook install "+c.args)...).want("installed in", c.want).text
		if strings.Contains(got, "will not run") != (c.want != "") {
			t.Errorf("%s with %v: %s", c.args, c.files, got)
		}
	}
}

func TestHookInstallWritesSharedSettings(t *testing.T) {
	l := newLaptop(t)
	for flag, file := range map[string]string{
		"--managed":                  "/etc/claude-code/managed-settings.json",
		"--project=" + testhome.Repo: testhome.Repo + "/.claude/settings.json",
	} {
		l.run("hook", "install", "claude-code", flag).want("installed in " + file)
		for _, shared := range []string{l.Local(file), filepath.Dir(l.Local(file))} {
			if info, err := os.Stat(shared); err != nil || runtime.GOOS != "windows" && info.Mode()&0o004 == 0 {
				t.Errorf("others can't read %s: %v", shared, err)
			}
		}
		l.run("hook", "uninstall", "claude-code", flag).want("removed from " + file)
	}
	l.run("hook", "install", "codex", "--managed").want("error: the guard has no hook")
	l.run("hook", "install", "gemini-cli").want("not trusted")
}

func TestTheConfiguredPolicyReachesEveryCommand(t *testing.T) {
	l := newLaptop(t)
	l.Skill(testhome.Home+"/.claude/skills/other", "Other.")
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	hook := func() printed {
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs(append(l.Flags(), "hook", "--data", t.TempDir()))
		root.SetIn(strings.NewReader(testhome.JSONLine(testhome.Object{
			"session_id": "s1", "cwd": testhome.Repo, "hook_event_name": "PreToolUse", "tool_use_id": "c1",
			"tool_name": "Bash", "tool_input": testhome.Object{"command": "git push"},
		})))
		root.SetOut(&out)
		root.SetErr(&out)
		if err := root.Execute(); err != nil {
			t.Error(err)
		}
		return printed{t, out.String()}
	}
	t.Setenv("SKILLTAIL_CONFIG", filepath.Join(dir, "config.yaml"))

	// Another key's fault doesn't switch the policy off.
	write("config.yaml", "taem: payments\npolicy: org.yaml\n")
	write("org.yaml", "fail_closed: true\nrules: [{name: no-push, never: {shell: '^git push'}}]\n")
	hook().want(`"deny"`, "no-push")
	l.run("hook", "install", "claude-code", "--dry-run").want("exit 2")

	write("org.yaml", "rules: 7\n")
	for _, command := range []string{"check", "doctor", "explain other", "scan"} {
		l.run(strings.Fields(command)...).want("error: ", "org.yaml")
	}

	write("config.yaml", "polcy: org.yaml\n")
	hook().want("let this through", "polcy")
	l.run("check").want("error: ", "polcy")
	l.run("scan").want("warning: ", "polcy")
}
