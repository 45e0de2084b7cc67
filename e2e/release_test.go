package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// The release makes the keys, the credential and the tables, and its collector
// is never upgraded. Only the centre's commands are today's.
func TestReleasedCollectorDeliversToTodaysCentre(t *testing.T) {
	release := testenv.Released(t, testenv.FirstRelease)
	runReleased := func(args ...string) {
		t.Helper()
		cmd := command(t, args...)
		cmd.Path = release
		finish(t, cmd).want(t, 0)
	}
	cluster := fleettest.Setup{Nodes: 3, InitKeys: func(dir string) error {
		runReleased("enroll", "--init", "--keys", dir)
		return nil
	}}.Start(t)
	creds, dsn := filepath.Join(t.TempDir(), "ann.creds"), testenv.EmptyClickHouseDSN(t)
	runReleased("enroll", "ann", "--keys", cluster.KeysDir, "--out", creds)
	runReleased("migrate", "--clickhouse", dsn)

	// Upgrade the centre.
	run(t, "migrate", "--clickhouse", dsn).want(t, 0)
	db, reach := testenv.Migrated(t, dsn), []string{"--nats", cluster.URL(), "--nats-ca", cluster.CAFile}
	ingester := command(t, append([]string{"ingest", "--creds", cluster.IngestCreds, "--clickhouse", dsn}, reach...)...)
	ingester.Stderr = t.Output()
	must(t, ingester.Start())
	t.Cleanup(func() {
		_ = ingester.Process.Signal(os.Interrupt)
		_ = ingester.Wait()
	})

	m := shadowedMachine(t)
	collector := command(t, append(append(m.Flags(), "collect", "--data", t.TempDir(), "--creds", creds, "--machine", "anns-laptop"), reach...)...)
	collector.Path, collector.Stderr = release, t.Output()
	must(t, collector.Start())
	t.Cleanup(func() {
		_ = collector.Process.Kill()
		_ = collector.Wait()
	})
	wantRows := func(sql, want string) {
		t.Helper()
		testenv.Eventually(t, sql+" to give "+want, func() bool { return testenv.Answer(t, db, sql) == want })
	}
	testhome.NewClaude("before").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	wantRows("SELECT collector, machine, session, skill FROM uses", "[[ann anns-laptop before deploy]]")
	wantRows("SELECT session FROM shadows", "[[before]]")
	wantRows("SELECT collector FROM heartbeats", "[[ann]]")
}
