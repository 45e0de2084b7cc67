package fleettest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTwoShards(t *testing.T) {
	shards := fleettest.NewShards(t, 2)
	nodes := shards.Stores()
	must := func(t *testing.T, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	expect := func(t *testing.T, s *store.Store, sql, want string) {
		t.Helper()
		if got := testenv.Answer(t, s, sql); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
	refused := func(t *testing.T, err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// send gives a collector 40 sessions, each with one use.
	send := func(node int, collector string, edit func(int, *schema.Update)) error {
		envelope := testenv.Envelope()
		for i := range 40 {
			update := testenv.UseOf(fmt.Sprint(i), "first")
			update.Machine, update.StartedAt = "host-"+collector, time.Now().UTC().Truncate(time.Hour*24).AddDate(0, 0, -i%2*20)
			edit(i, &update)
			envelope.Updates = append(envelope.Updates, update)
		}
		envelope.Machines = []schema.MachineUpdate{{Machine: "host-" + collector, Revision: 1, MachineRows: schema.MachineRows{
			Readings: []schema.Reading{{Row: schema.Row{ID: "file"}, Agent: "codex", At: time.Now()}},
		}}}
		return nodes[node].Insert(t.Context(), []store.Batch{{Collector: collector, Envelope: envelope}})
	}
	unchanged := func(int, *schema.Update) {}

	t.Run("revisions meet whichever node takes them", func(t *testing.T) {
		must(t, send(0, "a", unchanged))
		must(t, send(1, "a", func(i int, u *schema.Update) { u.Revision, u.Retracted, u.Uses[0].Skill = 2, i < 10, "revised" }))
		must(t, send(0, "a", unchanged))
		for _, node := range nodes {
			expect(t, node, "SELECT skill, count() FROM uses GROUP BY skill", "[[revised 30]]")
			expect(t, node, "SELECT count() FROM uses WHERE skill = 'first'", "[[0]]")
			expect(t, node, "SELECT count() FROM readings", "[[1]]")
			expect(t, node, "SELECT uniqExact(session) BETWEEN 1 AND 39 FROM local_uses", "[[1]]")
		}
	})

	t.Run("the layout is fixed", func(t *testing.T) {
		layout := store.Layout{Cluster: fleettest.ShardCluster}
		must(t, store.MigrateNodes(t.Context(), nodes, layout))
		refused(t, store.MigrateNodes(t.Context(), nodes[:1], layout), "once for each")
		refused(t, store.MigrateNodes(t.Context(), nodes[:1], store.Layout{}), "was made as cluster skilltail with 2 shards")
		refused(t, store.MigrateNodes(t.Context(), nodes, store.Layout{Cluster: "other"}), "knows no cluster")
	})

	t.Run("the reader only reads", func(t *testing.T) {
		refused(t, nodes[0].GrantReader(t.Context(), "another", "password"), "reader.xml")
		options, err := clickhouse.ParseDSN(shards.ReaderDSN())
		must(t, err)
		conn, err := clickhouse.Open(options)
		must(t, err)
		defer conn.Close()
		var count uint64
		must(t, conn.QueryRow(t.Context(), "SELECT count() FROM uses SETTINGS max_execution_time = 64").Scan(&count))
		if count != 30 {
			t.Errorf("the reader counts %d uses", count)
		}
		// The function file(), unlike the table, is missing here: the embedded
		// engine lets every user call it.
		for sql, want := range map[string]string{
			"SELECT * FROM file('own.txt', LineAsString)":                       "privileges",
			"SELECT * FROM url('http://" + options.Addr[0] + "', LineAsString)": "privileges",
			"SELECT * FROM system.users":                                        "privileges",
			"SELECT * FROM system.processes":                                    "privileges",
			"TRUNCATE TABLE local_uses":                                         "privileges",
			"INSERT INTO raw_uses (session) SELECT 'x'":                         "code: ",
			"SELECT 1 SETTINGS readonly = 0":                                    "readonly",
		} {
			refused(t, conn.Exec(t.Context(), sql), want)
		}
	})

	t.Run("a shard that is down gives errors, not half an answer", func(t *testing.T) {
		shards.Kill(1)
		testenv.Eventually(t, "the insert", func() bool {
			if grid, err := nodes[0].Query(t.Context(), "SELECT count() FROM uses WHERE collector = 'a'", nil); err == nil && fmt.Sprint(grid.Rows) != "[[30]]" {
				t.Errorf("got %v", grid.Rows)
			}
			return send(0, "b", unchanged) == nil
		})
		expect(t, nodes[0], "SELECT count() FROM uses WHERE collector = 'b'", "[[40]]")
		nodes = shards.Stores() // without connections to the killed process
	})

	t.Run("erase", func(t *testing.T) {
		if got, err := nodes[0].CollectorsNamed(t.Context(), "host-a"); fmt.Sprint(got) != "[a]" {
			t.Errorf("got %v, %v", got, err)
		}
		refused(t, store.Erase(t.Context(), nodes[:1], "a"), "once for each")
		must(t, store.Erase(t.Context(), nodes, "a"))
		expect(t, nodes[1], "SELECT collector, uniqExact(session) FROM raw_uses GROUP BY ALL", "[[b 40]]")
		expect(t, nodes[1], "SELECT DISTINCT collector FROM raw_readings", "[[b]]")
	})

	t.Run("retention", func(t *testing.T) {
		for _, node := range nodes {
			must(t, node.SetRetention(t.Context(), 9))
			must(t, node.SetRetention(t.Context(), 9))
		}
		testenv.Eventually(t, "old days to expire", func() bool {
			return testenv.Answer(t, nodes[0], "SELECT count(), countIf(toDate(started_at) >= today() - 9) FROM uses") == "[[20 20]]"
		})
		for _, node := range nodes {
			must(t, node.SetRetention(t.Context(), 0))
		}
		must(t, send(0, "c", unchanged))
		expect(t, nodes[0], "SELECT count() FROM uses WHERE collector = 'c'", "[[40]]")
	})
}
