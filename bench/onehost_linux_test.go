package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/bench/history"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// BenchmarkOneHost is BenchmarkFleet against "up --fleet", with TLS and a credential for each collector.
func BenchmarkOneHost(b *testing.B) {
	address, err := embedded.FreeAddress()
	mustSucceed(b, err)
	data := b.TempDir()
	host := machine{root: b.TempDir()}
	mustSucceed(b, os.MkdirAll(filepath.Join(host.root, history.Home), 0o700))
	process := host.skilltail(b, "up", "--data", data, "--listen", "127.0.0.1:0", "--fleet", address)
	process.Env = append(process.Env, embedded.LibraryVariable+"="+testenv.Library(b))
	process.Stderr = os.Stderr
	startUntilCleanup(b, process)
	var running *up.Running
	testenv.Eventually(b, "up to start", func() bool {
		running, err = up.Find(b.Context(), data)
		return err == nil
	})
	centre, err := access.Keys(filepath.Join(data, "keys")).Centre()
	mustSucceed(b, err)
	as := func(creds string) []nats.Option {
		options, err := bus.Security{CredsFile: creds, CAFile: centre.CAFile}.Options()
		mustSucceed(b, err)
		return options
	}
	queue, err := bus.OpenQueue(b.Context(), centre.URLs, testenv.Logger(b), as(filepath.Join(string(centre.Keys), access.IngestCreds))...)
	mustSucceed(b, err)
	defer queue.Close()

	folder, publishers := b.TempDir(), make([]*bus.Publisher, *fleetSize)
	for i := range publishers {
		id := fmt.Sprint("laptop-", i)
		creds := filepath.Join(folder, id)
		mustSucceed(b, centre.Keys.Enroll(id, creds))
		publishers[i], err = bus.NewPublisher(centre.PublicURLs, id, testenv.Logger(b), as(creds)...)
		mustSucceed(b, err)
		defer publishers[i].Close()
	}
	b.ReportMetric(procNumber(process, "status", "VmRSS:")/1024, "idle-MiB")

	messages := sendAtOnce(b, publishers, queue)
	b.ReportMetric(procNumber(process, "status", "VmHWM:")/1024, "peak-MiB")
	want := fmt.Sprintf("[[%d]]", messages)
	if got := testenv.Answer(b, testenv.Migrated(b, running.ClickHouse), "SELECT count() FROM sessions"); got != want {
		b.Fatalf("the sessions are %s, want %s", got, want)
	}
}
