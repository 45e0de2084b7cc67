package own_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
)

func TestTailingEndsLikeScan(t *testing.T) {
	const secret = "xylophone"
	pipeline := pipetest.New(t)
	l := pipeline.Laptop(shop(t, line(0, "prompt", fields{"text": "Refund the " + secret}), load(1, "refund")))

	// What was refused under a mistyped name is read once that is mended.
	l.Options.Agents = bot()
	l.Options.Agents[0].Name = "acme-bott"
	l.Collect()
	l.Options.Agents = bot()
	l.Tail()
	l.AwaitScan()

	// The file grows, with a bad line and one that arrives in halves, and another appears.
	shell := call(3, "shell", fields{"command": "sh playbooks/refund/scripts/pay.sh " + secret}, "ok", secret)
	l.Append(logFile, "{broken\n"+load(2, "notes")+shell[:40])
	l.AwaitScan()
	l.Append(logFile, shell[40:]+line(4, "reply", fields{"text": secret}))
	l.Write(strings.Replace(logFile, "2025", "2026", 1), strings.ReplaceAll(load(9, "audit"), `"session":"s"`, `"session":"t"`))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT agent, count() FROM uses GROUP BY agent"); got != "[[acme-bot 4]]" {
		t.Errorf("stored uses: %s", got)
	}

	// Neither the centre nor the collector's state holds what was said.
	identity, err := pipetest.ReadIdentity(l.Config.DataDir)
	if err != nil {
		t.Fatal(err)
	}
	kept, err := pipetest.Stored(t.Context(), pipeline.Store, identity.ID)
	if err != nil {
		t.Fatal(err)
	}
	data := os.DirFS(l.Config.DataDir)
	states, _ := fs.Glob(data, "*/state.db")
	for _, name := range states {
		state, err := fs.ReadFile(data, name)
		if err != nil {
			t.Fatal(err)
		}
		kept = append(kept, string(state))
	}
	if len(states) != 1 || strings.Contains(strings.Join(kept, ""), secret) {
		t.Errorf("%q was kept, or there is not one state among %v", secret, states)
	}
}
