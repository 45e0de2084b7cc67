package desk

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

const hostID = "the-host"

var silent = slog.New(slog.DiscardHandler)

// testFleet is a cluster with its streams and an administrator.
type testFleet struct {
	*fleettest.Cluster
	centre access.Centre
	admin  *Admin
	queue  *bus.Queue
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fleetOn(t *testing.T, cluster *fleettest.Cluster) *testFleet {
	f := &testFleet{Cluster: cluster, centre: access.Centre{Keys: access.Keys(cluster.KeysDir), URLs: cluster.URL(), CAFile: cluster.CAFile}}
	var err error
	f.queue, err = bus.OpenQueue(t.Context(), f.URL(), silent, f.Options(f.IngestCreds)...)
	noError(t, err)
	t.Cleanup(f.queue.Close)
	f.admin, err = Connect(t.Context(), f.centre)
	noError(t, err)
	t.Cleanup(f.admin.Close)
	return f
}

// openDesk runs a desk until the test ends or stop is called.
func (f *testFleet) openDesk(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	opened := make(chan struct{})
	config := Config{URLs: f.URL(), Options: f.Options(f.IngestCreds), Logger: silent, HostID: hostID, Opened: sync.OnceFunc(func() { close(opened) })}
	var running sync.WaitGroup
	running.Go(func() { Run(ctx, config) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	<-opened
	return stop
}

// token makes a token, and passes it through its printed form.
func (f *testFleet) token(t *testing.T, terms Terms) invite.Token {
	t.Helper()
	if terms.Expires.IsZero() {
		terms.Expires = time.Now().Add(time.Hour)
	}
	token, err := f.admin.Invite(t.Context(), terms)
	noError(t, err)
	text, err := token.Encode()
	noError(t, err)
	token, err = invite.Parse(text)
	noError(t, err)
	return token
}

func (f *testFleet) wantUsed(t *testing.T, token invite.Token, want int) {
	t.Helper()
	found, err := f.admin.FindInvite(t.Context(), token.ID)
	noError(t, err)
	if found.Used != want {
		t.Errorf("the token is used %d times, want %d", found.Used, want)
	}
}

func newMachine(t *testing.T, id string) invite.Machine {
	seed, err := invite.NewSeed()
	noError(t, err)
	return invite.Machine{ID: id, Seed: seed, Patience: time.Minute}
}

// joined joins, and returns the credentials file.
func joined(t *testing.T, token invite.Token, m invite.Machine) string {
	t.Helper()
	enrolment, err := token.Join(t.Context(), m)
	noError(t, err)
	if enrolment.Team != token.Team || enrolment.Ephemeral != token.Ephemeral {
		t.Errorf("joined team %q, ephemeral %t", enrolment.Team, enrolment.Ephemeral)
	}
	return credsFile(t, enrolment.Creds)
}

func credsFile(t *testing.T, content []byte) string {
	file := filepath.Join(t.TempDir(), "creds")
	noError(t, os.WriteFile(file, content, 0o600))
	return file
}

func wantRefusal(t *testing.T, token invite.Token, m invite.Machine, want error) {
	t.Helper()
	if _, err := token.Join(t.Context(), m); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", m.ID, err, want)
	}
}

func (f *testFleet) wantDelivery(t *testing.T, creds string) {
	t.Helper()
	id, err := access.CollectorID(creds)
	noError(t, err)
	publisher, err := bus.NewPublisher(f.URL(), id, silent, f.Options(creds)...)
	noError(t, err)
	defer publisher.Close()
	testenv.Eventually(t, id+" to deliver", func() bool { return publisher.Publish(t.Context(), nats.NewInbox(), []byte("{}")) == nil })
}

func (f *testFleet) wantShutOut(t *testing.T, creds string) {
	t.Helper()
	for _, url := range f.URLs() {
		conn, err := bus.Dial(url, silent, f.Options(creds)...)
		if !errors.Is(err, bus.ErrRefused) {
			conn.Close()
			t.Errorf("%s: got %v, want a refusal", url, err)
		}
	}
}
