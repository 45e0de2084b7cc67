package session_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

type (
	machine = *testhome.Machine
	claude  = *testhome.Claude
	object  = testhome.Object
)

const (
	home, repo = testhome.Home, testhome.Repo

	ours    = repo + "/.claude/skills/save"
	mine    = home + "/.claude/skills/save"
	managed = "/etc/claude-code/.claude/skills/save"
	other   = home + "/.claude/skills/save-2"

	usedOurs  = "use save tool instructions project ./.claude/skills/save"
	usedMine  = "use save tool instructions personal ~/.claude/skills/save"
	usedOther = "use save-2 tool instructions personal ~/.claude/skills/save-2"
	hidesOurs = "shadow save ~/.claude/skills/save > ./.claude/skills/save"
)

var afterwards = testhome.Installed.AddDate(0, 1, 0)

type scenario struct {
	name string
	act  func(m machine, c claude)
	want []string
}

// run plays each scenario on a machine whose repository has the skill "save".
func run(t *testing.T, policy string, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { play(t, policy, s.act).Want(t, s.want...) })
	}
}

func play(t *testing.T, policy string, act func(machine, claude)) scantest.Result {
	t.Helper()
	m, c := testhome.New(t), testhome.NewClaude("s")
	m.Skill(ours, "ours", "notes.md", "run.sh")
	if policy != "" {
		m.Write(repo+"/.skilltail.yaml", policy)
		m.Skill(other, "other")
	}
	act(m, c)
	c.Save(m)
	return scantest.Check(t, m, scantest.Run(t, m).Lines()...)
}

func edit(c claude, file string) claude {
	c.Tool("Edit", object{"file_path": file}, "ok", false)
	return c
}

func TestUsesFailuresAndWrites(t *testing.T) {
	run(t, "", []scenario{
		{"parts", func(_ machine, c claude) {
			c.Read(".claude/skills/save/SKILL.md").Read(ours+"/run.sh").Bash("sh "+ours+"/run.sh", "")
		}, []string{
			"use save read instructions project ./.claude/skills/save",
			"use save read resource project ./.claude/skills/save",
			"use save shell script project ./.claude/skills/save",
		}},
		{"one per call and part", func(_ machine, c claude) { c.Bash("cat "+ours+"/notes.md "+ours+"/run.sh", "Text") },
			[]string{"use save shell resource project ./.claude/skills/save"}},
		{"names and mentions", func(_ machine, c claude) {
			c.Prompt("see "+ours).Bash("ls "+ours, "SKILL.md").Read(repo + "/docs/SKILL.md").Reply(ours)
		}, nil},
		{"search", func(_ machine, c claude) {
			c.Tool("Grep", object{"output_mode": "content"}, ".claude/skills/save/notes.md:1:Text", false)
			c.Tool("Grep", object{"path": ours}, ".claude/skills/save/SKILL.md", false)
		}, []string{"use save read resource project ./.claude/skills/save incidental"}},
		{"failures", func(_ machine, c claude) {
			c.Tool("Skill", object{"skill": "nope"}, "Unknown skill", true)
			c.Tool("Read", object{"file_path": ours + "/gone.md"}, "No such file", true)
			c.Tool("Edit", object{"file_path": ours + "/SKILL.md"}, "No match", true)
		}, []string{"failure nope tool error", "failure save read error"}},
		{"writes", func(_ machine, c claude) {
			edit(c, ours+"/SKILL.md")
			c.Tool("Write", object{"file_path": other + "/SKILL.md"}, "ok", false)
			c.Tool("Write", object{"file_path": other + "/SKILL.md"}, "ok", false)
			c.Bash("rm -rf .claude", "")
		}, []string{
			"write save edited ./.claude/skills/save", "write save-2 created ~/.claude/skills/save-2",
			"write save-2 edited ~/.claude/skills/save-2", "write save deleted ./.claude/skills/save",
		}},
		{"scopes", func(m machine, c claude) {
			c.Skill("lint", m.Skill(repo+"/web/.claude/skills/lint", "")).Skill("odd", "/opt/odd").Read("/opt/odd/more.md")
		}, []string{
			"use lint tool instructions nested ./web/.claude/skills/lint",
			"use odd tool instructions unknown /opt/odd", "use odd read resource unknown /opt/odd",
		}},
		{"a link's target", func(m machine, c claude) {
			m.Link(home+"/.claude/skills/alias", m.Skill(home+"/src/tool", ""))
			c.Read(home + "/src/tool/SKILL.md")
		}, []string{"use alias read instructions personal ~/.claude/skills/alias"}},
	})
}

func TestShadowsAndAutomaticContests(t *testing.T) {
	run(t, "", []scenario{
		{"unused", func(m machine, c claude) { m.Skill(mine, "mine"); c.Prompt("unsaved work") }, []string{hidesOurs + " silent"}},
		{"asked", func(m machine, c claude) { m.Skill(mine, "mine"); c.Prompt("Save it.") },
			[]string{hidesOurs + " silent", "verdict save neither asked"}},
		{"typing the shared name is not deliberate", func(m machine, c claude) { c.Typed("save", m.Skill(mine, "mine")) },
			[]string{"use save user instructions personal ~/.claude/skills/save", hidesOurs + " silent", "verdict save substituted rival-first asked"}},
		{"identical", func(m machine, c claude) { c.Skill("save", m.Skill(mine, "ours", "notes.md", "run.sh")) },
			[]string{usedMine, hidesOurs + " identical"}},
		{"two links to one folder", func(m machine, c claude) { m.Link(mine, ours); c.Skill("save", mine) }, []string{usedMine}},
		{"installed afterwards", func(m machine, c claude) { m.Touch(m.Skill(mine, "mine"), afterwards); c.Prompt("save") }, nil},
		{"changed afterwards", func(m machine, c claude) {
			m.Touch(m.Skill(mine, "mine")+"/SKILL.md", afterwards)
			c.Skill("save", mine)
		}, []string{usedMine, hidesOurs}},
		{"deleted afterwards", func(_ machine, c claude) { c.Skill("save", mine) }, []string{usedMine, hidesOurs}},
		{"the transcript overrules precedence", func(m machine, c claude) { m.Skill(mine, "mine"); c.Skill("save", ours) },
			[]string{usedOurs, "shadow save ./.claude/skills/save > ~/.claude/skills/save", "verdict save intended intended-first"}},
		{"managed is intended", func(m machine, c claude) { c.Skill("save", m.Skill(managed, "managed")) }, []string{
			"use save tool instructions managed " + managed, "shadow save " + managed + " > ./.claude/skills/save", "verdict save intended intended-first",
		}},
	})
}

const declared = "contests:\n  - skill: save\n    rivals: [\"save-*\"]\n    when: [\"hand-?over\"]\n"

func TestDeclaredContests(t *testing.T) {
	run(t, declared, []scenario{
		{"when replaces the name", func(_ machine, c claude) { c.Prompt("save") }, nil},
		{"neither", func(_ machine, c claude) { c.Prompt("A HANDOVER, please") }, []string{"verdict save neither asked"}},
		{"not installed", func(m machine, c claude) { m.Remove(ours); c.Prompt("handover").Skill("save-2", other) }, []string{usedOther}},
		{"both", func(_ machine, c claude) { c.Skill("save-2", other).Skill("save", ours) },
			[]string{usedOther, usedOurs, "verdict save both rival-first"}},
		{"an identical copy is the intended one", func(m machine, c claude) { c.Skill("save", m.Skill(mine, "ours", "notes.md", "run.sh")) },
			[]string{usedMine, hidesOurs + " identical", "verdict save intended intended-first"}},
		{"an unknown version decides nothing", func(_ machine, c claude) { c.Prompt("handover").Skill("save", mine) }, []string{usedMine, hidesOurs}},
		{"deliberate", func(_ machine, c claude) { c.Typed("save-2", other) },
			[]string{"use save-2 user instructions personal ~/.claude/skills/save-2", "verdict save substituted rival-first deliberate"}},
		{"deliberate by a subfolder's prefix", func(m machine, c claude) { c.Typed("web:save", m.Skill(repo+"/web/.claude/skills/save", "web")) },
			[]string{"use save user instructions nested ./web/.claude/skills/save", "verdict save substituted rival-first deliberate"}},
		{"maintenance", func(_ machine, c claude) { edit(c.Skill("save", ours), other+"/SKILL.md") },
			[]string{usedOurs, "write save-2 edited ~/.claude/skills/save-2", "verdict save intended intended-first maintenance"}},
		{"edited first", func(_ machine, c claude) { edit(c, "main.go").Skill("save", ours) },
			[]string{usedOurs, "verdict save intended intended-first edited-first"}},
		{"edited later or elsewhere", func(_ machine, c claude) { edit(edit(c, "/tmp/x").Skill("save", ours), "main.go") },
			[]string{usedOurs, "verdict save intended intended-first"}},
		{"named", func(_ machine, c claude) { c.Skill("save", ours).Reply("I ran Save.") },
			[]string{usedOurs, "verdict save intended intended-first named"}},
		{"only the final reply names", func(_ machine, c claude) { c.Skill("save", ours).Reply("I ran save.").Reply("Not save-2.") },
			[]string{usedOurs, "verdict save intended intended-first"}},
		{"named after a read outside the inventory", func(m machine, c claude) {
			c.Read(m.Skill(repo+"/web/.claude/skills/save-3", "") + "/SKILL.md").Reply("I followed save-3.")
		}, []string{"use save-3 read instructions nested ./web/.claude/skills/save-3", "verdict save substituted rival-first named"}},
		{"a subagent uses but can't ask", func(m machine, c claude) {
			c.Prompt("go").Subagent("a").Prompt("handover").Skill("save-2", other).Save(m)
		}, []string{usedOther + " subagent", "verdict save substituted rival-first"}},
	})
	run(t, "contests:\n  - skill: save\n    scope: personal\n", []scenario{
		{"scope picks the intended copy", func(m machine, c claude) { c.Skill("save", m.Skill(mine, "mine")) },
			[]string{usedMine, hidesOurs, "verdict save intended intended-first"}},
	})
}

func TestOffered(t *testing.T) {
	list := func(content string, names ...string) func(machine, claude) {
		return func(_ machine, c claude) {
			c.Record("attachment", object{"attachment": object{"type": "skill_listing", "isInitial": true, "names": names, "content": content}})
		}
	}
	for _, test := range []struct {
		want schema.Offer
		act  func(machine, claude)
	}{
		{schema.OfferUnknown, func(machine, claude) {}},
		{schema.OfferWhole, list("- save: Saves.", "save")},
		{schema.OfferBare, list("- save\n- save-2: Saves.", "save", "save-2")},
		{schema.OfferHidden, list("- save-2: Saves.", "save-2")},
		{schema.OfferHidden, func(m machine, c claude) { m.Skill(mine, "mine"); list("- save: Saves.", "save")(m, c) }},
	} {
		result := play(t, declared, func(m machine, c claude) { test.act(m, c.Prompt("handover")) })
		if got := result.Sessions[0].Verdicts[0].Offered; got != test.want {
			t.Errorf("offered %q, want %q", got, test.want)
		}
	}
}

func TestVersionIsNeverGuessed(t *testing.T) {
	uses := play(t, "", func(m machine, c claude) {
		c.Skill("save", ours)
		m.Touch(ours+"/notes.md", c.Now)
		c.Skill("save", ours)
	}).Sessions[0].Uses
	if uses[0].Version != "" || uses[1].Version == "" {
		t.Errorf("versions before and after a change: %q, %q", uses[0].Version, uses[1].Version)
	}
}

func TestEvidence(t *testing.T) {
	for age, want := range map[time.Duration]schema.Evidence{time.Minute: schema.EvidenceObserved, 6 * time.Minute: schema.EvidenceInferred} {
		result := play(t, "", func(_ machine, c claude) { c.Now = time.Now().Add(-age); c.Prompt("go") })
		if got := result.Sessions[0].Evidence; got != want {
			t.Errorf("after %v: %s, want %s", age, got, want)
		}
	}
}

func TestStateHoldsNoText(t *testing.T) {
	m, c := testhome.New(t), testhome.NewClaude("s")
	m.Write(repo+"/.skilltail.yaml", declared)
	c.Prompt("handover SECRET").Skill("save", m.Skill(ours, "SECRET")).Reply("save SECRET")
	// A call without its result stays in the state.
	c.Record("assistant", object{"message": object{"content": []any{
		object{"type": "tool_use", "id": "t", "name": "Bash", "input": object{"command": "grep -r SECRET . && echo SECRET > " + ours + "/x"}},
	}}}).Save(m)
	states, _ := scantest.Tail(t, m)
	state := states["claude-code/s"]
	stored, err := json.Marshal([]any{state, state.Inventory})
	if text := string(stored); err != nil || strings.Contains(text, "SECRET") || !strings.Contains(text, `"waiting"`) {
		t.Errorf("state: %s, %v", stored, err)
	}
}
