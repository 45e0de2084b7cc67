package claudecode_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

type (
	machine = *testhome.Machine
	claude  = *testhome.Claude
	object  = testhome.Object
)

const (
	home, repo = testhome.Home, testhome.Repo

	ours     = repo + "/.claude/skills/save"
	bodyText = "Base directory for this skill: " + ours + "\n\nSave the work."
	usedOurs = "use save tool instructions project ./.claude/skills/save"
	contest  = "contests:\n  - skill: save\n"
)

type scenario struct {
	name string
	act  func(m machine, c claude)
	want []string
}

// run plays each scenario on a machine whose repository has the skill "save".
func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			m, c := testhome.New(t), testhome.NewClaude("s")
			m.Skill(ours, "ours")
			s.act(m, c)
			c.Save(m)
			scantest.Check(t, m, s.want...)
		})
	}
}

func blocks(texts ...string) object {
	var content []any
	for _, text := range texts {
		content = append(content, object{"type": "text", "text": text})
	}
	return object{"content": content}
}

func call(c claude, name string) string {
	return c.Tool("Skill", object{"skill": name}, "Launching", false)
}

// folderless loads a command or a built-in.
func folderless(c claude, name string) {
	c.Record("user", object{"isMeta": true, "sourceToolUseID": call(c, name), "message": blocks("Do it.")})
}

func attach(c claude, attachment object) claude {
	return c.Record("attachment", object{"attachment": attachment})
}

func TestRoutes(t *testing.T) {
	run(t, []scenario{
		{"already loaded", func(_ machine, c claude) {
			c.Record("user", object{"isMeta": true, "sourceToolUseID": call(c.Skill("save", ours), "/save"), "message": object{"content": "Already loaded."}})
		}, []string{usedOurs, usedOurs}},
		{"redirected by a hook", func(_ machine, c claude) { c.Skill("other", ours) }, []string{usedOurs}},
		{"denied", func(_ machine, c claude) {
			c.Tool("Skill", object{"skill": "save"}, "PreToolUse:Skill hook error: no", true)
		}, []string{"failure save tool denied"}},
		{"typed and unknown", func(_ machine, c claude) {
			attach(c.Prompt("/nope"), object{"type": "unknown_command_fallback", "commandName": "nope"})
		}, []string{"failure nope user error"}},
		{"built-in command", func(_ machine, c claude) {
			c.Prompt("<command-name>/clear</command-name>").Prompt("<local-command-stdout></local-command-stdout>")
		}, nil},
		{"mention", func(_ machine, c claude) {
			attach(c.Prompt("see @.claude/skills/save/SKILL.md"), object{"type": "file", "filename": ours + "/SKILL.md"})
		}, []string{"use save read instructions project ./.claude/skills/save"}},
		{"a person's shell", func(_ machine, c claude) {
			c.Prompt("<bash-input>cat " + ours + "/SKILL.md</bash-input>").Prompt("<bash-stdout>ours</bash-stdout><bash-stderr></bash-stderr>")
		}, []string{"use save shell instructions project ./.claude/skills/save"}},
		{"a monitored command", func(_ machine, c claude) {
			c.Tool("Monitor", object{"command": "cat " + ours + "/SKILL.md"}, "Started.", false)
		}, []string{"use save shell instructions project ./.claude/skills/save"}},
		{"decoys", func(_ machine, c claude) { c.Prompt(bodyText).Bash("cat log", bodyText).Reply(bodyText) }, nil},
		{"a call with no name", func(_ machine, c claude) { call(c, "") },
			[]string{"warning 2: a skill was loaded, but the record doesn't say which or by what call"}},
		{"the harness's own message is no reply", func(m machine, c claude) {
			m.Write(repo+"/.skilltail.yaml", contest)
			c.Skill("save", ours).Reply("I ran save.").Record("assistant", object{"message": object{"model": "<synthetic>", "content": "No response."}})
		}, []string{usedOurs, "verdict save intended intended-first named"}},
	})
}

func TestSubagents(t *testing.T) {
	run(t, []scenario{
		{"preload", func(m machine, c claude) {
			message := blocks("<command-name>save</command-name>\n<skill-format>true</skill-format>", bodyText)
			c.Prompt("go").Subagent("a").Record("user", object{"isMeta": true, "message": message}).Save(m)
		}, []string{"use save preload instructions project ./.claude/skills/save subagent"}},
		{"a skill that forks is the caller's use", func(m machine, c claude) {
			call(c, "save")
			c.Subagent("a").Prompt(bodyText).Save(m)
		}, []string{usedOurs}},
		{"cd lasts for one call", func(m machine, c claude) {
			c.Prompt("go").Subagent("a").Bash("cd "+ours+" && cat SKILL.md", "ours").Bash("cat SKILL.md", "text").Save(m)
		}, []string{"use save shell instructions project ./.claude/skills/save subagent"}},
		{"no parent", func(m machine, c claude) { c.Subagent("a").Skill("save", ours).Save(m) }, []string{usedOurs + " subagent"}},
	})
}

func TestCopiedHistory(t *testing.T) {
	run(t, []scenario{
		{"compaction", func(m machine, c claude) {
			m.Write(repo+"/.skilltail.yaml", contest)
			c.Prompt("mail a@b").Record("system", object{"subtype": "compact_boundary"})
			c.Record("user", object{"isCompactSummary": true, "message": blocks("They wanted to save.")})
			attach(c, object{"type": "file", "filename": ours + "/SKILL.md"})
			attach(c, object{"type": "invoked_skills", "skills": []any{object{"name": "save", "content": bodyText}}})
		}, nil},
		{"replayed records", func(m machine, c claude) {
			m.Append(c.Path(), strings.Repeat(c.Skill("save", ours).Typed("save", ours).Take(), 2))
		}, []string{usedOurs, "use save user instructions project ./.claude/skills/save"}},
		{"fork", func(m machine, c claude) {
			history := c.Typed("save", ours).Skill("save", ours).Reply("Done.").Take()
			m.Append(c.Path(), history)
			fork := testhome.NewClaude("fork")
			fork.Now = c.Now
			m.Append(fork.Path(), strings.NewReplacer(
				`"sessionId":"s"`, `"sessionId":"fork"`, `"type":"assistant"`, `"type":"assistant","requestSessionId":"s"`).Replace(history))
			fork.Prompt("again").Skill("save", ours).Save(m)
		}, []string{"session s", "use save user instructions project ./.claude/skills/save", usedOurs, "session fork", usedOurs}},
	})
}

func TestTokensCountOnce(t *testing.T) {
	m, c := testhome.New(t), testhome.NewClaude("s")
	for _, output := range []int{1, 7, 7} {
		usage := object{"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 4, "output_tokens": output}
		c.Record("assistant", object{"message": object{"id": "one", "content": "x", "usage": usage}})
	}
	m.Append(c.Path(), strings.Repeat(c.Reply("Done.").Take(), 2))
	c.Subagent("a").Reply("Done.").Save(m)
	if s := scantest.Check(t, m).Sessions[0].Sessions[0]; s.InputTokens != 207 || s.CachedTokens != 184 || s.OutputTokens != 17 {
		t.Errorf("tokens: %+v", s)
	}
}

func TestLayout(t *testing.T) {
	const cache, worktree = home + "/.claude/plugins/cache/mart/kit/", repo + "/.claude/worktrees/fix"
	install := func(m machine, entries ...any) {
		m.Write(home+"/.claude/settings.json", `{"enabledPlugins": {"kit@mart": true}}`)
		m.Write(home+"/.claude/plugins/installed_plugins.json", testhome.JSONLine(object{"plugins": object{"kit@mart": entries}}))
		m.Skill(cache+"1/skills/save", "one")
		m.Skill(cache+"2/skills/save", "two")
	}
	usedInWorktree := []string{"use save tool instructions project ./.claude/worktrees/fix/.claude/skills/save"}
	run(t, []scenario{
		{"command", func(m machine, c claude) {
			m.Write(repo+"/.claude/commands/ops/ship.md", "Ship.")
			m.Touch(repo+"/.claude/commands", testhome.Installed)
			folderless(c, "ops:ship")
		}, []string{"use ship tool instructions project ./.claude/commands/ops/ship.md"}},
		{"a skill beats a command", func(m machine, c claude) {
			m.Write(home+"/.claude/commands/save.md", "Save.")
			m.Touch(home+"/.claude/commands", testhome.Installed)
			c.Prompt("go")
		}, []string{"shadow save ./.claude/skills/save > ~/.claude/commands/save.md"}},
		{"a command that has since become a skill", func(m machine, c claude) {
			folderless(c, "save")
			m.Touch(ours, c.Now.AddDate(0, 0, 1))
		}, []string{"use save tool instructions unknown"}},
		{"bundled", func(_ machine, c claude) {
			folderless(c, "simplify")
			c.Skill("dataviz", "/tmp/claude-1000/bundled-skills/2.1.358/abc/dataviz")
		}, []string{"use simplify tool instructions bundled", "use dataviz tool instructions bundled"}},
		{"bundled loses", func(m machine, c claude) { m.Skill(home+"/.claude/skills/loop", ""); c.Prompt("go") },
			[]string{"shadow loop ~/.claude/skills/loop >"}},
		{"switched off", func(m machine, c claude) {
			m.Skill(home+"/.claude/skills/save", "mine")
			m.Write(repo+"/.claude/settings.local.json", `{"skillOverrides": {"save": "off"}}`)
			c.Prompt("save")
		}, nil},
		{"start folder before root", func(m machine, c claude) {
			m.Skill(repo+"/web/.claude/skills/save", "web")
			c.Cwd = repo + "/web"
			c.Prompt("go")
		}, []string{"shadow save ./web/.claude/skills/save > ./.claude/skills/save"}},
		{"added folder", func(m machine, c claude) {
			attach(c, object{"type": "environment", "snapshot": object{"additionalWorkingDirectories": []string{"/srv/lib"}}})
			c.Read(m.Skill("/srv/lib/.claude/skills/pack", "") + "/SKILL.md")
		}, []string{"use pack read instructions project /srv/lib/.claude/skills/pack"}},
		{"worktree", func(m machine, c claude) {
			m.Write(worktree+"/.git", "gitdir: "+repo+"/.git/worktrees/fix\n")
			c.Cwd = worktree
			c.Skill("save", m.Skill(worktree+"/.claude/skills/save", "branch"))
		}, usedInWorktree},
		{"worktree removed since", func(_ machine, c claude) {
			c.Cwd = worktree
			c.Skill("save", worktree+"/.claude/skills/save")
		}, usedInWorktree},
		{"worktree entered later", func(m machine, c claude) {
			c.Prompt("go").Cwd = worktree
			c.Skill("save", m.Skill(worktree+"/.claude/skills/save", "branch"))
		}, usedInWorktree},
		{"a plugin hides nothing", func(m machine, c claude) { install(m, object{"installPath": cache + "2"}); call(c, "kit:save") },
			[]string{"use save tool instructions plugin ~/.claude/plugins/cache/mart/kit/2/skills/save"}},
		{"another project's release of a plugin", func(m machine, c claude) {
			install(m, object{"installPath": cache + "1", "projectPath": "/srv/other"}, object{"installPath": cache + "2", "projectPath": repo})
			call(c, "kit:save")
		}, []string{"use save tool instructions plugin ~/.claude/plugins/cache/mart/kit/2/skills/save"}},
		{"a local plugin runs in place", func(m machine, c claude) {
			install(m, object{"installPath": cache + "2"})
			m.Write(home+"/.claude/plugins/known_marketplaces.json", `{"mart": {"source": {"source": "directory", "path": "/srv/mart"}}}`)
			m.Write("/srv/mart/.claude-plugin/marketplace.json", `{"plugins": [{"name": "kit", "source": "./kit"}]}`)
			c.Skill("kit:save", m.Skill("/srv/mart/kit/skills/save", ""))
		}, []string{"use save tool instructions plugin /srv/mart/kit/skills/save"}},
	})
}

func TestConfigDirMovesSkillsAndSessions(t *testing.T) {
	m := testhome.New(t)
	m.Skill(ours, "ours")
	m.Skill(home+"/.claude/skills/save", "ignored")
	m.Skill("/cfg/skills/save", "moved")
	m.Write("/cfg/projects/p/s.jsonl", testhome.NewClaude("s").Prompt("go").Take())
	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{"CLAUDE_CONFIG_DIR": "/cfg"}[name] }
	scantest.RunHost(t, host).Want(t, "shadow save /cfg/skills/save > ./.claude/skills/save silent")
}
