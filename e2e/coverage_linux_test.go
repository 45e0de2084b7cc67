package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestCoverageFollowsAMachine(t *testing.T) {
	centre, laptop := startJoinable(t), newJoiner(t, "first")
	joined := laptop.run("join", centre.invite("--team", "payments")).want(t, 0)
	id := strings.TrimPrefix(joinedID(joined), "Joined as ")
	state := "SELECT concat(toString(heard), ' ', guards, '.') FROM machines WHERE team = 'payments'"
	centre.await(state, "false .")

	// The hook names a program that this root lacks, until it is put there.
	laptop.run("collect", "--once").want(t, 0)
	centre.await(state, "true claude-code=broken.")
	laptop.run("status").want(t, 1, "The guard is off in claude-code", "hook install")
	laptop.Write(testenv.Binary(t), "")
	must(t, os.Chmod(laptop.Local(testenv.Binary(t)), 0o700))
	laptop.Write(testhome.Home+"/.claude/settings.json",
		`{"hooks": {"PreToolUse": [{"hooks": [{"command": "`+testenv.Binary(t)+` hook --agent claude-code"}]}]}}`)
	laptop.run("collect", "--once").want(t, 0)
	centre.await(state, "true claude-code=ready.")
	laptop.run("status").want(t, 1, "claude-code: installed in")

	run(t, "enroll", "boxed", "--data", centre.data, "--out", filepath.Join(t.TempDir(), "boxed.creds")).want(t, 0)
	centre.await("SELECT collector FROM machines WHERE NOT heard", "boxed")
	t.Log(run(t, "report", "coverage", "--data", centre.data, "--since", "1h").want(t, 0, "boxed", "never heard").stdout)

	for _, gone := range []string{id, "boxed"} {
		run(t, "revoke", gone, "--data", centre.data).want(t, 0)
		centre.await("SELECT count() FROM machines WHERE collector = '"+gone+"'", "0")
	}
}
