package up_test

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fleetAt(t *testing.T, text string) *up.FleetAddress {
	t.Helper()
	address, err := up.ParseFleetAddress(text)
	must(t, err)
	return &address
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := embedded.FreeAddress()
	must(t, err)
	return address
}

// start runs a pipeline until stop is called, or the test ends.
func start(t *testing.T, dir string, config up.Config) (running *up.Running, stop func()) {
	t.Helper()
	c := claim(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer c.Release()
		if err := c.Run(ctx, config); err != nil {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	running, err := up.Find(t.Context(), dir)
	must(t, err)
	return running, stop
}

// send publishes one use in a session, as the collector "remote".
func send(t *testing.T, url string, security bus.Security, session string) {
	t.Helper()
	options, err := security.Options()
	must(t, err)
	publisher, err := bus.NewPublisher(url, "remote", testenv.Logger(t), options...)
	must(t, err)
	defer publisher.Close()
	data, err := json.Marshal(testenv.Envelope(testenv.UseOf(session, "deploy")))
	must(t, err)
	testenv.Eventually(t, "the centre to take "+session, func() bool { return publisher.Publish(t.Context(), session, data) == nil })
}

func centreIn(t *testing.T, dir string) access.Centre {
	t.Helper()
	centre, err := access.Keys(filepath.Join(dir, "keys")).Centre()
	must(t, err)
	return centre
}

func enrol(t *testing.T, centre access.Centre) bus.Security {
	t.Helper()
	creds := filepath.Join(t.TempDir(), "remote.creds")
	must(t, centre.Keys.Enroll("remote", creds))
	return bus.Security{CredsFile: creds, CAFile: centre.CAFile}
}

func awaitSessions(t *testing.T, dsn, want string) {
	t.Helper()
	db := testenv.Migrated(t, dsn)
	testenv.Eventually(t, want, func() bool { return testenv.Answer(t, db, "SELECT session FROM uses ORDER BY 1") == want })
}

func TestFleetAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"Centre.Example.com.:4222": "centre.example.com:4222",
		"\t10.0.0.5:4222\n":        "10.0.0.5:4222",
		"[2001:DB8::1]:4222":       "[2001:db8::1]:4222",
		"3f9a1c:443":               "3f9a1c:443",
	} {
		if got := fleetAt(t, text).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"":                      "both a host and a port",
		"centre":                "both a host and a port",
		"4222":                  "both a host and a port",
		"centre:":               "both a host and a port",
		"[2001:db8::1]":         "both a host and a port",
		":4222":                 "names no host",
		"0.0.0.0:4222":          "no address that another machine",
		"[::]:4222":             "no address that another machine",
		"[::ffff:0.0.0.0]:4222": "no address that another machine",
		"2001:db8::1:4222":      "in brackets",
		"centre:0":              "fixed port",
		"centre:65536":          "fixed port",
		"centre:nats":           "fixed port",
		"tls://centre:4222":     "URL",
		"10.0.0.256:4222":       "neither a name",
		"*.example.com:4222":    "neither a name",
		"a,b:4222":              "neither a name",
	} {
		if _, err := up.ParseFleetAddress(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFleetRefusesABusyPortBeforeMakingKeys(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer busy.Close()
	dir, config := t.TempDir(), sending(t, "a")
	config.Fleet = fleetAt(t, busy.Addr().String())
	if err := claim(t, dir).Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), "stop what uses the port") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "keys")); err == nil {
		t.Error("keys were made")
	}
}

func TestFleetKeepsItsMachinesAcrossAChangeOfHost(t *testing.T) {
	dir, config := t.TempDir(), sending(t, "own")
	config.ClickHouse = testenv.EmptyClickHouseDSN(t)
	address := freeAddress(t)
	config.Fleet = fleetAt(t, strings.Replace(address, "127.0.0.1", "localhost", 1))
	_, stop := start(t, dir, config)
	first := centreIn(t, dir)
	laptop := enrol(t, first)
	send(t, first.PublicURLs, laptop, "a")
	stop()

	config.Fleet = fleetAt(t, address)
	_, stop = start(t, dir, config)
	send(t, first.PublicURLs, laptop, "b")
	send(t, centreIn(t, dir).PublicURLs, laptop, "c")
	awaitSessions(t, config.ClickHouse, "[[a] [b] [c] [own]]")
	stop()

	must(t, os.RemoveAll(string(first.Keys)))
	if err := claim(t, dir).Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), "lock every machine out") {
		t.Errorf("without its keys: got %v", err)
	}
}

func TestQueuedEventsFollowTheFolderIntoAFleetAndBack(t *testing.T) {
	dir, config := t.TempDir(), sending(t, "own")
	config.ClickHouse = testenv.EmptyClickHouseDSN(t)

	// Leave an event in the queue of a plain run.
	plain, err := embedded.StartNATS(filepath.Join(dir, "nats"), testenv.Logger(t))
	must(t, err)
	queue, err := bus.OpenQueue(t.Context(), plain.URL(), testenv.Logger(t))
	must(t, err)
	send(t, plain.URL(), bus.Security{}, "plain")
	queue.Close()
	plain.Close()

	// A fleet's run stores it.
	fleet := config
	fleet.Fleet = fleetAt(t, freeAddress(t))
	_, stop := start(t, dir, fleet)
	awaitSessions(t, config.ClickHouse, "[[own] [plain]]")
	stop()

	// Another takes an event, and ends before its ingester begins.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ready, sent := make(chan struct{}), make(chan error)
	fleet.Ready = func() {
		close(ready)
		<-ctx.Done()
	}
	c := claim(t, dir)
	go func() { sent <- c.Run(ctx, fleet) }()
	<-ready
	centre := centreIn(t, dir)
	send(t, centre.PublicURLs, enrol(t, centre), "fleet")
	cancel()
	must(t, <-sent)
	c.Release()
	awaitSessions(t, config.ClickHouse, "[[own] [plain]]")

	// A plain run stores that.
	start(t, dir, config)
	awaitSessions(t, config.ClickHouse, "[[fleet] [own] [plain]]")
}
