package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestUpAgreesWithScanThroughCrashesAndStateLoss(t *testing.T) {
	m, data := shadowedMachine(t), t.TempDir()
	collected := pipetest.Collected{Host: m.Host(), DataDir: data}
	for i := range 900 {
		testhome.NewClaude(fmt.Sprint("s", i)).Prompt("Please deploy").Skill("deploy", ownDeploy).Save(m)
	}
	first := startUp(t, m, data)
	testenv.Kill(t, first.Process.Pid)
	_ = first.Wait()

	second := startUp(t, m, data)
	pipetest.Await(t, second.db, collected)
	run(t, append(m.Flags(), "up", "--data", data, "--listen", "127.0.0.1:0")...).want(t, 2, "already running")
	run(t, append(m.Flags(), "up", "--data", t.TempDir(), "--listen", strings.TrimPrefix(second.url, "http://"))...).want(t, 2, "--listen")
	must(t, second.Process.Signal(os.Interrupt))
	must(t, second.Wait())
	run(t, "sql", "--data", data, "SELECT 1").want(t, 2, "skilltail up")

	must(t, os.RemoveAll(filepath.Join(data, "collector")))
	third := startUp(t, m, data)
	testhome.NewClaude("live").Prompt("Please deploy").Reply("No.").Save(m)
	pipetest.Await(t, third.db, collected)
	run(t, "sql", "--data", data, "--format", "json", "SELECT outcome, count() AS n FROM verdicts GROUP BY outcome ORDER BY outcome").
		want(t, 0, `"outcome": "neither", "n": 1 }`, `"outcome": "substituted", "n": 900 }`)
	run(t, "sql", "--data", data, "DROP TABLE raw_uses").want(t, 2)
	run(t, "report", "--data", data, "silent-shadowing").want(t, 0, "~/.claude/skills/deploy", "901")
}

func TestUpOnOutsideServers(t *testing.T) {
	m, data := shadowedMachine(t), t.TempDir()
	testhome.NewClaude("s").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	r := startUp(t, m, data, "--nats", testenv.NATS(t), "--clickhouse", testenv.EmptyClickHouseDSN(t))
	pipetest.Await(t, r.db, pipetest.Collected{Host: m.Host(), DataDir: data})
	if _, err := os.Stat(filepath.Join(data, "clickhouse")); err == nil {
		t.Error("it started an engine of its own")
	}
}
