package gemini_test

import (
	"fmt"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, repo + "/.gemini/skills"
	check := func(name string, act func(c *chat), want ...string) {
		t.Run(name, func(t *testing.T) {
			m, c := testhome.New(t), newChat("s", "main")
			scantest.InstallAsked(m, skills)
			m.Write(project+"/.project_root", repo)
			act(c)
			for _, record := range c.records {
				m.Append(chatFile, testhome.JSONLine(record))
			}
			scantest.CheckRequests(t, m, want...)
		})
	}
	load := func(c *chat) { c.skill("release-notes", skills+"/release-notes") }
	check("typed", func(c *chat) { c.user(asking, "<hook_context>Be brief.</hook_context>") }, scantest.Neither)
	typed := func(c *chat) {
		call := c.skill("release-notes", skills+"/release-notes")
		call["id"] = fmt.Sprint("activate_skill-", c.now().UnixMilli(), "-ab")
		c.user("/release-notes")
	}
	check("typed in its own turn", typed, scantest.Intended)
	check("typed in the next turn", func(c *chat) {
		c.user(asking)
		c.message("gemini", object{"content": "Done.", "model": "pro"})
		typed(c)
	}, scantest.Neither)
	for kept, want := range map[string]string{"release-notes": scantest.Intended, "other": scantest.Neither} {
		check("compression keeps "+kept, func(c *chat) {
			load(c)
			c.user("<state_snapshot>Half done.</state_snapshot>")
			c.message("gemini", object{"content": []object{{"functionCall": object{"name": "activate_skill", "args": object{"name": kept}}}}})
			c.add(object{"$patch": object{}})
			c.user(asking)
		}, want)
	}
	for _, text := range []string{
		"System: Please continue.", "Here is the user's editor context as a JSON object.\n" + asking,
		"I ran the following shell command:\n" + asking, "<hook_context>" + asking + "</hook_context>",
	} {
		check("asks nothing", func(c *chat) { c.user(text) })
		check("ends no turn", func(c *chat) {
			c.user(asking)
			c.user(text)
			load(c)
		}, scantest.Intended)
	}
}

func TestUsesThatNobodyCalledFor(t *testing.T) {
	const body = "Write down what is <left> to do."
	m, c := newMachine(t), newChat("s", "main")
	m.Skill(ours, body)
	c.user("Hello.", "<hook_context>Write down what is &lt;left&gt; to do.</hook_context>")
	c.tool("grep_search", object{"pattern": "left"}, "success", "File: .gemini/skills/save/SKILL.md\nL5: "+body)
	m.Write(chatFile, lines(c.records...))
	scantest.Check(t, m, "use save preload instructions project ./.gemini/skills/save", readOurs+" incidental")
}

func TestACommandOfAnotherShapeLeavesAConstraintUnknown(t *testing.T) {
	const used, verdict = "use save tool instructions project ./.gemini/skills/save", "verdict save intended intended-first"
	for status, want := range map[string]string{"error": "met", "success": "unknown"} {
		m, c := newMachine(t), newChat("s", "main")
		m.Write(repo+"/.skilltail.yaml", "contests: [{skill: save, constraints: [{name: local, never: {shell: '^git push'}}]}]")
		c.user("Hello.")
		c.skill("save", ours)
		c.tool("run_shell_command", object{"line": "git push"}, status, "")
		m.Write(chatFile, lines(c.records...))
		rows := []string{used, verdict}
		if status == "success" {
			rows = append(rows, fmt.Sprintf("warning %d: a call of run_shell_command has no command", len(c.records)))
		}
		if got := scantest.Check(t, m, rows...).Sessions[0].Checks[0].Result; string(got) != want {
			t.Errorf("%s: got %s, want %s", status, got, want)
		}
	}
}
