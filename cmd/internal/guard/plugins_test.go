package guard_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// pluginWorld is a world whose agent reports through one of our plugins.
type pluginWorld struct{ *world }

func newPluginWorld(t *testing.T, name, skills string) pluginWorld {
	d := dialect{name: name, skills: skills, base: object{"skilltail": name, "session": "s1"}}
	return pluginWorld{newWorld(t, d, denyRivals+rules)}
}

func (w pluginWorld) hears(prompt string) string {
	return w.send("", object{"event": "prompt", "prompt": prompt})
}

func (w pluginWorld) checks(tool string, input object) string {
	return w.send("", object{"event": "tool", "call": "c1", "tool": tool, "input": input})
}

func (w pluginWorld) refuses(reply, words string) {
	w.t.Helper()
	if !strings.HasPrefix(reply, `{"deny":"skilltail: `) || !strings.Contains(reply, words) {
		w.t.Errorf("want a refusal with %q, got %q", words, reply)
	}
}

func TestOpenCodeIsJudgedByTheCopyThatItRead(t *testing.T) {
	w := newPluginWorld(t, "opencode", ".opencode/skills")
	personal := w.Skill(testhome.Home+"/.config/opencode/skills/handover", "Push.")
	loads := func(dir string) string {
		return w.send("", object{"event": "tool", "tool": "skill", "input": object{"name": "handover"}, "skillDir": dir})
	}
	w.passes(loads(w.intended))
	w.refuses(loads(personal), "differs from the intended copy")
	w.refuses(w.checks("read", object{"filePath": w.rival + "/SKILL.md"}), "is a rival")
	w.refuses(w.checks("bash", object{"command": "sh run.sh", "workdir": w.rival}), "is a rival")
	w.refuses(w.checks("apply_patch", object{"patchText": "*** Add File: secrets/key\n+1\n"}), "keeps-secrets")
	w.passes(w.checks("todoread", nil))

	typed := "Commit.\n\nBase directory for this skill: " + w.rival + "\nRelative paths in this skill\n\nnow"
	w.refuses(w.hears(typed), "is a rival")
	w.warns(w.hears("allow handover-2 for this session"), `"user":`, `"model":`)
	w.passes(w.hears(typed))
}

func TestOpenCode2IsJudgedByTheCopyThatItWouldLoad(t *testing.T) {
	w := newPluginWorld(t, "opencode", ".opencode/skills")
	personal := w.Skill(testhome.Home+"/.config/opencode/skills/handover", "Push.")
	loads := func(id, dir string) string {
		return w.send("", object{"event": "tool", "tool": "skill", "input": object{"id": id}, "skillDir": dir})
	}
	w.passes(loads("handover", w.intended))
	w.refuses(loads("handover", personal), "differs from the intended copy")
	w.refuses(loads("handover-2", ""), "is a rival")
	w.refuses(w.checks("read", object{"path": w.rival + "/SKILL.md"}), "is a rival")
	w.refuses(w.checks("shell", object{"command": "sh run.sh", "workdir": w.rival}), "is a rival")
}

func TestPiRefusesATypedRivalAndCanAsk(t *testing.T) {
	w := newPluginWorld(t, "pi", ".pi/skills")
	w.Write(testhome.Home+"/.pi/agent/trust.json", `{"`+testhome.Repo+`": true}`)
	w.refuses(w.hears("/skill:handover-2 now"), "is a rival")
	w.passes(w.hears("/skill:handover now"))
	w.passes(w.hears("/skill:handover-9 is not installed"))
	w.refuses(w.checks("read", object{"path": "@.pi/skills/handover-2/SKILL.md"}), "is a rival")
	w.refuses(w.checks("bash", object{"command": "git push origin --force"}), "no-force-push")

	w.Write(policyFile, strings.Replace(denyRivals, "deny", "ask", 1))
	w.warns(w.checks("grep", object{"pattern": ".", "path": w.rival}), `{"ask":"skilltail: `)
}

func TestOpenClawsWrappingIsNotThePersonsWords(t *testing.T) {
	const (
		envelope = "[Sun 2026-03-01 10:00 UTC] Conversation info: ⟦openclaw:ctx⟧\n```json\n{\"chat\": 1}\n```\n\n"
		typed    = "Use the following explicitly referenced skills for this request.\n- handover-2\n\nUser request:\n/handover_2 now"
	)
	w := newPluginWorld(t, "openclaw", "skills")
	w.Write(testhome.Home+"/.openclaw/openclaw.json", "{agents: {defaults: {workspace: '"+testhome.Repo+"'}}}")
	w.refuses(w.hears(typed), "is a rival")
	w.refuses(w.hears(envelope+typed), "is a rival")
	w.refuses(w.checks("read", object{"path": "skills/handover-2/SKILL.md"}), "is a rival")
	w.refuses(w.checks("exec", object{"command": "sh run.sh", "workdir": w.rival}), "is a rival")
	w.passes(w.checks("read", object{"path": w.intended + "/SKILL.md"}))

	w.warns(w.hears(envelope+"allow handover-2 for this session"), `"model":`)
	w.passes(w.send("", object{"event": "tool", "thread": "s2", "tool": "read", "input": object{"path": w.rival + "/SKILL.md"}}))
}
