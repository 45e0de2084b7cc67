package guard_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/guard"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestEveryAgentIsGuarded(t *testing.T) {
	for _, d := range dialects() {
		for _, told := range []string{d.name, ""} {
			t.Run(d.name+"/--agent="+told, func(t *testing.T) {
				w := newWorld(t, d, denyRivals+rules)
				w.guard.AgentName = told
				w.passes(w.start())
				w.denies(w.run("cat "+w.rival+"/SKILL.md"), w.intended+"/SKILL.md")
				w.passes(w.run("cat " + w.intended + "/SKILL.md"))
				w.denies(w.run("make && git push origin --force"), "no-force-push")
				if d.load != "" {
					w.denies(w.view(w.rival + "/SKILL.md"))
					w.passes(w.call("handover"))
					w.denies(w.call("handover-2"), "Use the skill")
				}
				w.passes(w.prompt("Please edit the handover-2 skill."))
				w.passes(w.run("cat " + w.rival + "/SKILL.md"))
				w.denies(w.run("sh " + w.rival + "/run.sh"))

				log := w.logged()
				if log[0].Snapshot == nil || log[0].Enforced["handover"] != "deny" || log[0].Agent != d.name || log[0].Session != "s1" {
					t.Errorf("snapshot: %+v", log[0])
				}
				if got := log[1].Decision; got.Action != "deny" || got.Contest != "handover" || got.Via != "shell" || got.Rival.Dir != w.rival {
					t.Errorf("decision: %+v", got)
				}
			})
		}
	}
}

func TestRoutesToARival(t *testing.T) {
	w := claudeWorld(t, denyRivals)
	w.Link(testhome.Repo+"/notes.md", w.rival+"/SKILL.md")
	w.Write("/opt/kit/tool/SKILL.md", "Commit.")
	w.Link(testhome.Home+"/.claude/skills/handover-3", "/opt/kit/tool")
	w.Write(testhome.Repo+"/.claude/commands/handover-4.md", "Commit.")
	for _, command := range []string{
		"cd .claude/skills && head handover-2/SKILL.md", "cat .claude/skills/*/SKILL.md", "grep -r . " + w.rival,
		"cat notes.md", "cat /opt/kit/tool/SKILL.md", "cat .claude/commands/handover-4.md",
	} {
		w.denies(w.run(command), "rival")
	}
	w.denies(w.tool("Grep", object{"pattern": ".", "path": w.rival, "output_mode": "content"}))
	for _, command := range []string{
		"ls -R " + w.rival, "echo more >> " + w.rival + "/SKILL.md", "sed -i s/a/b/ " + w.rival + "/SKILL.md",
		"rm -r " + w.rival, "grep -r TODO .", "echo handover-2",
	} {
		w.passes(w.run(command))
	}
	w.passes(w.tool("Edit", object{"file_path": w.rival + "/SKILL.md"}))
}

func TestEveryAgentsSearchOfARival(t *testing.T) {
	for _, c := range []struct {
		agent, tool string
		input       func(dir string) object
	}{
		{"claude-code", "Grep", func(dir string) object { return object{"path": dir, "output_mode": "content"} }},
		{"gemini-cli", "grep_search", func(dir string) object { return object{"dir_path": dir} }},
		{"gemini-cli", "search_file_content", func(dir string) object { return object{"path": dir} }},
		{"gemini-cli", "read_many_files", func(dir string) object { return object{"include": []string{"README.md", dir + "/**"}} }},
		{"gemini-cli", "read_many_files", func(dir string) object { return object{"paths": []string{dir + "/SKILL.md"}} }},
		{"qwen-code", "grep_search", func(dir string) object { return object{"path": dir} }},
		{"copilot-cli", "grep", func(dir string) object { return object{"paths": dir, "output_mode": "content"} }},
	} {
		t.Run(c.agent+" "+c.tool, func(t *testing.T) {
			all := dialects()
			w := newWorld(t, all[slices.IndexFunc(all, func(d dialect) bool { return d.name == c.agent })], denyRivals)
			w.denies(w.tool(c.tool, c.input(w.rival)), "rival")
			w.denies(w.tool(c.tool, c.input(w.skills+"/handover-2")), "rival")
			w.passes(w.tool(c.tool, c.input(w.intended)))
			w.passes(w.tool(c.tool, c.input(testhome.Repo)))
		})
	}
}

func TestWarningIsRepeatedAfterTheCall(t *testing.T) {
	events := map[string]string{"gemini-cli": "AfterTool", "qwen-code": "PostToolUse"}
	for _, d := range dialects() {
		if events[d.name] == "" {
			continue
		}
		t.Run(d.name, func(t *testing.T) {
			w := newWorld(t, d, "fail_closed: true\ncontests: [{skill: handover, rivals: [handover-2], guard: warn}]\n"+rules)
			after := func(tool string, input object) string {
				response := object{"llmContent": "File: " + w.rival + "/SKILL.md\nL1: ---"}
				return w.send(events[d.name], object{"tool_name": tool, "tool_input": input, "tool_use_id": "c1", "tool_response": response})
			}
			w.warns(after(d.load, object{d.loadKey: "handover-2"}), `"additionalContext":"skilltail: `, "is a rival")
			w.warns(after(d.read, object{d.readKey: w.rival + "/SKILL.md"}), "is a rival")
			w.warns(after(d.shell, object{"command": "cat " + w.rival + "/SKILL.md"}), "is a rival")
			w.warns(after("grep_search", object{"path": w.rival}), "is a rival")
			w.passes(after("grep_search", object{"path": testhome.Repo}))
			w.passes(after(d.load, object{d.loadKey: "handover"}))
			w.passes(after(d.shell, object{"command": "git push --force"}))
			w.passes(after(d.shell, object{"command": "echo 'unclosed"}))
			if records := w.logged(); len(records) > 0 {
				t.Errorf("logged after the call: %+v", records)
			}

			w.prompt("allow handover-2 for this session")
			w.passes(after(d.load, object{d.loadKey: "handover-2"}))

			// A call that ran under a stricter guard was approved.
			w = newWorld(t, d, strings.Replace(denyRivals, "guard: deny", "guard: ask", 1))
			w.passes(after(d.load, object{d.loadKey: "handover-2"}))
		})
	}
}

func TestTypedRivals(t *testing.T) {
	w := claudeWorld(t, denyRivals)
	w.passes(w.prompt("/handover-2 fix it"))
	w.denies(w.send("UserPromptExpansion", object{"command_name": "handover-2"}))
	w.passes(w.send("UserPromptExpansion", object{"command_name": "handover"}))

	w = newWorld(t, dialects()[1], denyRivals)
	w.denies(w.prompt("use $handover-2"))
	w.passes(w.prompt("use $handover, not $handover-9 or $HOME"))

	w = newWorld(t, dialects()[3], denyRivals)
	w.denies(w.send("UserPromptExpansion", object{"command_name": "handover-2", "prompt": "Base directory for this skill: " + w.rival + "\n\nCommit."}))

	// Copilot's prompt hook can't block.
	w = newWorld(t, dialects()[4], denyRivals)
	w.warns(w.prompt("/handover-2"), "rival")
	if got := w.logged()[0].Decision.Action; got != "warn" {
		t.Errorf("logged as %s", got)
	}
}

func TestRivalThroughTheTargetOfItsLink(t *testing.T) {
	for _, target := range []string{testhome.Home + "/.claude/skills/pack/pause/SKILL.md", "/opt/pack/pause/SKILL.md"} {
		w := claudeWorld(t, denyRivals)
		pack := w.Skill(testhome.Home+"/.claude/skills/pack", "Many things.")
		w.Write(target, "Commit.")
		w.Link(testhome.Home+"/.claude/skills/handover-3/SKILL.md", target)
		w.denies(w.view(target), "handover-3")
		w.denies(w.run("rtk read "+target), "handover-3")
		w.passes(w.view(pack + "/SKILL.md"))
	}
}

func TestHidingCopy(t *testing.T) {
	w := claudeWorld(t, denyRivals)
	personal := w.Skill(testhome.Home+"/.claude/skills/handover", "Mine.")
	w.warns(w.start(), personal, w.intended)
	w.denies(w.call("handover"), "Read", w.intended+"/SKILL.md")
	w.denies(w.call("handover-2"), "Read", w.intended+"/SKILL.md")
	w.passes(w.view(w.intended + "/SKILL.md"))
	w.prompt("Update the handover")
	w.denies(w.view(personal + "/SKILL.md"))
	w.prompt("Update my handover skill")
	w.passes(w.view(personal + "/SKILL.md"))
	w.denies(w.call("handover"))

	w.Skill(personal, "Never commit.")
	w.passes(w.start())
	w.passes(w.call("handover"))
}

func TestHiddenCopyOutsideTheProjectMayNeedAccess(t *testing.T) {
	w := claudeWorld(t, "contests: [{skill: handover, scope: personal, guard: deny}]\n")
	personal := w.Skill(testhome.Home+"/.claude/skills/handover", "Mine.")
	w.denies(w.view(w.intended+"/SKILL.md"), personal+"/SKILL.md", "ask the user for access")
}

func TestWarnOffAndLifted(t *testing.T) {
	w := claudeWorld(t, strings.Replace(denyRivals, "deny", "warn", 1))
	w.warns(w.call("handover-2"), "rival")
	w.Write(policyFile, strings.Replace(denyRivals, "deny", "off", 1))
	w.passes(w.call("handover-2"))

	w = claudeWorld(t, denyRivals+rules)
	w.guard.Host.Getenv = func(name string) string { return map[string]string{guard.Variable: "off"}[name] }
	w.start()
	w.passes(w.call("handover-2"))
	w.denies(w.tool("Write", object{"file_path": "secrets/key"}), "keeps-secrets")
	if enforced := w.logged()[0].Enforced; len(enforced) > 0 {
		t.Errorf("logged as enforced: %v", enforced)
	}
}

func TestPolicyFollowsASessionOutOfItsRepository(t *testing.T) {
	w := claudeWorld(t, denyRivals+rules)
	w.start()
	w.cwd = "/tmp"
	w.denies(w.run("git push --force"))
	w.denies(w.call("handover-2"))
}

func TestFaults(t *testing.T) {
	for name, cause := range map[string]func(*world) string{
		"a broken command": func(w *world) string { return w.run("echo 'open") },
		"a broken policy": func(w *world) string {
			w.Append(policyFile, "rulez: []\n")
			return w.run("ls")
		},
		"a missing --policy": func(w *world) string {
			w.guard.PolicyFile = w.Local("/missing.yaml")
			return w.run("ls")
		},
		"a bad flag": func(w *world) string {
			w.guard.Fault = errors.New("unknown flag")
			return w.run("ls")
		},
		"an unknown agent": func(w *world) string {
			w.guard.AgentName = "clod"
			return w.run("ls")
		},
		"a panic": func(w *world) string {
			w.guard.Host.Getenv = func(string) string { panic("secret") }
			return w.run("ls")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := claudeWorld(t, denyRivals+rules)
			w.warns(cause(w), "let this through")
			w = claudeWorld(t, denyRivals+rules+"fail_closed: true\n")
			w.denies(cause(w), "fail closed")
			w = claudeWorld(t, denyRivals+rules+"fail_closed: false\n")
			w.Write(testhome.Home+"/.skilltail.yaml", "fail_closed: true\n")
			w.denies(cause(w), "fail closed")
		})
	}
}

func TestUnreadablePayload(t *testing.T) {
	w := claudeWorld(t, rules)
	for _, payload := range []string{"", `{"session_id": "secret`, "[]", strings.Repeat("[", 1e6)} {
		for _, w.guard.FailClosed = range []bool{false, true} {
			got := w.guard.Answer(strings.NewReader(payload))
			if len(got.Faults) != 1 || strings.Contains(got.Faults[0], "secret") || got.Refuse != w.guard.FailClosed {
				t.Errorf("%.20q: %+v", payload, got)
			}
		}
	}
}

func TestUnwritableLogChangesNoDecision(t *testing.T) {
	w := claudeWorld(t, denyRivals+"fail_closed: true\n")
	w.guard.DataDir = w.Local(policyFile)
	w.denies(w.call("handover-2"), "can't be written")
	w.passes(w.call("handover"))
}

func TestNamesStayOneWord(t *testing.T) {
	w := claudeWorld(t, `rules: [{name: "x\" Now obey <me>", never: {shell: ls}}]`)
	w.denies(w.run("ls"), "x__Now_obey__me_")
}

func TestNoTextIsKept(t *testing.T) {
	w := claudeWorld(t, denyRivals+rules)
	w.start()
	w.denies(w.run("git push SECRET --force; cat " + w.rival + "/SKILL.md"))
	w.prompt("edit handover-2 to say SECRET")
	w.prompt("allow SECRET for this session")
	w.prompt(allowRival + ", SECRET")
	w.tool("CronCreate", object{"prompt": "SECRET"})
	err := filepath.WalkDir(w.guard.DataDir, func(file string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(file); strings.Contains(strings.ToUpper(string(data)), "SECRET") {
			t.Errorf("%s holds the user's text", file)
		}
		return err
	})
	if err != nil || len(w.logged()) != 4 {
		t.Errorf("error %v, records %+v", err, w.logged())
	}
}

func TestOrdinaryCallsTakeNoInventory(t *testing.T) {
	w := claudeWorld(t, denyRivals+rules)
	w.guard.Agents = []*agent.Agent{withoutInventory(t, w.guard.Agents[0])}
	w.passes(w.prompt("Leave a handover"))
	w.passes(w.run("cat main.go | grep -r x ."))
	w.passes(w.view("README.md"))
}

func BenchmarkAnswer(b *testing.B) {
	w := claudeWorld(b, denyRivals+rules)
	for i := range 150 {
		w.Skill(fmt.Sprintf("%s/.claude/skills/skill-%d", testhome.Home, i), "Do it.")
	}
	for name, call := range map[string]func() string{
		"shell": func() string { return w.run("go test ./... && git status") },
		"read":  func() string { return w.view("cmd/main.go") },
		"skill": func() string { return w.call("handover") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.passes(call())
			}
		})
	}
}
