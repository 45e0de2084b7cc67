package fleettest_test

import (
	"log/slog"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
)

func TestClusterStoresACollectorsBatch(t *testing.T) {
	for _, nodes := range []int{1, 3} {
		cluster := fleettest.NewCluster(t, nodes)
		logger := slog.New(slog.NewTextHandler(t.Output(), nil))
		queue, err := bus.OpenQueue(t.Context(), cluster.URL(), logger, cluster.Options(cluster.IngestCreds)...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(queue.Close)
		publisher, err := bus.NewPublisher(cluster.URL(), "a", logger, cluster.Options(cluster.Enroll("a"))...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(publisher.Close)
		if err := publisher.Publish(t.Context(), "1", []byte("{}")); err != nil {
			t.Fatal(err)
		}
		if n, err := queue.Backlog(t.Context()); n != 1 || err != nil {
			t.Fatalf("%d nodes hold %d messages, %v", nodes, n, err)
		}
	}
}
