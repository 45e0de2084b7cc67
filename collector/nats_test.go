package collector_test

import (
	"testing"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestConnectUsesTheCredentialAndTheCA(t *testing.T) {
	testenv.Slow(t, "starts a NATS server with TLS")
	cluster := fleettest.NewCluster(t, 1)
	stream, err := bus.OpenQueue(t.Context(), cluster.URL(), testenv.Logger(t), cluster.Options(cluster.IngestCreds)...)
	must(t, err)
	defer stream.Close()
	config := pipetest.Config(testhome.New(t), t.TempDir())
	config.Options.Destination, config.Options.ID = collector.Fleet, "laptop-7"
	c, err := collector.New(config)
	must(t, err)
	defer c.Close()
	flush := func(centre collector.NATS) error {
		connection, err := c.Connect(centre)
		if err != nil {
			return err
		}
		defer connection.Close()
		return c.Flush(t.Context(), connection)
	}

	creds := cluster.Enroll("laptop-7")
	if flush(collector.NATS{URL: cluster.URL(), CredsFile: creds}) == nil {
		t.Error("a server that no CA vouches for was trusted")
	}
	if flush(collector.NATS{URL: cluster.URL(), CAFile: cluster.CAFile}) == nil {
		t.Error("a heartbeat was taken without a credential")
	}
	must(t, flush(collector.NATS{URL: cluster.URL(), CredsFile: creds, CAFile: cluster.CAFile}))
	if stored, err := stream.Backlog(t.Context()); err != nil || stored != 1 {
		t.Errorf("the stream holds %d messages, want the heartbeat: %v", stored, err)
	}
}
