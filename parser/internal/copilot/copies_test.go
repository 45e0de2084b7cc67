package copilot_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
)

func TestAForksCopiesCountInTheOriginal(t *testing.T) {
	const read = "use save read instructions" + tail
	for name, startedAt := range map[string]int{"with a start of its own": 10, "with the original's start": 0} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			notice := func(n int, message string) string {
				return event(n, "session.info", object{"infoType": "fork", "message": message})
			}
			fork := event(startedAt, "session.start", object{"sessionId": "f", "context": object{"cwd": repo, "branch": "work"}})
			fork += load(1) + notice(11, `Forked from "One" (s) as "Two" (f).`)
			fork += start(13, "view", object{"path": ours + "/SKILL.md"}) + end(14, 13, "Text.")
			m.Write(strings.Replace(file, "/s/", "/f/", 1), fork)
			scantest.Check(t, m, loaded, read)

			// The original goes on later than the fork does.
			m.Write(file, opening()+load(1)+notice(12, `Forked this session into "Two" (f).`)+load(20))
			result := scantest.Check(t, m, "session s", loaded, loaded, "session f", read)
			if got := result.Sessions[1].Branch; got != "work" {
				t.Errorf("the fork's branch is %q", got)
			}
		})
	}
}
