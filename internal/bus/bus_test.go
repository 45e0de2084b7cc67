package bus_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, queueURL, publisherURL string) (*bus.Queue, *bus.Publisher) {
	t.Helper()
	queue, err := bus.OpenQueue(t.Context(), queueURL, testenv.Logger(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(queue.Close)
	publisher, err := bus.NewPublisher(publisherURL, "laptop", testenv.Logger(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(publisher.Close)
	return queue, publisher
}

func startServer(t *testing.T, options server.Options) (address string) {
	t.Helper()
	options.Host, options.Port, options.NoSigs, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir()
	s, err := server.NewServer(&options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s.Addr().String()
}

func TestLargestBatchIsStoredOnceHoweverOftenSent(t *testing.T) {
	url := testenv.NATS(t)
	queue, publisher := open(t, url, url)
	for _, id := range []string{"a", "a", "b"} {
		if err := publisher.Publish(t.Context(), id, make([]byte, schema.MaxEnvelopeBytes)); err != nil {
			t.Fatal(err)
		}
	}
	if backlog, err := queue.Backlog(t.Context()); backlog != 2 {
		t.Errorf("backlog is %d, %v", backlog, err)
	}
}

func TestPublisherNeedsOnlyItsSubjectAndInbox(t *testing.T) {
	address := startServer(t, server.Options{JetStream: true, Users: []*server.User{
		{Username: "centre", Password: "c"},
		{Username: "laptop", Password: "l", Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: []string{schema.Subject("laptop")}},
			Subscribe: &server.SubjectPermission{Allow: []string{bus.InboxPrefix("laptop") + ".>"}},
		}},
	}})
	_, publisher := open(t, "centre:c@"+address, "laptop:l@"+address)
	if err := publisher.Publish(t.Context(), "a", []byte("{}")); err != nil {
		t.Error(err)
	}
	// This server has the default payload limit.
	err := publisher.Publish(t.Context(), "b", make([]byte, schema.MaxEnvelopeBytes))
	if err == nil || !strings.Contains(err.Error(), "set max_payload") {
		t.Errorf("largest batch: got %v", err)
	}
}

func TestRefusalsAreClearAndHideThePassword(t *testing.T) {
	address := startServer(t, server.Options{Username: "u", Password: "hunter2"})
	for credentials, want := range map[string]string{
		"u:hunter2":     "no JetStream",
		"u:hunter2x":    "Authorization",
		"u:hunter2/x":   "malformed",
		"u:hunter2%zzz": "malformed",
	} {
		_, err := bus.OpenQueue(t.Context(), "nats://"+credentials+"@"+address, testenv.Logger(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", credentials, err, want)
		}
	}
}
