package openclaw_test

import (
	"database/sql"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	state     = testhome.Home + "/.openclaw"
	settings  = state + "/openclaw.json"
	database  = state + "/agents/main/agent/openclaw-agent.sqlite"
	workspace = state + "/workspace"
	saveDir   = workspace + "/skills/save"
	where     = " project ~/.openclaw/workspace/skills/save"
	byRead    = "use save read instructions" + where
	byShell   = "use save shell instructions" + where

	// With its name of eight letters, this skill's path looks like a secret key.
	glossaryDir = workspace + "/skills/glossary"
	masked      = "~/.opencl…KILL.md"
	byMasked    = "use glossary read instructions project ~/.openclaw/workspace/skills/glossary"

	tables = `
		PRAGMA user_version = 23;
		CREATE TABLE transcript_events (session_id, seq, created_at, event_json, event_zstd, PRIMARY KEY (session_id, seq));
		CREATE TABLE session_windows (session_id PRIMARY KEY, session_key, created_at, previous_session_id, spawned_by);
		CREATE TABLE session_nodes (session_key PRIMARY KEY, current_session_id, fork_source_session_id, entry_json);`
)

type fields = testhome.Object

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func at(second int) time.Time {
	return testhome.Installed.Add(time.Hour + time.Duration(second)*time.Second)
}

func header(n int, id string, parent any) string {
	return testhome.JSONLine(fields{"type": "session", "version": 4, "id": id, "timestamp": at(n), "cwd": workspace, "parentSession": parent})
}

func entry(n int, kind string, members fields) string {
	members["type"] = kind
	members["id"] = fmt.Sprint("entry-", n)
	members["timestamp"] = at(n)
	return testhome.JSONLine(members)
}

// message is sent when it is stored, unless it has a time of its own.
func message(n int, members fields) string {
	if members["timestamp"] == nil {
		members["timestamp"] = at(n).UnixMilli()
	}
	return entry(n, "message", fields{"message": members})
}

func say(n int, text string) string { return message(n, fields{"role": "user", "content": text}) }

func call(n int, tool string, arguments fields) string {
	block := fields{"type": "toolCall", "id": fmt.Sprint("c", n), "name": tool, "arguments": arguments}
	return message(n, fields{"role": "assistant", "content": []fields{block}})
}

// result ends the call of the second before.
func result(n int, tool string, members fields) string {
	members["role"] = "toolResult"
	members["toolCallId"] = fmt.Sprint("c", n-1)
	members["toolName"] = tool
	return message(n, members)
}

func exchange(n int, tool string, arguments, members fields) string {
	return call(n, tool, arguments) + result(n+1, tool, members)
}

func shows(text string) fields { return fields{"content": []fields{{"type": "text", "text": text}}} }

func read(n int, dir string) string {
	return exchange(n, "read", fields{"path": dir + "/SKILL.md"}, shows("ours"))
}

// writer plays OpenClaw. It keeps its one connection open, in WAL mode.
type writer struct {
	*testhome.Machine
	t  testing.TB
	db *sql.DB
}

// openWriter returns a machine with one skill and an empty database.
func openWriter(t testing.TB, file string) *writer {
	w := &writer{Machine: testhome.New(t), t: t}
	w.Skill(saveDir, "ours", "guide.md")
	w.Write(file, "")
	var err error
	w.db, err = sql.Open("sqlite", w.Local(file))
	must(t, err)
	t.Cleanup(func() { w.db.Close() })
	w.db.SetMaxOpenConns(1)
	w.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL`)
	return w
}

// newWriter returns a machine whose session "s" has these entries.
func newWriter(t testing.TB, entries string) *writer {
	w := openWriter(t, database)
	w.exec(tables)
	w.start("s", "", header(0, "s", nil)+entries)
	return w
}

func (w *writer) exec(statement string, args ...any) {
	w.t.Helper()
	_, err := w.db.Exec(statement, args...)
	must(w.t, err)
}

// start begins a conversation, whose key is "key:" and the session's id.
func (w *writer) start(id, spawnedBy, entries string) {
	w.exec(`INSERT INTO session_windows VALUES (?1, 'key:' || ?1, 0, NULL, 'key:' || nullif(?2, ''))`, id, spawnedBy)
	w.exec(`INSERT INTO session_nodes VALUES ('key:' || ?1, ?1, NULL, '{}')`, id)
	w.add(id, entries)
}

// add compresses the entries of 1 KiB or more, as OpenClaw does.
func (w *writer) add(id, entries string) {
	for line := range strings.Lines(entries) {
		stored := jsonl.Parse([]byte(line)).Get("timestamp").Time()
		if len(line) < 1024 {
			w.addRow(id, stored, line, nil)
		} else {
			w.addRow(id, stored, nil, pack(w.t, line))
		}
	}
}

func (w *writer) addRow(id string, stored time.Time, plain, packed any) {
	w.exec(`INSERT INTO transcript_events SELECT ?1, count(*), ?2, ?3, ?4 FROM transcript_events WHERE session_id = ?1`,
		id, stored.UnixMilli(), plain, packed)
}

func pack(t testing.TB, text string) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	must(t, err)
	return encoder.EncodeAll([]byte(text), nil)
}

// offer stores the list of skills that session "s" was last shown.
func (w *writer) offer(dirs ...string) {
	var list strings.Builder
	for _, dir := range dirs {
		fmt.Fprintf(&list, "<skill><name>%s</name><description>Helps.</description><location>%s/SKILL.md</location></skill>",
			path.Base(dir), strings.Replace(dir, testhome.Home, "~", 1))
	}
	snapshot := fields{"skillsSnapshot": fields{"prompt": "<available_skills>" + list.String() + "</available_skills>"}}
	w.exec(`UPDATE session_nodes SET entry_json = ? WHERE current_session_id = 's'`, testhome.JSONLine(snapshot))
}
