package opencode_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/opencode"
)

// counter is a sink for databases of skill calls and texts.
type counter struct {
	agent.Sink
	loads int
	usage []agent.Usage
}

func (c *counter) Begin(agent.Record)  {}
func (c *counter) Result(agent.Result) {}
func (c *counter) Call(agent.Call)     {}
func (c *counter) Usage(u agent.Usage) { c.usage = append(c.usage, u) }
func (c *counter) Load(l agent.Load) {
	if l.Status == agent.Done {
		c.loads++
	}
}

func (w *writer) follow(cursor *[]byte) (c counter) {
	w.t.Helper()
	var err error
	*cursor, err = opencode.Agent.ReadDatabase(w.t.Context(), w.Local(database), *cursor, &c)
	must(w.t, err)
	return c
}

func TestReadsOnlyWhatChanged(t *testing.T) {
	w := newWriter(t)
	var cursor []byte
	expect := func(step string, atLeast, atMost int) {
		t.Helper()
		if got := w.follow(&cursor).loads; got < atLeast || got > atMost {
			t.Errorf("%s: %d loads, want %d to %d", step, got, atLeast, atMost)
		}
	}
	for range 50 {
		w.assistant(skill(deploy))
	}
	running := w.assistant(tool("skill", object{"status": "running", "input": object{"name": "deploy"}}))
	w.assistant(skill(deploy))
	expect("at first", 51, 51)
	expect("unchanged", 0, 0)
	w.update("part", running, skill(deploy))
	expect("an earlier row updated in the same millisecond", 1, 1)
	w.addPart(skill(deploy))
	expect("a part added to a finished message", 2, 2)
	w.exec(`DELETE FROM part WHERE message_id = ?1; DELETE FROM message WHERE id = ?1`, w.message)
	fresh := w.assistant(skill(deploy))
	if c := w.follow(&cursor); len(c.usage) > 10 || c.usage[len(c.usage)-1].ID != w.message {
		t.Errorf("after %s took a deleted row's place, read %v", fresh, c.usage)
	}
	w.exec(`DELETE FROM part WHERE rowid < 40; DELETE FROM message WHERE rowid < 40; VACUUM`)
	w.assistant(skill(deploy))
	expect("vacuumed", 1, 14)
	expect("unchanged again", 0, 0)
}

func TestUsageWaitsForItsCounts(t *testing.T) {
	w := newWriter(t)
	var cursor []byte
	w.add(object{"role": "assistant", "time": object{"created": w.now}, "tokens": object{"input": 0}})
	early := w.follow(&cursor).usage
	w.update("message", w.message, answered(w.now))
	got := slices.Concat(early, w.follow(&cursor).usage)
	if want := (agent.Usage{ID: w.message, Input: 123, Cached: 20, Output: 7}); !slices.Equal(got, []agent.Usage{want}) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLeavesTheFolderAsItWas(t *testing.T) {
	describe := func(dir string) (files []string) {
		entries, err := os.ReadDir(dir)
		must(t, err)
		for _, entry := range entries {
			info, err := entry.Info()
			must(t, err)
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			must(t, err)
			files = append(files, fmt.Sprintf("%s %v %x", entry.Name(), info.ModTime(), sha256.Sum256(data)))
		}
		return files
	}
	for name, suffixes := range map[string][]string{"closed": {""}, "crashed": {"", "-wal", "-shm"}, "copied with its log": {"", "-wal"}} {
		for _, mode := range []os.FileMode{0o700, 0o500} {
			t.Run(name+" "+mode.String(), func(t *testing.T) {
				w, m := newWriter(t), testhome.New(t)
				w.assistant(skill(deploy))
				if len(suffixes) == 1 {
					must(t, w.db.Close())
				}
				for _, suffix := range suffixes {
					data, err := os.ReadFile(w.Local(database + suffix))
					must(t, err)
					m.Write(database+suffix, string(data))
				}
				dir := m.Local(dataDir)
				must(t, os.Chmod(dir, mode))
				defer func() { must(t, os.Chmod(dir, 0o700)) }()
				before := describe(dir)
				scantest.Check(t, m, usedDeploy)
				if after := describe(dir); !slices.Equal(before, after) {
					t.Errorf("the files were\n%q\nand are now\n%q", before, after)
				}
			})
		}
	}
}

func TestSchema(t *testing.T) {
	for statements, want := range map[string]string{
		`SELECT 1`:                    "",
		`CREATE TABLE migration (id)`: "",
		tables:                        "",
		tables + `DROP TABLE part`:    `no table "part"`,
		tablesV2:                      "",
		tablesV2 + `ALTER TABLE session_message DROP COLUMN type`:                                                       `"session_message" has no column "type"`,
		tables + `ALTER TABLE session DROP COLUMN directory`:                                                            `"session" has no column "directory"`,
		tables + `INSERT INTO session VALUES ('s', NULL, '/', '1', 1); INSERT INTO message VALUES ('m', 's', 1, '{"a')`: `message "m" is not a JSON object`,
	} {
		w := openWriter(t, database)
		w.exec(statements)
		if got := strings.Join(scantest.Run(t, w.Machine).Lines(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("after %s\ngot %q, want %q", statements, got, want)
		}
	}
}

func TestTailingALiveDatabaseEndsAsAScanDoes(t *testing.T) {
	p, w := pipetest.New(t), newWriter(t)
	l := p.Laptop(w.Machine)
	w.user(text("Deploy, please"))
	l.Tail()
	started := object{"start": w.now + 10}
	w.add(object{"role": "assistant", "modelID": "model-1", "time": object{"created": w.now}})
	slow := w.addPart(tool("bash", object{"status": "running", "input": object{"command": "sh " + deploy + "/run.sh"}, "time": started}))
	w.addPart(skill(deploy))
	l.AwaitScan()
	w.update("part", slow, tool("bash", object{"status": "completed", "input": object{"command": "sh " + deploy + "/run.sh"}, "time": started}))
	l.AwaitScan()
	w.update("message", w.message, answered(w.now))
	w.start("ses_b", "ses_a").assistant(read(deploy + "/guide.md"))
	l.AwaitScan()
	w.assistant(skill(deploy))
	must(t, w.db.Close())
	l.AwaitScan()
	if got := p.Answer("SELECT count() FROM uses"); got != "[[4]]" {
		t.Errorf("got %s uses, want 4", got)
	}
}

// BenchmarkLargeDatabase reads 1.5 GB: 2,000 sessions of 50 messages, each with
// three parts of 5 KB.
func BenchmarkLargeDatabase(b *testing.B) {
	w := newWriter(b)
	const numbers = `WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT ?1) `
	w.exec(`PRAGMA journal_mode = OFF`)
	w.exec(numbers+`INSERT INTO session SELECT 's' || i, NULL, '/', '1', 1 FROM n`, 2000)
	w.exec(numbers+`INSERT INTO message SELECT 'm' || i, 's' || (i / 50), i, ?2 FROM n`, 100_000, testhome.JSONLine(answered(w.now)))
	w.exec(numbers+`INSERT INTO part SELECT 'p' || i, 'm' || (i / 3), i, ?2 FROM n`, 300_000,
		testhome.JSONLine(done("read", object{"filePath": "/a"}, strings.Repeat("x", 5000))))
	w.exec(`PRAGMA journal_mode = WAL`)
	var cursor []byte
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			cursor = nil
			w.follow(&cursor)
		}
	})
	b.Run("one new message", func(b *testing.B) {
		for b.Loop() {
			w.assistant(skill(deploy))
			w.follow(&cursor)
		}
		b.ReportMetric(float64(len(cursor)), "cursor-bytes")
	})
}
