package claudecode_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/claudecode"
	"github.com/skilltail/skilltail/schema"
)

func withEnv(m machine, variable, value string) agent.Host {
	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{variable: value}[name] }
	return host
}

func TestFrontmatterSwitches(t *testing.T) {
	for line, want := range map[string]string{
		"disable-model-invocation: True": "save user-only",
		"disable-model-invocation: yes":  "save user-only",
		"disable-model-invocation: on":   "save user-only",
		"disable-model-invocation: 1":    "save user-only",
		"disable-model-invocation: y":    "save",
		"disable-model-invocation: no":   "save",
		`paths: "*.go"`:                  "save deferred",
		"paths:\n  - src/**":             "save deferred",
		`paths: "**"`:                    "save",
		`paths: "**/**"`:                 "save",
		`paths: "**/*"`:                  "save deferred",
		"paths: []":                      "save",
	} {
		m := testhome.New(t)
		m.Write(ours+"/SKILL.md", "---\n"+line+"\n---\n")
		scantest.WantInventory(t, m.Host(), claudecode.Agent, repo, want)
	}
}

func TestWhichSettingsFilesCount(t *testing.T) {
	m := testhome.New(t)
	for name, file := range map[string]string{
		"a": repo + "/.claude/settings.json",
		"b": repo + "/.claude/settings.local.json",
		"c": repo + "/web/.claude/settings.json",
		"d": "/etc/claude-code/managed-settings.d/10-skills.json",
	} {
		m.Skill(home+"/.claude/skills/"+name, "")
		m.Write(file, `{"skillOverrides": {"`+name+`": "off"}}`)
	}
	m.Write("/srv/fix/.git", "gitdir: "+repo+"/.git/worktrees/fix\n")
	scantest.WantInventory(t, m.Host(), claudecode.Agent, repo, "a disabled", "b disabled", "c", "d disabled")
	scantest.WantInventory(t, m.Host(), claudecode.Agent, repo+"/web", "a", "b disabled", "c disabled", "d disabled")
	scantest.WantInventory(t, m.Host(), claudecode.Agent, "/srv/fix", "a", "b disabled", "c", "d disabled")
}

func TestAWorktreeBorrowsWhatItLacks(t *testing.T) {
	for _, worktree := range []string{"/srv/fix", repo + "/.claude/worktrees/fix"} {
		m := testhome.New(t)
		m.Skill(ours, "")
		m.Write(repo+"/.claude/commands/ship.md", "Ship.")
		m.Write(worktree+"/.git", "gitdir: "+repo+"/.git/worktrees/fix\n")
		m.Skill(worktree+"/web/.claude/skills/near", "")
		scantest.WantInventory(t, m.Host(), claudecode.Agent, worktree+"/web", "near", "save", "ship")
		inv := scantest.WantInventory(t, m.Host(), claudecode.Agent, worktree, "save", "ship")
		if c := inv.At(ours); c == nil || c.Scope != schema.ScopeProject {
			t.Errorf("%s borrows %+v", worktree, c)
		}

		m.Skill(worktree+"/.claude/skills/own", "")
		scantest.WantInventory(t, m.Host(), claudecode.Agent, worktree, "own", "ship")
	}
}

func TestPluginsOnly(t *testing.T) {
	m := testhome.New(t)
	installKit(m, "", "")
	m.Skill(kit+"/skills/a", "")
	m.Skill("/etc/claude-code/.claude/skills/org", "")
	m.Skill(ours, "")
	m.Write(repo+"/.claude/settings.json", `{"strictPluginOnlyCustomization": true, "skillOverrides": {"kit:a": "off"}}`)
	for locked, want := range map[string]string{`true`: "save disabled", `["skills"]`: "save disabled", `["hooks"]`: "save", `null`: "save"} {
		m.Write("/etc/claude-code/managed-settings.json", `{"strictPluginOnlyCustomization": `+locked+`}`)
		scantest.WantInventory(t, m.Host(), claudecode.Agent, repo, "org", want, "kit:a")
	}
}

func TestBundledAndSyncedSkills(t *testing.T) {
	const synced = home + "/.claude/skills/synced/"
	with := func(dir, settings string) func(machine, claude) {
		return func(m machine, c claude) {
			m.Skill(dir, "other")
			m.Write(home+"/.claude/settings.json", settings)
			c.Prompt("go")
		}
	}
	run(t, []scenario{
		{"built-ins are off", with(home+"/.claude/skills/loop", `{"disableBundledSkills": true}`), nil},
		{"a synced skill loses", with(synced+"org_user/save", `{}`),
			[]string{"shadow save ./.claude/skills/save > ~/.claude/skills/synced/org_user/save"}},
		{"even to a built-in", with(synced+"loop", `{}`), []string{"shadow loop > ~/.claude/skills/synced/loop"}},
		{"syncing is off", with(synced+"save", `{"syncClaudeAiSkills": false}`), nil},
		{"its full name", func(m machine, c claude) {
			m.Skill(synced+"org_user/pdf", "")
			call(c, "anthropic-skills:pdf")
		}, []string{"use pdf tool instructions personal ~/.claude/skills/synced/org_user/pdf"}},
	})
	inv := scantest.WantInventory(t, withEnv(testhome.New(t), "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "1"), claudecode.Agent, repo)
	if len(inv.WithKey("loop")) > 0 {
		t.Error("the variable left the built-ins on")
	}
}
