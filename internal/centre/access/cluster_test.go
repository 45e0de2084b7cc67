package access_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/schema"
)

// fleet is a three-node cluster with its streams.
type fleet struct {
	*fleettest.Cluster
	t      *testing.T
	centre *nats.Conn
	events jetstream.Stream
}

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func newFleet(t *testing.T) *fleet {
	t.Parallel()
	f := &fleet{Cluster: fleettest.NewCluster(t, 3), t: t}
	queue, err := bus.Limits{Replicas: 3}.OpenQueue(t.Context(), f.URL(), quiet, f.Options(f.IngestCreds)...)
	check(t, err)
	queue.Close()
	f.centre = f.dial(f.URL(), f.IngestCreds)
	js, err := jetstream.New(f.centre)
	check(t, err)
	f.events, err = js.Stream(t.Context(), bus.EventStream)
	check(t, err)
	return f
}

func (f *fleet) dial(url, creds string, options ...nats.Option) *nats.Conn {
	f.t.Helper()
	conn, err := bus.Dial(url, quiet, append(f.Options(creds), options...)...)
	check(f.t, err)
	f.t.Cleanup(conn.Close)
	return conn
}

func (f *fleet) publisher(id, creds string) *bus.Publisher {
	f.t.Helper()
	publisher, err := bus.NewPublisher(f.URL(), id, quiet, f.Options(creds)...)
	check(f.t, err)
	f.t.Cleanup(publisher.Close)
	return publisher
}

// try publishes once, with the id as the content.
func (f *fleet) try(publisher *bus.Publisher, id string) error {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Second)
	defer cancel()
	return publisher.Publish(ctx, id, []byte(id))
}

func (f *fleet) send(publisher *bus.Publisher, id string) {
	f.t.Helper()
	eventually(f.t, id+" is stored", func() bool { return f.try(publisher, id) == nil })
}

// stored returns the contents of a collector's messages, in order.
func (f *fleet) stored(id string) string {
	f.t.Helper()
	info, err := f.events.Info(f.t.Context())
	check(f.t, err)
	var contents []string
	for sequence := uint64(1); sequence <= info.State.LastSeq; sequence++ {
		message, err := f.events.GetMsg(f.t.Context(), sequence)
		check(f.t, err)
		if message.Subject == schema.Subject(id) {
			contents = append(contents, string(message.Data))
		}
	}
	return strings.Join(contents, " ")
}

func (f *fleet) refuses(url, creds string) bool {
	conn, err := bus.Dial(url, quiet, f.Options(creds)...)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, bus.ErrRefused)
}

func (f *fleet) revoke(keysDir, id string) access.Revocation {
	f.t.Helper()
	done, err := access.Keys(keysDir).Revoke(f.t.Context(), id, f.URL(), f.CAFile)
	check(f.t, err)
	return done
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	check(t, err)
	check(t, os.WriteFile(to, data, 0o600))
}

func TestStrangersAreRefusedUntilTheFileIsReplaced(t *testing.T) {
	f := newFleet(t)
	other, creds := access.Keys(t.TempDir()), filepath.Join(t.TempDir(), "a.creds")
	check(t, other.Init())
	check(t, other.Enroll("a", creds))
	for _, url := range f.URLs() {
		if !f.refuses(url, "") || !f.refuses(url, creds) {
			t.Errorf("%s lets a stranger in", url)
		}
	}
	if _, err := bus.Dial(f.URL(), quiet); err == nil || !strings.Contains(err.Error(), "--nats-ca") {
		t.Errorf("with an unknown authority: %v", err)
	}

	publisher := f.publisher("a", creds)
	eventually(t, "the refusal is explained", func() bool { return errors.Is(f.try(publisher, "one"), bus.ErrRefused) })
	copyFile(t, f.Enroll("b"), creds)
	eventually(t, "the denial is explained", func() bool { return errors.Is(f.try(publisher, "one"), nats.ErrPermissionViolation) })
	copyFile(t, f.Enroll("a"), creds)
	f.send(publisher, "one")
	if got := f.stored("a"); got != "one" {
		t.Errorf("stored %q", got)
	}
}

func TestACollectorIsConfinedToItsOwnSubject(t *testing.T) {
	f := newFleet(t)
	a := f.publisher("a", f.Enroll("a"))
	f.send(a, "first")
	// Whatever b causes in the centre's account, outside its own subject.
	strays, err := f.centre.SubscribeSync("stray")
	check(t, err)
	check(t, f.centre.Flush())

	creds := f.Enroll("b")
	for _, url := range f.URLs() {
		denials := make(chan error, 64)
		b := f.dial(url, creds, nats.CustomInboxPrefix(bus.InboxPrefix("b")),
			nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denials <- err }))
		denied := func(subject string, err error) {
			t.Helper()
			check(t, err)
			select {
			case err := <-denials:
				if !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
					t.Fatalf("%s: %v", subject, err)
				}
			case <-time.After(20 * time.Second):
				t.Fatalf("%s was allowed", subject)
			}
		}
		for _, subject := range []string{">", schema.AllSubjects, schema.Subject("a"), schema.Subject("b"), bus.InboxPrefix("a") + ".>", "_INBOX.>"} {
			_, err := b.SubscribeSync(subject)
			denied(subject, err)
		}
		for _, subject := range []string{
			schema.Subject("a"), bus.InboxPrefix("a") + ".x", "$JS.API.STREAM.PURGE." + bus.EventStream,
			"$JS.API.CONSUMER.MSG.NEXT." + bus.EventStream + "." + bus.Consumer, "$SYS.REQ.CLAIMS.UPDATE",
		} {
			denied(subject, b.Publish(subject, nil))
		}

		// The server's own answers must not land where b may not write.
		own := schema.Subject("b")
		for _, target := range []string{schema.Subject("a"), "stray", "$JS.API.STREAM.PURGE." + bus.EventStream} {
			check(t, b.PublishRequest(own, target, []byte("reply")))
			check(t, b.PublishMsg(&nats.Msg{Subject: own, Data: []byte("trace"), Header: nats.Header{"Nats-Trace-Dest": {target}}}))
		}
		for _, header := range []nats.Header{
			{"Nats-Rollup": {"all"}},
			{"Nats-Schedule": {"@at 2000-01-01T00:00:00Z"}, "Nats-Schedule-Target": {schema.Subject("a")}},
		} {
			answer, err := b.RequestMsg(&nats.Msg{Subject: own, Header: header}, 20*time.Second)
			check(t, err)
			if !strings.Contains(string(answer.Data), `"error"`) {
				t.Errorf("%v was accepted: %s", header, answer.Data)
			}
		}
		_, err := b.RequestMsg(&nats.Msg{Subject: own, Data: []byte("claim"), Header: nats.Header{"Nats-Subject": {schema.Subject("a")}}}, 20*time.Second)
		check(t, err)
	}
	f.send(a, "last")
	if got := f.stored("a"); got != "first last" {
		t.Errorf("a's subject holds %q", got)
	}
	check(t, f.centre.Flush())
	if n, _, _ := strays.Pending(); n > 0 {
		t.Errorf("%d messages reached another subject of the centre", n)
	}
}

func TestARevokedCollectorReturnsOnlyWithANewCredential(t *testing.T) {
	f := newFleet(t)
	creds, spare := f.Enroll("a"), f.Enroll("a")
	a, b := f.publisher("a", creds), f.publisher("b", f.Enroll("b"))
	f.send(a, "before")

	if done := f.revoke(f.KeysDir, "a"); done.Credentials != 2 || done.Nodes != 3 || len(done.Confirmed) != 3 {
		t.Errorf("revocation: %+v", done)
	}
	if err := f.try(a, "after"); err == nil {
		t.Error("the open connection still works")
	}
	eventually(t, "the refusal is explained", func() bool { return errors.Is(f.try(a, "after"), bus.ErrRefused) })
	f.send(b, "unaffected")

	check(t, access.Keys(f.KeysDir).Enroll("a", creds))
	f.send(a, "after")
	if got := f.stored("a"); got != "before after" {
		t.Errorf("stored %q", got)
	}
	for _, url := range f.URLs() {
		if !f.refuses(url, spare) {
			t.Errorf("%s accepts the old credential", url)
		}
	}
}

func TestRevocationsSurviveAbsenceRestartsAndOldBackups(t *testing.T) {
	f := newFleet(t)
	a, b, c := f.Enroll("a"), f.Enroll("b"), f.Enroll("c")
	backup := filepath.Join(t.TempDir(), "keys")
	check(t, os.CopyFS(backup, os.DirFS(f.KeysDir)))
	f.revoke(f.KeysDir, "a")

	f.Kill(2)
	if done := f.revoke(backup, "b"); done.Nodes != 3 || len(done.Confirmed) != 2 {
		t.Errorf("revocation with a node down: %+v", done)
	}
	f.Start(2)
	eventually(t, "the absent node has caught up", func() bool { return f.refuses(f.URLs()[2], b) })

	for i := range 3 {
		f.Kill(i)
	}
	for i, url := range f.URLs() {
		f.Start(i)
		f.dial(url, c)
		if !f.refuses(url, a) || !f.refuses(url, b) {
			t.Errorf("node %d forgot a revocation", i)
		}
	}
}
