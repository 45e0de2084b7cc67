package guard_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestAnswersWhileTheInputStaysOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := claudeWorld(t, rules)
		open, feed := io.Pipe()
		defer feed.Close()
		call := w.payload(w.toolEvent, object{
			"tool_name": "Bash", "tool_use_id": "c1", "tool_input": object{"command": "git push --force"},
		})
		w.denies(string(w.guard.Answer(io.MultiReader(strings.NewReader(strings.TrimSpace(call)), open)).Reply))

		answer := w.guard.Answer(io.MultiReader(strings.NewReader(call[:20]), open))
		if answer.Refuse || !strings.Contains(strings.Join(answer.Faults, ""), "no whole payload came within 30s") {
			t.Errorf("half a payload gave %+v", answer)
		}
	})
}

func TestAnswersAtTheDeadline(t *testing.T) {
	// The clock is asked only for the log, so by then the call has been judged.
	synctest.Test(t, func(t *testing.T) {
		w := claudeWorld(t, rules)
		w.guard.Now = func() time.Time {
			time.Sleep(time.Hour)
			return time.Now()
		}
		w.denies(w.run("git push --force"), "no-force-push", "did not finish within 1m")
		time.Sleep(2 * time.Hour)
	})
	for _, closed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			w := claudeWorld(t, rules)
			w.guard.FailClosed = closed
			w.guard.FindPolicy = func() (string, error) {
				time.Sleep(time.Hour)
				return "", nil
			}
			w.says(w.run("ls"), closed, []string{"did not finish within 1m"})
			time.Sleep(2 * time.Hour)
		})
	}
}

func TestRulesHoldAfterALoopOfCd(t *testing.T) {
	w := claudeWorld(t, rules)
	w.denies(w.run("for i in {1..100}; do for j in {1..100}; do cd node_modules; done; done; git push --force"))
}

func TestRulesCoverEveryToolThatRunsOrWrites(t *testing.T) {
	push := object{"command": "git push --force"}
	w := claudeWorld(t, rules)
	w.denies(w.tool("Monitor", push), "no-force-push")
	w.passes(w.tool("Monitor", object{"ws": object{"url": "ws://localhost"}}))
	w = newWorld(t, dialects()[3], rules)
	w.denies(w.tool("monitor", push), "no-force-push")
	w.denies(w.tool("notebook_edit", object{"notebook_path": testhome.Repo + "/secrets/a.ipynb"}), "keeps-secrets")
}

func TestACopyTooLargeToDigestIsStillGuarded(t *testing.T) {
	w := claudeWorld(t, denyRivals)
	install := func(body string) {
		dir := w.Skill(testhome.Home+"/.claude/skills/handover", body, "model.bin")
		if err := os.Truncate(w.Local(dir+"/model.bin"), 600<<20); err != nil {
			t.Fatal(err)
		}
	}
	install("Always commit.")
	w.denies(w.call("handover"), "512 MiB")
	w.warns(w.start(), "is shadowed")
	install("Never commit.")
	w.warns(w.call("handover"), "can't tell", "512 MiB")
}
