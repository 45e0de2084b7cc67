package embedded_test

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// A limit on the size of this process's files stands for the full disk.
func TestNATSResumesWithAllItsMessagesOnceTheDiskHasRoom(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	url := testenv.NATS(t)
	queue, err := bus.OpenQueue(t.Context(), url, testenv.Logger(t))
	must(err)
	defer queue.Close()
	publisher, err := bus.NewPublisher(url, "laptop", testenv.Logger(t))
	must(err)
	defer publisher.Close()
	var stored uint64
	publish := func() bool {
		if publisher.Publish(t.Context(), fmt.Sprint(stored), make([]byte, 300<<10)) != nil {
			return false
		}
		stored++
		return true
	}

	var limit unix.Rlimit
	must(unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	must(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	for stored < 10 && publish() {
		continue
	}
	must(unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	if stored != 3 {
		t.Fatalf("%d messages were stored, and three fit", stored)
	}

	testenv.Eventually(t, "a message that is stored", publish)
	testenv.Eventually(t, "all four messages", func() bool {
		waiting, err := queue.Backlog(t.Context())
		return err == nil && waiting == 4
	})
}
