package fleettest_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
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

func TestNodesFindNoWayRoundACut(t *testing.T) {
	testenv.Slow(t, "waits for nodes to reconnect")
	cluster := fleettest.Setup{Nodes: 3, Cuttable: true}.Start(t)
	wantPeers := func(want [3]int) {
		t.Helper()
		testenv.Eventually(t, fmt.Sprint("the nodes to have peers: ", want), func() bool {
			return [3]int{cluster.Peers(0), cluster.Peers(1), cluster.Peers(2)} == want
		})
	}
	mend := cluster.Cut(fleettest.Refuse, 0, 1)
	wantPeers([3]int{1, 1, 2})

	// As it comes back, the third node tells the others of each other.
	cluster.Kill(2)
	cluster.Start(2)
	wantPeers([3]int{1, 1, 2})

	mend()
	wantPeers([3]int{2, 2, 2})
}
