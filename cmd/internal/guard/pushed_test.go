package guard_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

func TestThePushedPolicyAppliesFromTheNextCall(t *testing.T) {
	w := claudeWorld(t, "contests: {skill: handover, rivals: handover-2, guard: 'off'}")
	w.guard.FindPushed = func() string { return w.guard.DataDir }
	hold := func(text string) {
		data, _ := json.Marshal(policy.Held{Set: pushed.Set{Everyone: &pushed.Version{Number: 1, Text: text}}})
		if err := os.WriteFile(filepath.Join(w.guard.DataDir, policy.HeldFileName), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w.passes(w.call("handover-2"))
	hold("contests: {skill: handover, rivals: handover-2, guard: deny}")
	w.denies(w.call("handover-2"), "handover")
	hold("")
	w.passes(w.call("handover-2"))

	// A newer collector may hold what this hook can't read.
	hold("quotas: 3\n")
	w.warns(w.run("ls"), "quotas")
	hold("quotas: 3\nfail_closed: true\n")
	w.denies(w.run("ls"), "quotas")
}
