package store_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func insert(t testing.TB, s *store.Store, collector string, updates ...schema.Update) {
	t.Helper()
	if err := s.Insert(t.Context(), []store.Batch{{Collector: collector, Envelope: testenv.Envelope(updates...)}}); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, s *store.Store, sql, want string) {
	t.Helper()
	if got := testenv.Answer(t, s, sql); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// execute runs statements that a store would refuse.
func execute(t *testing.T, dsn string, statements ...string) {
	t.Helper()
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		t.Fatal(err)
	}
	db := clickhouse.OpenDB(options)
	defer db.Close()
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
}

// fill gives every field a value of its own, and every slice one item.
func fill(value reflect.Value, next *int) {
	*next++
	switch {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.UnixMilli(1_780_000_000_001 + int64(*next)).UTC()))
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			fill(value.Field(i), next)
		}
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), next)
	case value.Kind() == reflect.String:
		value.SetString(fmt.Sprint("text ", *next))
	case value.Kind() == reflect.Bool:
		value.SetBool(*next%2 == 0)
	default:
		value.Set(reflect.ValueOf(*next).Convert(value.Type()))
	}
}

func recode[T any](t *testing.T, value any) (result T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A kind or field that lacks its migration fails here.
func TestViewsShowEveryFieldOfEveryKind(t *testing.T) {
	s := testenv.ClickHouse(t)
	var update schema.Update
	fill(reflect.ValueOf(&update).Elem(), new(int))
	update.Retracted = false
	insert(t, s, "laptop", update)
	kinds := recode[map[string][]map[string]any](t, update.Rows)
	for view, want := range kinds {
		want[0]["collector"] = "laptop"
		want[0]["ephemeral"] = false
		for name, value := range recode[map[string]any](t, update.Context) {
			want[0][name] = value
		}
		grid, err := s.Query(t.Context(), "SELECT * EXCEPT (session_hash) FROM "+view, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := recode[[]map[string]any](t, grid); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %v\nwant %v", view, got, want)
		}
	}

	update.Revision++
	update.Retracted = true
	insert(t, s, "laptop", update)
	for view := range kinds {
		expect(t, s, "SELECT count() FROM "+view, "[[0]]")
	}
}

func TestHighestRevisionHoldsInAnyOrder(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	s := testenv.Migrated(t, dsn)
	execute(t, dsn, "SYSTEM STOP MERGES raw_uses")
	const observed = 1 << 63
	send := func(skill string, revision uint64) {
		t.Helper()
		update := testenv.UseOf("s", skill)
		update.Revision = revision
		if skill == "" {
			update.Retracted = true
			update.Uses[0] = schema.Use{Row: update.Uses[0].Row, At: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
		}
		insert(t, s, "laptop", update)
	}
	const skills = "SELECT skill FROM uses ORDER BY skill"

	send("second", 2)
	send("second", 2)
	send("first", 1)
	expect(t, s, skills, "[[second]]")
	expect(t, s, "SELECT count() FROM uses WHERE skill = 'first'", "[[0]]")

	send("", 3)
	send("second", 2)
	expect(t, s, skills, "[]")

	send("observed", observed|4)
	send("inferred", 99)
	send("", 100)
	expect(t, s, skills, "[[observed]]")

	insert(t, s, "other-laptop", testenv.UseOf("s", "theirs"))
	expect(t, s, skills, "[[observed] [theirs]]")

	execute(t, dsn, "SYSTEM START MERGES raw_uses", "OPTIMIZE TABLE raw_uses FINAL")
	send("inferred", 99)
	expect(t, s, skills, "[[observed] [theirs]]")
}

func history(sessions, days int) []schema.Update {
	updates := make([]schema.Update, sessions)
	for i := range updates {
		updates[i] = testenv.UseOf(fmt.Sprint("session-", i), "deploy")
		updates[i].StartedAt = updates[i].StartedAt.AddDate(0, 0, -(i % days))
	}
	return updates
}

func TestBackfillSpansHundredsOfDays(t *testing.T) {
	s := testenv.ClickHouse(t)
	updates := history(400, 400)
	updates[0].StartedAt = time.Unix(0, 0)
	updates[1].StartedAt = time.Date(2148, 12, 31, 23, 59, 59, 0, time.UTC)
	insert(t, s, "laptop", updates...)
	expect(t, s, "SELECT uniqExact(toDate(started_at)), toYear(min(started_at)), toYear(max(started_at)) FROM uses", "[[400 1970 2148]]")
}

func TestMigrate(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	s, err := store.Open(t.Context(), dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if version, err := s.SchemaVersion(t.Context()); version != 0 || err != nil {
		t.Fatalf("before migrating: version %d, %v", version, err)
	}
	migrate := func() {
		t.Helper()
		if err := s.Migrate(t.Context()); err != nil {
			t.Fatal(err)
		}
		if version, err := s.SchemaVersion(t.Context()); version < 2 || err != nil {
			t.Fatalf("after migrating: version %d, %v", version, err)
		}
	}
	migrate()
	insert(t, s, "laptop", testenv.UseOf("s", "deploy"))
	migrate()

	// With no record of them, all statements run a second time.
	execute(t, dsn, "TRUNCATE TABLE schema_versions")
	migrate()
	expect(t, s, "SELECT skill FROM uses", "[[deploy]]")

	execute(t, dsn, "INSERT INTO schema_versions (version_id, is_applied) SELECT 9999, 1")
	if err := s.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "upgrade skilltail") {
		t.Errorf("newer schema: got %v", err)
	}
}

func TestATableFromAnUpgradeGetsTheRetentionInForce(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	s := testenv.Migrated(t, dsn)
	if err := s.SetRetention(t.Context(), 30); err != nil {
		t.Fatal(err)
	}
	// Go back to schema version 2, where an operator has exempted one table.
	execute(t, dsn, "DROP VIEW requests", "DROP TABLE raw_requests SYNC", "ALTER TABLE raw_uses REMOVE TTL",
		"ALTER TABLE schema_versions DELETE WHERE version_id > 2 SETTINGS mutations_sync = 2")
	if err := s.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, s, `SELECT name, extract(engine_full, 'toIntervalDay.([0-9]+)') FROM system.tables
		WHERE database = currentDatabase() AND name IN ('raw_requests', 'raw_sessions', 'raw_uses') ORDER BY name`,
		"[[raw_requests 31] [raw_sessions 31] [raw_uses ]]")
}

func TestParametersStayValues(t *testing.T) {
	s := testenv.ClickHouse(t)
	check := func(kind string, param, want any) {
		t.Helper()
		grid, err := s.Query(t.Context(), "SELECT {p:"+kind+"}", map[string]any{"p": param})
		if err != nil {
			t.Errorf("%s %q: %v", kind, param, err)
		} else if got := grid.Rows[0][0]; fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
	texts := []string{"", "'", `\`, `\'`, `\\n`, `\N`, "NULL", "a\tb\nc\rd\x00e", "'); DROP TABLE raw_uses; --", "{p:String} $1 ? @p", `"é😀`, "\xff", "','"}
	for _, text := range texts {
		check("String", text, text)
	}
	check("Array(String)", texts, texts)
	check("Array(String)", []string(nil), []string{})
	check("String", schema.ScopePlugin, "plugin")
	check("Int64", -3, int64(-3))
	check("UInt64", uint64(1<<63), uint64(1<<63))
	check("Bool", true, true)
	check("Bool", false, false)
	at := time.Date(2026, 3, 4, 5, 6, 7, 891_234_567, time.FixedZone("", 9*3600))
	check("DateTime64(3)", at, at.Truncate(time.Millisecond).UTC())
	check("DateTime('UTC')", at, at.Truncate(time.Second).UTC())
	check("Date", at, time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC))
	check("DateTime64(3, 'UTC')", time.Time{}, time.Unix(0, 0).UTC())
	check("DateTime", time.Time{}, time.Unix(0, 0).UTC())
}

func TestCellsArePlain(t *testing.T) {
	s := testenv.ClickHouse(t)
	grid, err := s.Query(t.Context(), `SELECT NULL AS a, toNullable(3) AS b, nullIf('x', 'x') AS c, [1, 2] AS d,
		['x', NULL] AS e, toFloat32(0.1) AS f, toInt128(5) AS g, (1, 'y') AS h, map('k', 1) AS i, [nan] AS j, '?' AS k`, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(grid)
	if want := `[{"a":null,"b":3,"c":null,"d":[1,2],"e":["x",null],"f":0.1,"g":5,"h":[1,"y"],"i":{"k":1},"j":[null],"k":"?"}]`; string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestQueryChangesNothing(t *testing.T) {
	s := testenv.ClickHouse(t)
	insert(t, s, "laptop", testenv.UseOf("s", "deploy"))
	for _, sql := range []string{
		"DROP TABLE raw_uses",
		"TRUNCATE TABLE raw_uses",
		"TRUNCATE TABLE raw_uses SETTINGS readonly = 0",
		"INSERT INTO raw_uses (id) VALUES ('x')",
		"INSERT INTO raw_uses (id) SETTINGS readonly = 0 SELECT 'x'",
		"SET readonly = 0",
	} {
		if got := testenv.Answer(t, s, sql); !strings.Contains(got, "read-only") {
			t.Errorf("%s: got %s", sql, got)
		}
	}
	insert(t, s, "laptop", testenv.UseOf("s2", "deploy"))
	expect(t, s, "SELECT count() FROM uses", "[[2]]")
}

func TestErrorsHideThePassword(t *testing.T) {
	server, err := url.Parse(testenv.EmptyClickHouseDSN(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, dsn := range []string{
		"clickhouse://skilltail:hunter2@" + server.Host,
		"http://skilltail:hunter2@" + server.Host,
		"clickhouse://skilltail:hunter2/x@" + server.Host,
		"clickhouse://skilltail:hunter2%zz@" + server.Host,
		"clickhouse://" + server.Host + "?username=skilltail&password=hunter2",
		"skilltail:hunter2@" + server.Host,
	} {
		if _, err := store.Open(t.Context(), dsn); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", dsn, err)
		}
	}
}

func BenchmarkInsert(b *testing.B) {
	for _, size := range []struct{ rows, days int }{{1, 1}, {50_000, 1}, {365, 365}} {
		b.Run(fmt.Sprintf("rows=%d/days=%d", size.rows, size.days), func(b *testing.B) {
			s, updates := testenv.ClickHouse(b), history(size.rows, size.days)
			for b.Loop() {
				insert(b, s, "laptop", updates...)
			}
			b.ReportMetric(float64(b.N*size.rows)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
