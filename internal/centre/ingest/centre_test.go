package ingest_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func (p *pipeline) execute(dsn, statement string) {
	p.Helper()
	options, err := clickhouse.ParseDSN(dsn)
	p.must(err)
	conn, err := clickhouse.Open(options)
	p.must(err)
	defer conn.Close()
	p.must(conn.Exec(p.Context(), statement))
}

func (p *pipeline) deadLetters() (letters []bus.DeadLetter) {
	p.Helper()
	for letter, err := range p.queue.DeadLetters(p.Context()) {
		p.must(err)
		letters = append(letters, letter)
	}
	return letters
}

func (p *pipeline) awaitFault(ingester *ingest.Ingester, text string) {
	p.Helper()
	testenv.Eventually(p, "a fault with "+text, func() bool { return strings.Contains(fmt.Sprint(ingester.Fault()), text) })
}

func TestNewerSchemaIsRefusedAndMessagesWait(t *testing.T) {
	t.Parallel()
	dsn := testenv.EmptyClickHouseDSN(t)
	p := newPipeline(t, testenv.Migrated(t, dsn))
	ingester := p.start()
	p.publish(testenv.UseOf("before", "deploy"))
	p.expect("SELECT count() FROM uses", "[[1]]")

	p.execute(dsn, "INSERT INTO schema_versions (version_id, is_applied) SELECT 999, 1")
	p.publish(testenv.UseOf("after", "deploy"))
	p.awaitFault(ingester, "upgrade skilltail")
	if backlog, stored := p.backlog(), testenv.Answer(t, p.store, "SELECT count() FROM uses"); backlog != 1 || stored != "[[1]]" {
		t.Errorf("%d waiting, %s stored", backlog, stored)
	}
	for name, err := range map[string]error{
		"ingest":  (&ingest.Service{Store: p.store, Logger: testenv.Logger(t)}).Run(t.Context()),
		"migrate": store.MigrateNodes(t.Context(), []*store.Store{p.store}, store.Layout{}),
		"erase":   store.Erase(t.Context(), []*store.Store{p.store}, "laptop"),
	} {
		if !errors.Is(err, store.ErrNewerSchema) {
			t.Errorf("%s: %v", name, err)
		}
	}
	p.execute(dsn, "DELETE FROM schema_versions WHERE version_id = 999")
	p.expect("SELECT count() FROM uses", "[[2]]")
}

// Asking for more free space than any disk has makes ClickHouse refuse inserts
// with the code of a full disk.
func TestFullDiskThenFullStreamLoseNothing(t *testing.T) {
	t.Parallel()
	dsn := testenv.EmptyClickHouseDSN(t)
	p := newPipeline(t, testenv.Migrated(t, dsn))
	capped, err := bus.Limits{Bytes: 8 << 10}.OpenQueue(t.Context(), p.url, testenv.Logger(t))
	p.must(err)
	defer capped.Close()
	p.execute(dsn, "ALTER TABLE raw_uses MODIFY SETTING min_free_disk_bytes_to_perform_insert = 1000000000000000000")
	ingester := p.start()

	sent := 0
	for ; sent < 100; sent++ {
		var data []byte
		data, err = json.Marshal(testenv.Envelope(testenv.UseOf(fmt.Sprint(sent), "deploy")))
		p.must(err)
		if err = p.publisher.Publish(t.Context(), rand.Text(), data); err != nil {
			break
		}
	}
	if full, _ := capped.Full(t.Context()); !full || !strings.Contains(fmt.Sprint(err), "maximum bytes") {
		t.Fatalf("after %d messages: full %t, %v", sent, full, err)
	}
	p.awaitFault(ingester, "code: 243")
	lower, err := bus.Limits{Bytes: 2 << 10}.OpenQueue(t.Context(), p.url, testenv.Logger(t))
	p.must(err)
	lower.Close()

	p.execute(dsn, "ALTER TABLE raw_uses RESET SETTING min_free_disk_bytes_to_perform_insert")
	p.expect("SELECT count() FROM uses", fmt.Sprintf("[[%d]]", sent))
	p.publish(testenv.UseOf("refused before", "deploy"))
	p.expect("SELECT count() FROM uses", fmt.Sprintf("[[%d]]", sent+1))
}

func TestDeadLettersAreReplayedAndErased(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, testenv.ClickHouse(t))
	// This is what an older ingester does with an envelope that we can read.
	p.publish(testenv.UseOf("s", "deploy"))
	taken, err := p.queue.Take(t.Context(), 1<<20, time.Time{})
	p.must(err)
	p.must(p.queue.SetAside(t.Context(), taken[0], schema.ErrNewerEnvelope))
	const newer = `{"version":99}`
	for _, collector := range []string{"laptop", "other"} {
		_, err = p.jetStream().Publish(t.Context(), schema.Subject(collector), []byte(newer))
		p.must(err)
	}
	p.start()
	p.expect("SELECT count() FROM uses", "[[0]]")

	for letter, err := range p.queue.DeadLetters(t.Context()) {
		p.must(err)
		p.must(p.queue.Replay(t.Context(), letter))
	}
	p.expect("SELECT collector, skill FROM uses", "[[laptop deploy]]")
	if letters := p.deadLetters(); len(letters) != 2 || string(letters[0].Data) != newer || !strings.Contains(letters[0].Reason, "upgrade") {
		t.Fatalf("after the replay: %+v", letters)
	}

	if p.queue.Erase(t.Context(), "*") == nil {
		t.Error("a wildcard was taken for a collector")
	}
	if count, err := p.queue.CountOf(t.Context(), "laptop"); count != 1 {
		t.Errorf("counted %d, %v", count, err)
	}
	p.must(p.queue.Erase(t.Context(), "laptop"))
	if letters := p.deadLetters(); len(letters) != 1 || letters[0].Collector() != "other" {
		t.Errorf("after the erasure: %+v", letters)
	}
}
