package bench

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// unsaturatedFleet is a size that one server must carry without a redelivery.
const unsaturatedFleet = 2000

var (
	fleetSize     = flag.Int("collectors", unsaturatedFleet, "connected collectors; each takes an open file")
	fleetMessages = flag.Int("collector-messages", 5, "envelopes that each collector sends")
	fleetNATSDir  = flag.String("serve-nats", "", "only serve NATS from this folder; BenchmarkFleet starts itself so")
)

// startUntilCleanup interrupts the process at the end of the benchmark.
func startUntilCleanup(b *testing.B, cmd *exec.Cmd) {
	mustSucceed(b, cmd.Start())
	b.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
}

// natsProcess gives NATS a process of its own, so that its memory shows.
func natsProcess(b *testing.B) (cmd *exec.Cmd, url string) {
	cmd = exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkFleet$", "-serve-nats", b.TempDir())
	answer, sender, err := os.Pipe()
	mustSucceed(b, err)
	defer answer.Close()
	cmd.ExtraFiles, cmd.Stderr, cmd.Env = []*os.File{sender}, os.Stderr, append(os.Environ(), "TMPDIR="+b.TempDir())
	_, err = cmd.StdinPipe()
	mustSucceed(b, err)
	startUntilCleanup(b, cmd)
	mustSucceed(b, sender.Close())
	_, err = fmt.Fscanln(answer, &url)
	mustSucceed(b, err)
	return cmd, url
}

// serveNATS is the other end of natsProcess. It ends with its parent.
func serveNATS(b *testing.B) {
	server, err := embedded.StartNATS(*fleetNATSDir, testenv.Logger(b))
	mustSucceed(b, err)
	fmt.Fprintln(os.NewFile(3, "answer"), server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// BenchmarkFleet has every collector send at once, as after an outage. They
// share one password, and use no TLS.
func BenchmarkFleet(b *testing.B) {
	if *fleetNATSDir != "" {
		serveNATS(b)
	}
	server, url := natsProcess(b)
	dsn := testenv.OwnEngine(b).DSN("fleet")
	db := testenv.Migrated(b, dsn)
	queue, err := bus.OpenQueue(b.Context(), url, testenv.Logger(b))
	mustSucceed(b, err)
	defer queue.Close()
	ingester := machine{root: b.TempDir()}.program(testenv.Binary(b), "ingest", "--nats", url, "--clickhouse", dsn)
	startUntilCleanup(b, ingester)

	publishers := make([]*bus.Publisher, *fleetSize)
	for i := range publishers {
		publishers[i], err = bus.NewPublisher(url, fmt.Sprint("laptop-", i), testenv.Logger(b))
		mustSucceed(b, err)
		defer publishers[i].Close()
	}
	b.ReportMetric(procNumber(server, "status", "VmRSS:")/1024, "nats-idle-MiB")

	messages := sendAtOnce(b, publishers, queue)
	b.ReportMetric(procNumber(server, "status", "VmHWM:")/1024, "nats-peak-MiB")
	b.ReportMetric(procNumber(ingester, "status", "VmHWM:")/1024, "ingester-peak-MiB")
	if *fleetSize <= unsaturatedFleet {
		wantSessionsOnce(b, db, messages)
	}

	// A saturated server redelivers messages whose acks it has yet to reach, which
	// the views must hide. Merges may already have removed some copies.
	rows := messages * rowsPerSession
	const inViews = "SELECT (SELECT count() FROM sessions) + (SELECT count() FROM uses) + (SELECT count() FROM verdicts) + (SELECT count() FROM shadows)"
	var seen, stored int
	_, err = fmt.Sscanf(testenv.Answer(b, db, "SELECT assumeNotNull(("+inViews+")), count() FROM "+rawTables), "[[%d %d]]", &seen, &stored)
	if err != nil || seen != rows {
		b.Fatalf("the views have %d rows, want %d (%v)", seen, rows, err)
	}
	b.ReportMetric(float64(stored-rows), "raw-duplicates")
}

// sendAtOnce has all the publishers send, waits until all is stored, and returns how many messages that was.
func sendAtOnce(b *testing.B, publishers []*bus.Publisher, queue *bus.Queue) int {
	started := time.Now()
	var group errgroup.Group
	var retries atomic.Int64
	for i, publisher := range publishers {
		group.Go(func() error {
			for j := range *fleetMessages {
				data, err := json.Marshal(testenv.Envelope(judgedSession(i**fleetMessages + j)))
				if err != nil {
					return err
				}
				// As a collector does, try again under the same id.
				for id := rand.Text(); ; time.Sleep(time.Second) {
					if err := publisher.Publish(b.Context(), id, data); err == nil {
						break
					} else if retries.Add(1); time.Since(started) > 2*time.Minute {
						return err
					}
				}
			}
			return nil
		})
	}
	mustSucceed(b, group.Wait())
	awaitEmpty(b, queue)
	messages := *fleetSize * *fleetMessages
	b.ReportMetric(float64(messages)/time.Since(started).Seconds(), "messages/s")
	b.ReportMetric(float64(retries.Load()), "retries")
	return messages
}
