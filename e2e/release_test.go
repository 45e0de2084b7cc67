package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/bus/invite"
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
	collect := slices.Concat([]string{"collect", "--data", t.TempDir(), "--creds", creds, "--machine", "anns-laptop"}, m.Flags(), reach)
	collector := command(t, collect...)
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

	// The first token upgrades the accounts under the running collector.
	admin := append([]string{"--keys", cluster.KeysDir}, reach...)
	token, err := invite.Parse(run(t, append([]string{"invite"}, admin...)...).want(t, 0, "Updated the accounts").stdout)
	must(t, err)
	seed, err := invite.NewSeed()
	must(t, err)
	if _, err := token.Join(t.Context(), invite.Machine{ID: "ann", Seed: seed, Patience: time.Minute}); !errors.Is(err, invite.ErrIDTaken) {
		t.Errorf("joining as the enrolled machine: %v", err)
	}
	_, err = token.Join(t.Context(), invite.Machine{ID: "newcomer", Seed: seed, Patience: time.Minute})
	must(t, err)
	testhome.NewClaude("after").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	wantRows("SELECT collector FROM uses WHERE session = 'after'", "[[ann]]")

	// The release's collector also takes a credential from today's enroll.
	newCreds := filepath.Join(t.TempDir(), "bob.creds")
	run(t, "enroll", "bob", "--keys", cluster.KeysDir, "--out", newCreds).want(t, 0)
	runReleased(append(append(m.Flags(), "collect", "--once", "--data", t.TempDir(), "--creds", newCreds), reach...)...)
	wantRows("SELECT collector FROM uses WHERE session = 'after' ORDER BY collector", "[[ann] [bob]]")

	// The release's own credential still opens a new connection.
	must(t, collector.Process.Kill())
	_ = collector.Wait()
	testhome.NewClaude("last").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	runReleased(append(collect, "--once")...)
	wantRows("SELECT collector FROM uses WHERE session = 'last'", "[[ann]]")
}
