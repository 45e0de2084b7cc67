package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

var ingestSessions = flag.Int("ingest-sessions", 40_000, "sessions in the full stream; a quarter as many where each has its own envelope")

// rowsPerSession is how many rows judgedSession has.
const rowsPerSession = 8

// rawTables is SQL for the tables that those rows go to.
const rawTables = "merge('^raw_(sessions|uses|verdicts|shadows)$')"

// judgedSession returns a finished session, which began on one of two days.
func judgedSession(n int) schema.Update {
	digest := func(kind string, i int) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, kind, i)))[:32]
	}
	at := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC).Add(time.Duration(n*7919%172_800) * time.Second)
	id, repo := digest("session", n), fmt.Sprint("service-", n%50)
	u := schema.Update{Revision: 1<<63 + uint64(n), Context: schema.Context{
		Agent: "claude-code", Session: id, StartedAt: at, Machine: digest("machine", n%2000)[:12], Team: fmt.Sprint("team-", n%20),
		Repo: "git.example.com/shop/" + repo, Branch: fmt.Sprint("topic-", n%300), Model: "claude-sonnet-4-6", Evidence: schema.EvidenceObserved,
	}}
	u.Sessions = []schema.Session{{
		Row: schema.Row{ID: id}, Cwd: "~/src/" + repo, EndedAt: at.Add(time.Hour), AgentVersion: "2.1.358", Source: schema.SourceTranscript,
		InputTokens: uint64(900_000 + n), CachedTokens: 850_000, OutputTokens: uint64(n), SkillsOffered: 40, ListingTokens: 2400, Bare: []string{"notes"},
	}}
	for i := range 3 {
		skill := fmt.Sprint("skill-", (n+i)%150)
		dir, version := ".claude/skills/"+skill, digest(skill, n%3)
		u.Uses = append(u.Uses, schema.Use{
			Row: schema.Row{ID: digest(id, i)}, At: at.Add(time.Minute), Skill: skill, Dir: dir, Scope: schema.ScopeProject, Version: version,
			Via: schema.ViaTool, Part: schema.PartInstructions, Tokens: 1200,
		})
		u.Verdicts = append(u.Verdicts, schema.Verdict{
			Row: schema.Row{ID: skill}, Contest: skill, Outcome: schema.OutcomeIntended, First: schema.SideIntended, Asked: true,
			Offered: schema.OfferWhole, IntendedDir: dir, IntendedScope: schema.ScopeProject, IntendedVersion: version, Guard: schema.GuardOff,
		})
	}
	u.Shadows = []schema.Shadow{{
		Row: schema.Row{ID: digest("shadow", n%150)}, Skill: "deploy", Winner: "~/.claude/skills/deploy", WinnerScope: schema.ScopePersonal,
		WinnerVersion: digest("winner", n%2000), Loser: ".claude/skills/deploy", LoserScope: schema.ScopeProject, LoserVersion: digest("loser", n%3), Silent: true,
	}}
	return u
}

func publishUpdates(ctx context.Context, p *bus.Publisher, updates ...schema.Update) error {
	data, err := json.Marshal(testenv.Envelope(updates...))
	if err != nil {
		return err
	}
	return p.Publish(ctx, rand.Text(), data)
}

func mustSucceed(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// wantSessionsOnce counts in the raw tables, where a duplicate would show.
func wantSessionsOnce(b *testing.B, db *store.Store, sessions int) {
	b.Helper()
	rows := sessions * rowsPerSession
	got := testenv.Answer(b, db, "SELECT count(), uniqExact(_table, session, id) FROM "+rawTables)
	if want := fmt.Sprintf("[[%d %d]]", rows, rows); got != want {
		b.Fatalf("the rows and the distinct rows are %s, want %s", got, want)
	}
}

// columnar holds a table's rows as one slice for each column.
type columnar map[string]reflect.Value

func (c columnar) add(row any) {
	value := reflect.ValueOf(row)
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct {
			continue
		}
		cell := value.FieldByIndex(field.Index)
		if cell.Kind() == reflect.String {
			cell = reflect.ValueOf(cell.String())
		}
		if _, found := c[name]; !found {
			c[name] = reflect.Zero(reflect.SliceOf(cell.Type()))
		}
		c[name] = reflect.Append(c[name], cell)
	}
}

func connect(b *testing.B, dsn string) clickhouse.Conn {
	options, err := clickhouse.ParseDSN(dsn)
	mustSucceed(b, err)
	options.Settings = clickhouse.Settings{"async_insert": 0}
	conn, err := clickhouse.Open(options)
	mustSucceed(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	return conn
}

// directInsert returns the baseline: the driver at its best, with columns that
// are ready in memory, one batch for each table, and all tables at once.
func directInsert(b *testing.B, dsn string, updates []schema.Update) func() {
	tables := map[string]columnar{"raw_sessions": {}, "raw_uses": {}, "raw_verdicts": {}, "raw_shadows": {}}
	for _, u := range updates {
		for name, rows := range map[string]any{"raw_sessions": u.Sessions, "raw_uses": u.Uses, "raw_verdicts": u.Verdicts, "raw_shadows": u.Shadows} {
			for _, row := range reflect.ValueOf(rows).Seq2() {
				tables[name].add(row.Interface())
				tables[name].add(u)
				tables[name].add(struct {
					ID string `json:"collector"`
				}{"laptop"})
			}
		}
	}
	conn := connect(b, dsn)
	return func() {
		var group errgroup.Group
		for name, table := range tables {
			group.Go(func() error {
				columns := slices.Sorted(maps.Keys(table))
				batch, err := conn.PrepareBatch(b.Context(), "INSERT INTO "+name+" (`"+strings.Join(columns, "`, `")+"`)")
				if err != nil {
					return err
				}
				defer batch.Close()
				for i, column := range columns {
					if err := batch.Column(i).Append(table[column].Interface()); err != nil {
						return err
					}
				}
				return batch.Send()
			})
		}
		mustSucceed(b, group.Wait())
	}
}

// BenchmarkIngest drains the large envelopes of backfills, and the small ones
// of live sessions. The CPU time covers the ingester, NATS and ClickHouse.
func BenchmarkIngest(b *testing.B) {
	b.Run("backfill", func(b *testing.B) { drainStream(b, *ingestSessions, 100) })
	b.Run("live", func(b *testing.B) { drainStream(b, *ingestSessions/4, 1) })
}

func drainStream(b *testing.B, sessions, perEnvelope int) {
	engine, url := testenv.OwnEngine(b), testenv.NATS(b)
	dsn := engine.DSN("ingested")
	db, admin := testenv.Migrated(b, dsn), connect(b, dsn)
	type usage struct{ wall, cpu float64 }
	// Work returns the CPU time of any process that it starts.
	measure := func(best *usage, work func() time.Duration) {
		used := func() time.Duration {
			var own syscall.Rusage
			mustSucceed(b, syscall.Getrusage(syscall.RUSAGE_SELF, &own))
			return time.Duration(own.Utime.Nano()+own.Stime.Nano()) + processTicks(b, engine.Process().Pid)
		}
		started, before := time.Now(), used()
		child := work()
		*best = usage{min(best.wall, time.Since(started).Seconds()), min(best.cpu, (used() - before + child).Seconds())}
		wantSessionsOnce(b, db, sessions)
		for _, kind := range []string{"sessions", "uses", "verdicts", "shadows"} {
			mustSucceed(b, admin.Exec(b.Context(), "TRUNCATE TABLE raw_"+kind))
		}
	}
	updates := make([]schema.Update, sessions)
	for i := range updates {
		updates[i] = judgedSession(i)
	}
	insert := directInsert(b, dsn, updates)

	queue, err := bus.OpenQueue(b.Context(), url, testenv.Logger(b))
	mustSucceed(b, err)
	defer queue.Close()
	publisher, err := bus.NewPublisher(url, "laptop", testenv.Logger(b))
	mustSucceed(b, err)
	defer publisher.Close()

	// Each side's best of three counts, in turn and into empty tables.
	direct, ours := usage{math.Inf(1), math.Inf(1)}, usage{math.Inf(1), math.Inf(1)}
	for range 3 {
		measure(&direct, func() time.Duration { insert(); return 0 })
		var group errgroup.Group
		group.SetLimit(32)
		for chunk := range slices.Chunk(updates, perEnvelope) {
			group.Go(func() error { return publishUpdates(b.Context(), publisher, chunk...) })
		}
		mustSucceed(b, group.Wait())
		ingester := machine{root: b.TempDir()}.program(testenv.Binary(b), "ingest", "--nats", url, "--clickhouse", dsn)
		measure(&ours, func() time.Duration {
			startUntilCleanup(b, ingester)
			awaitEmpty(b, queue)
			return processTicks(b, ingester.Process.Pid)
		})
		b.ReportMetric(procNumber(ingester, "status", "VmHWM:")/1024, "ingester-peak-MiB")
		mustSucceed(b, ingester.Process.Signal(os.Interrupt))
		_ = ingester.Wait()
	}
	rows := float64(sessions * rowsPerSession)
	b.ReportMetric(rows/ours.wall, "rows/s")
	b.ReportMetric(rows/direct.wall, "direct-rows/s")
	b.ReportMetric(direct.wall/ours.wall, "x-direct")
	b.ReportMetric(direct.cpu/ours.cpu, "x-direct-by-cpu")
}

func awaitEmpty(b *testing.B, queue *bus.Queue) {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		waiting, err := queue.Backlog(b.Context())
		if err == nil && waiting == 0 {
			return
		} else if time.Now().After(deadline) {
			b.Fatalf("%d messages still wait (%v)", waiting, err)
		}
	}
}

// processTicks returns a process's CPU time, with that of its ended threads.
func processTicks(b *testing.B, pid int) time.Duration {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	mustSucceed(b, err)
	var user, system time.Duration
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	mustSucceed(b, err)
	return (user + system) * 10 * time.Millisecond
}
