package ingest_test

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type pipeline struct {
	testing.TB
	url       string
	queue     *bus.Queue
	publisher *bus.Publisher
	store     *store.Store
}

func newPipeline(t testing.TB, db *store.Store) *pipeline {
	p := &pipeline{TB: t, url: testenv.NATS(t), store: db}
	var err error
	p.queue, err = bus.OpenQueue(t.Context(), p.url, testenv.Logger(t))
	p.must(err)
	t.Cleanup(p.queue.Close)
	p.publisher, err = bus.NewPublisher(p.url, "laptop", testenv.Logger(t))
	p.must(err)
	t.Cleanup(p.publisher.Close)
	return p
}

func (p *pipeline) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pipeline) start() *ingest.Ingester {
	ingester := ingest.New(p.queue, p.store, testenv.Logger(p))
	var running sync.WaitGroup
	running.Go(func() { ingester.Run(p.Context()) })
	p.Cleanup(running.Wait)
	return ingester
}

func (p *pipeline) publish(updates ...schema.Update) {
	p.Helper()
	data, err := json.Marshal(testenv.Envelope(updates...))
	p.must(err)
	p.must(p.publisher.Publish(p.Context(), rand.Text(), data))
}

func (p *pipeline) backlog() uint64 {
	backlog, err := p.queue.Backlog(p.Context())
	p.must(err)
	return backlog
}

// expect checks an answer as soon as all messages are acked, which also shows
// that none is acked before its rows are stored.
func (p *pipeline) expect(sql, want string) {
	p.Helper()
	testenv.Eventually(p, "an empty queue", func() bool { return p.backlog() == 0 })
	if got := testenv.Answer(p, p.store, sql); got != want {
		p.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func (p *pipeline) jetStream() jetstream.JetStream {
	conn, err := nats.Connect(p.url)
	p.must(err)
	p.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	p.must(err)
	return js
}

func TestRepeatsRevisionsAndRetractions(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	p.start()
	first, revised := testenv.UseOf("s", "first"), testenv.UseOf("s", "revised")
	revised.Revision = 2
	p.publish(first)
	p.publish(first)
	p.expect("SELECT collector, skill FROM uses", "[[laptop first]]")
	p.publish(revised)
	p.publish(first)
	p.expect("SELECT skill FROM uses", "[[revised]]")
	revised.Revision, revised.Retracted, revised.Uses = 3, true, []schema.Use{{Row: first.Uses[0].Row}}
	p.publish(revised)
	p.expect("SELECT skill FROM uses", "[]")
}

func TestBacklogIsInsertedInFewBatches(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	for i := range 300 {
		p.publish(testenv.UseOf(fmt.Sprint(i), "deploy"))
	}
	p.start()
	p.expect("SELECT count() FROM uses", "[[300]]")
	p.expect("SELECT max(max_block_number) < 30 FROM system.parts WHERE database = currentDatabase() AND table = 'raw_uses'", "[[1]]")
}

func TestMessagesOfADeadIngesterComeAgain(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	p.publish(testenv.UseOf("s", "deploy"))
	if taken, err := p.queue.Take(t.Context(), 1<<20, time.Time{}); len(taken) != 1 {
		t.Fatalf("took %d messages, %v", len(taken), err)
	}
	p.start()
	p.expect("SELECT skill FROM uses", "[[deploy]]")
}

func TestEngineKilledAndRestarted(t *testing.T) {
	t.Parallel()
	engine := testenv.OwnEngine(t)
	p := newPipeline(t, testenv.Migrated(t, engine.DSN("skilltail")))
	p.start()
	for i := range 60 {
		p.publish(testenv.UseOf(fmt.Sprint(i), "deploy"))
		if i%20 == 10 {
			p.expect("SELECT count() FROM uses", fmt.Sprintf("[[%d]]", i+1))
			testenv.Kill(t, engine.Process().Pid)
		}
	}
	p.expect("SELECT count() FROM uses", "[[60]]")
}

func TestNothingIsAckedWhileInsertsFail(t *testing.T) {
	t.Parallel()
	dsn := testenv.EmptyClickHouseDSN(t)
	p := newPipeline(t, testenv.Migrated(t, dsn))
	admin, err := sql.Open("clickhouse", dsn)
	p.must(err)
	defer admin.Close()

	// The schema's version stays right, so only the insert itself can fail.
	_, err = admin.Exec("ALTER TABLE raw_uses ADD CONSTRAINT picky CHECK skill != 'refused'")
	p.must(err)
	for i, skill := range []string{"deploy", "deploy", "deploy", "refused", "refused"} {
		p.publish(testenv.UseOf(fmt.Sprint(i), skill))
	}
	ingester := p.start()

	// Smaller batches get the first three through, and the others stay queued.
	testenv.Eventually(t, "a failed insert after three acks", func() bool {
		return p.backlog() <= 2 && strings.Contains(fmt.Sprint(ingester.Fault()), "insert into raw_uses")
	})
	stored := testenv.Answer(t, p.store, "SELECT count() FROM uses")
	if queued := p.backlog(); queued != 2 || stored != "[[3]]" {
		t.Errorf("%d are queued and %s stored; want 2 and 3", queued, stored)
	}
	if err := ingester.Ready(t.Context()); fmt.Sprint(err) != "ingesting is delayed" {
		t.Errorf("Ready gave %v", err)
	}

	_, err = admin.Exec("ALTER TABLE raw_uses DROP CONSTRAINT picky")
	p.must(err)
	p.expect("SELECT count() FROM uses", "[[5]]")
	p.must(ingester.Ready(t.Context()))
}

func TestMessagesWaitForTheMigration(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), testenv.EmptyClickHouseDSN(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	p := newPipeline(t, db)
	for i := range 5 {
		p.publish(testenv.UseOf(fmt.Sprint(i), "deploy"))
	}
	ingester := p.start()
	testenv.Eventually(t, "a fault", func() bool { return ingester.Fault() != nil })
	if got := p.backlog(); got != 5 {
		t.Errorf("backlog is %d", got)
	}
	p.must(db.Migrate(t.Context()))
	p.expect("SELECT count() FROM uses", "[[5]]")
	p.must(ingester.Fault())
}

func TestDeletedStreamIsCreatedAgain(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	p.start()
	p.must(p.jetStream().DeleteStream(t.Context(), bus.EventStream))
	testenv.Eventually(t, "the stream", func() bool {
		_, err := p.queue.Backlog(t.Context())
		return err == nil
	})
	p.publish(testenv.UseOf("s", "deploy"))
	p.expect("SELECT skill FROM uses", "[[deploy]]")
}

func TestPoisonIsKeptWithItsReason(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	js := p.jetStream()
	poison := []struct{ collector, data, reason string }{
		{"laptop", "not JSON", "malformed"},
		{"laptop", `{"version":99,"updates":"anything"}`, "upgrade skilltail"},
		{"laptop", `{"version":1,"updates":[{}]}`, "agent is missing"},
		{"laptop", strings.Repeat("x", schema.MaxEnvelopeBytes+1), "the limit is"},
		{"not!an!id", `{"version":1}`, "letters, digits"},
	}
	for i, bad := range poison {
		_, err := js.Publish(t.Context(), schema.Subject(bad.collector), []byte(bad.data))
		p.must(err)
		p.publish(testenv.UseOf(fmt.Sprint(i), "deploy"))
	}
	p.start()
	p.expect("SELECT count() FROM uses", "[[5]]")

	dead, err := js.Stream(t.Context(), bus.DeadStream)
	p.must(err)
	for i, bad := range poison {
		letter, err := dead.GetMsg(t.Context(), uint64(i+1))
		p.must(err)
		reason := letter.Header.Get(bus.ReasonHeader)
		if string(letter.Data) != bad.data || !strings.HasSuffix(letter.Subject, schema.Subject(bad.collector)) || !strings.Contains(reason, bad.reason) {
			t.Errorf("letter %d has %d bytes, subject %s and reason %q", i, len(letter.Data), letter.Subject, reason)
		}
	}
}

// BenchmarkIdleLatency measures from a publish to the ack of its stored row.
func BenchmarkIdleLatency(b *testing.B) {
	p := newPipeline(b, testenv.ClickHouse(b))
	p.start()
	for b.Loop() {
		b.StopTimer()
		time.Sleep(250 * time.Millisecond) // leaves the ingester idle
		b.StartTimer()
		p.publish(testenv.UseOf(rand.Text(), "deploy"))
		for p.backlog() > 0 {
			time.Sleep(time.Millisecond)
		}
	}
}

// BenchmarkThroughput measures publishing and ingesting together, at 500 events
// a message.
func BenchmarkThroughput(b *testing.B) {
	p := newPipeline(b, testenv.ClickHouse(b))
	p.start()
	const messages, events = 200, 500
	updates := make([]schema.Update, events)
	for b.Loop() {
		for range messages {
			for i := range updates {
				updates[i] = testenv.UseOf(rand.Text(), "deploy")
			}
			p.publish(updates...)
		}
		testenv.Eventually(b, "an empty queue", func() bool { return p.backlog() == 0 })
	}
	b.ReportMetric(float64(b.N*messages*events)/b.Elapsed().Seconds(), "events/s")
}

func TestHeartbeatsAloneAreNoArrival(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	ingester := p.start()
	now := time.Now()
	send := func(rows schema.MachineRows) {
		data, err := json.Marshal(schema.Envelope{Version: schema.Version, Machines: []schema.MachineUpdate{{Revision: 1, MachineRows: rows}}})
		p.must(err)
		p.must(p.publisher.Publish(p.Context(), rand.Text(), data))
	}
	expectOne := func(view string, arrivals uint64) {
		t.Helper()
		p.expect("SELECT count() FROM "+view, "[[1]]")
		if got := ingester.Arrivals(); got != arrivals {
			t.Errorf("%d arrivals after %s, want %d", got, view, arrivals)
		}
	}
	send(schema.MachineRows{Heartbeats: []schema.Heartbeat{{Row: schema.Row{ID: "h"}, At: now, OldestQueuedAt: now}}})
	expectOne("heartbeats", 0)
	send(schema.MachineRows{Readings: []schema.Reading{{Row: schema.Row{ID: "r"}, Agent: "codex", At: now}}})
	expectOne("readings", 1)
	p.publish(testenv.UseOf("s", "deploy"))
	expectOne("uses", 2)
}
