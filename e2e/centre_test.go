package e2e

import (
	"net/http"
	"os"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestTheCentresCommandsFromMigrateToErase(t *testing.T) {
	m, natsURL, dsn := shadowedMachine(t), testenv.NATS(t), testenv.EmptyClickHouseDSN(t)
	testhome.NewClaude("s").Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	run(t, "migrate", "--clickhouse", dsn).want(t, 0)
	db := testenv.Migrated(t, dsn)

	listen, err := embedded.FreeAddress()
	must(t, err)
	ingester := command(t, "ingest", "--nats", natsURL, "--clickhouse", dsn, "--listen", listen)
	must(t, ingester.Start())
	t.Cleanup(func() { _ = ingester.Process.Kill() })
	testenv.Eventually(t, "the ingester to be ready", func() bool {
		response, err := http.Get("http://" + listen + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})

	publisher, err := bus.NewPublisher(natsURL, "other", testenv.Logger(t))
	must(t, err)
	defer publisher.Close()
	must(t, publisher.Publish(t.Context(), "poison", []byte(`{"version": 99}`)))
	run(t, append(m.Flags(), "collect", "--once", "--data", t.TempDir(), "--nats", natsURL, "--machine", "anns-laptop")...).want(t, 0)
	testenv.Eventually(t, "the use", func() bool { return testenv.Answer(t, db, "SELECT machine FROM uses") == "[[anns-laptop]]" })
	run(t, "dead-letters", "list", "--nats", natsURL).want(t, 0, "other", "newer than this release")
	must(t, ingester.Process.Signal(os.Interrupt))
	must(t, ingester.Wait())

	run(t, "erase", "anns-laptop", "--clickhouse", dsn, "--nats", natsURL).want(t, 0)
	if left := testenv.Answer(t, db, "SELECT (SELECT count() FROM uses) + (SELECT count() FROM sessions) + (SELECT count() FROM readings)"); left != "[[0]]" {
		t.Errorf("rows left after erasing: %s", left)
	}
}
