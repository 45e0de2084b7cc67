package session_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const rivalled = "contests: [{skill: save, rivals: [save-2]}]\n"

func grep(c claude, path, output string) {
	c.Tool("Grep", object{"pattern": "x", "path": path, "output_mode": "content"}, output, false)
}

func TestIncidentalUses(t *testing.T) {
	const hit = other + "/SKILL.md:5:other"
	const found, shown = "use save-2 read instructions personal ~/.claude/skills/save-2", "use save-2 shell instructions personal ~/.claude/skills/save-2"
	const substituted = "verdict save substituted rival-first"
	bash := func(command string) func(machine, claude) {
		return func(_ machine, c claude) { c.Bash(command, hit) }
	}
	run(t, rivalled, []scenario{
		{"a broad search", func(_ machine, c claude) { grep(c, home, hit) }, []string{found + " incidental"}},
		{"an aimed search", func(_ machine, c claude) { grep(c, other, hit) }, []string{found, substituted}},
		{"a folder above", bash("grep -rn other ~/.claude"), []string{shown + " incidental"}},
		{"a wildcard", bash("grep -n save-2 ~/.claude/skills/*/SKILL.md"), []string{shown + " incidental"}},
		{"a list of files", bash("find ~/.claude/skills -name '*.md' | xargs grep -Hn other"), []string{shown + " incidental"}},
		{"by its path", bash("grep -Hn other ~/.claude/skills/save-2/*.md"), []string{shown, substituted}},
		{"by its name", bash("cd ~/.claude/skills && grep -rn other save-2"), []string{shown, substituted}},
		{"also read", bash("cat " + other + "/SKILL.md; grep -rn other ~"), []string{shown, substituted}},
		{"then the intended one", func(_ machine, c claude) {
			grep(c, home, hit)
			c.Skill("save", ours)
		}, []string{found + " incidental", usedOurs, "verdict save intended intended-first"}},
	})
}

func TestIncidentalUseAnswersNoRequest(t *testing.T) {
	m, c := testhome.New(t), testhome.NewClaude("s")
	dir := scantest.InstallAsked(m, repo+"/.claude/skills")
	grep(c.Prompt(scantest.Asking), repo, dir+"/SKILL.md:5:Group them.")
	c.Reply("Done.").Save(m)
	scantest.CheckRequests(t, m, scantest.Neither)
}

func TestInjectedSkills(t *testing.T) {
	const preamble = "Check for updates before anything else.\nAsk before you delete a file.\n"
	const body = preamble + "\nAnswer in few words.\n"
	const terse = home + "/.claude/skills/terse"
	const used = "use terse preload instructions personal ~/.claude/skills/terse"
	const announced = "Here is your 'pack:terse' skill:\n\n---\nname: terse\ndescription: Old.\n---\nEarlier words."
	inject := func(kind, event string, content any) func(machine, claude) {
		return func(m machine, c claude) {
			m.Skill(terse, body)
			m.Skill(home+"/.claude/skills/sibling", preamble+"Answer at length.")
			c.Record("attachment", object{"attachment": object{"type": kind, "hookEvent": event, "content": content}})
			c.Prompt("Hello.").Reply("Hi.")
		}
	}
	atStart := func(text string) func(machine, claude) {
		return inject("hook_additional_context", "SessionStart", []string{text})
	}
	run(t, "", []scenario{
		{"whole", atStart("Your 'terse' skill:\n---\nname: terse\n---\n" + body), []string{used}},
		{"plain output", inject("hook_success", "SessionStart", strings.ReplaceAll("ON\n"+body, "\n", "\r\n")), []string{used}},
		{"trimmed", atStart(strings.Replace(body, "Ask before you delete a file.", "", 1)), []string{used}},
		{"changed since", atStart(strings.Replace(announced, "pack:", "", 1)), []string{used}},
		{"gone since", atStart(announced), []string{"use terse preload instructions unknown"}},
		{"one line of it", atStart("Answer in few words."), nil},
		{"a list of skills", atStart("---\nname: terse\ndescription: Helps with terse.\n---\n"), nil},
		{"output that the model never gets", inject("hook_success", "Stop", body), nil},
	})
}

func TestLinkedInstructions(t *testing.T) {
	const pack, link = home + "/.claude/skills/pack", home + "/.claude/skills/pack-review"
	const tail = " personal ~/.claude/skills/pack-review"
	// The pack is itself a link to a checkout.
	in := func(act func(claude)) func(machine, claude) {
		return func(m machine, c claude) {
			m.Skill(home+"/src/pack/review", "review", "list.md", "build.ts")
			m.Link(pack, m.Skill(home+"/src/pack", "pack"))
			m.Link(link+"/SKILL.md", pack+"/review/SKILL.md")
			m.Link(link+"/list.md", pack+"/review/list.md")
			act(c)
		}
	}
	read := func(file string) func(machine, claude) { return in(func(c claude) { c.Read(file) }) }
	run(t, "", []scenario{
		{"the link", read(link + "/SKILL.md"), []string{"use pack-review read instructions" + tail}},
		{"the target", read(pack + "/review/SKILL.md"), []string{"use pack-review read instructions" + tail}},
		{"the real path", read(home + "/src/pack/review/SKILL.md"), []string{"use pack-review read instructions" + tail}},
		{"a linked resource", read(pack + "/review/list.md"), []string{"use pack-review read resource" + tail}},
		{"a file that is not linked", read(pack + "/review/build.ts"), []string{"use pack read resource personal ~/.claude/skills/pack"}},
		{"a search", in(func(c claude) { grep(c, pack, pack+"/review/SKILL.md:5:review") }),
			[]string{"use pack-review read instructions" + tail + " incidental"}},
		{"a target among sources", func(m machine, c claude) {
			m.Write(repo+"/docs/style.md", "Be plain.\n")
			m.Write(repo+"/docs/other.md", "Other.\n")
			m.Link(link+"/SKILL.md", repo+"/docs/style.md")
			c.Read(repo + "/docs/style.md").Read(repo + "/docs/other.md")
		}, []string{"use pack-review read instructions" + tail}},
	})
}

func TestSkillInsideASkill(t *testing.T) {
	got := play(t, "", func(m machine, c claude) {
		inner := m.Skill(ours+"/skills/audit", "audit", "list.md")
		c.Skill("audit", inner).Read(inner + "/list.md").Read(ours + "/notes.md")
	})
	const inner = " project ./.claude/skills/save/skills/audit"
	got.Want(t, "use audit tool instructions"+inner, "use audit read resource"+inner, "use save read resource project ./.claude/skills/save")
}

func TestWildcardsWithNoDisk(t *testing.T) {
	const a, b = "use a shell instructions project ./.agents/skills/a", "use b shell instructions project ./.agents/skills/b"
	bash := func(command, output string) func(machine, claude) {
		return func(_ machine, c claude) { c.Bash(command, strings.ReplaceAll(output, "@", ".agents/skills/")) }
	}
	run(t, "", []scenario{
		{"head", bash("head .agents/skills/*/SKILL.md", "==> @a/SKILL.md <==\nSee @c/SKILL.md\n==> @b/SKILL.md <==\nx"), []string{a, b}},
		{"a loop", bash(`for f in .agents/skills/*/SKILL.md; do echo "--- $f"; cat "$f"; done`, "--- @a/SKILL.md\nx"), []string{a}},
		{"grep", bash("grep name .agents/skills/*/SKILL.md", "@a/SKILL.md:name: a"), []string{a + " incidental"}},
		{"nothing named", bash("cat .agents/skills/*/SKILL.md", "x"), nil},
	})
}

func TestMalformedCalls(t *testing.T) {
	for tool, cause := range map[string]string{
		"Read":       "a Read call has no id or no file_path",
		"Skill":      "a skill was loaded, but the record doesn't say which or by what call",
		"skill_view": "a tool that this release doesn't know seems to have reached a skill",
	} {
		call := func(failed bool) func(machine, claude) {
			return func(_ machine, c claude) { c.Tool(tool, object{"oops": 1}, "", failed) }
		}
		run(t, "", []scenario{
			{tool + " refused", call(true), nil},
			{tool + " succeeded", call(false), []string{"warning 2: " + cause}},
		})
	}
}
