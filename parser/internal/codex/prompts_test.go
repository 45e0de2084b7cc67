package codex_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestRequests(t *testing.T) {
	const asking = scantest.Asking
	say := func(r *rollout, text string) *rollout {
		return r.add("event_msg", object{"type": "user_message", "message": text})
	}
	load := func(r *rollout) *rollout { return r.exec("c", "cat .agents/skills/release-notes/SKILL.md") }
	fresh := func() *rollout { return newRollout(false, nil) }
	check := func(name string, r *rollout, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := testhome.New(t)
			scantest.InstallAsked(m, repo+"/.agents/skills")
			m.Write(rolloutFile, r.text())
			scantest.CheckRequests(t, m, want...)
		})
	}
	const editor = "# Context from my IDE setup:\n\n## Active selection of the file:\n"
	check("typed", say(fresh(), asking), scantest.Neither)
	check("typed in an editor", say(fresh(), editor+"x\n## My request for Codex:\n"+asking), scantest.Neither)
	check("selected in an editor", say(fresh(), editor+asking+"\n## My request for Codex:\nhello"))
	check("loaded earlier", say(load(fresh()), asking), scantest.Intended)
	check("compacted since", say(load(fresh()).add("compacted", object{"message": asking}), asking), scantest.Neither)
	for _, text := range []string{
		"Implement the plan.", "PLEASE IMPLEMENT THIS PLAN:\n" + asking, "<subagent_notification>" + asking + "</subagent_notification>",
	} {
		check("asks nothing", say(fresh(), text))
		check("ends no turn", load(say(say(fresh(), asking), text)), scantest.Intended)
	}
}

func TestScriptThatBuildsItsCommandsLeavesAConstraintUnknown(t *testing.T) {
	for command, want := range map[string]string{`"ls"`: "met", "plan()": "unknown"} {
		m := newMachine(t)
		m.Write(repo+"/.skilltail.yaml", "contests: [{skill: save, constraints: [{name: local, never: {shell: '^git push'}}]}]")
		r := newRollout(false, nil).exec("a", catOurs).script("await tools.exec_command({cmd: " + command + "})")
		m.Write(rolloutFile, r.prints("js", "completed").text())
		if got := scantest.Check(t, m, readOurs, "verdict save intended intended-first").Sessions[0].Checks[0].Result; string(got) != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestTextTypedIntoAProcessLeavesAConstraintUnknown(t *testing.T) {
	for chars, want := range map[string]string{"": "met", "\x03": "met", "git push\n": "unknown"} {
		m := newMachine(t)
		m.Write(repo+"/.skilltail.yaml", "contests: [{skill: save, constraints: [{name: local, never: {shell: '^git push'}}]}]")
		r := newRollout(false, nil).exec("a", catOurs)
		r.call("b", "exec_command", object{"cmd": "bash"}).output("b", "Process running with session ID 7\nOutput:\n")
		r.call("c", "write_stdin", object{"session_id": 7, "chars": chars}).output("c", "Process exited with code 0\nOutput:\n")
		m.Write(rolloutFile, r.text())
		if got := scantest.Check(t, m, readOurs, "verdict save intended intended-first").Sessions[0].Checks[0].Result; string(got) != want {
			t.Errorf("%q: got %s, want %s", chars, got, want)
		}
	}
}
