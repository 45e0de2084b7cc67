package copilot_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, repo + "/.github/skills"
	check := func(name, events string, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := testhome.New(t)
			scantest.InstallAsked(m, skills)
			m.Write(file, opening()+events)
			scantest.CheckRequests(t, m, want...)
		})
	}
	ask := func(n int) string { return event(n, "user.message", object{"content": asking}) }
	used := event(3, "skill.invoked", object{"name": "release-notes", "path": skills + "/release-notes/SKILL.md", "trigger": "agent-invoked"})

	check("typed", ask(1), scantest.Neither)
	typed := event(3, "skill.invoked", object{"name": "release-notes", "path": skills + "/release-notes/SKILL.md", "trigger": "user-invoked"})
	passedOver := ask(1) + event(2, "assistant.message", object{"content": "Done."})
	check("typed in the next turn", passedOver+typed+event(4, "user.message", object{"content": "/release-notes"}), scantest.Neither)
	check("typed in its own turn", typed+event(4, "user.message", object{"content": "/release-notes"}), scantest.Intended)
	check("compacted since", used+event(4, "session.compaction_complete", object{"success": true})+ask(5), scantest.Neither)
	check("a compaction that failed", used+event(4, "session.compaction_complete", object{"success": false})+ask(5), scantest.Intended)
	for _, data := range []object{
		{"content": asking, "source": "agent-a"},
		{"content": asking, "isAutopilotContinuation": true},
		{"content": "<system_notification>" + asking + "</system_notification>"},
	} {
		check("asks nothing", event(2, "user.message", data))
		check("ends no turn", ask(1)+event(2, "user.message", data)+used, scantest.Intended)
	}
}

func TestSkillThatAHookInjects(t *testing.T) {
	const body = "Write down what is left to do."
	for hookType, want := range map[string][]string{"sessionStart": {"use save preload instructions" + tail}, "sessionEnd": nil} {
		m := newMachine(t)
		m.Skill(ours, body)
		hook := event(1, "hook.end", object{"hookType": hookType, "success": true, "output": object{"additionalContext": "Always:\n" + body}})
		m.Write(file, opening()+hook+event(2, "user.message", object{"content": "Hello."}))
		scantest.Check(t, m, want...)
	}
}
