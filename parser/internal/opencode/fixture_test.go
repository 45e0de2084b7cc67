package opencode_test

import (
	"database/sql"
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type object = testhome.Object

const (
	dataDir  = testhome.Home + "/.local/share/opencode"
	database = dataDir + "/opencode.db"
	deploy   = testhome.Repo + "/.opencode/skills/deploy"
	own      = testhome.Home + "/.config/opencode/skills/deploy"

	usedDeploy = "use deploy tool instructions project ./.opencode/skills/deploy"
	readGuide  = "use deploy read resource project ./.opencode/skills/deploy"

	tables = `
		CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, version text, time_created integer);
		CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
		CREATE TABLE part (id text PRIMARY KEY, message_id text, time_created integer, data text);
		CREATE INDEX message_by_session ON message (session_id, time_created, id);
		CREATE INDEX part_by_message ON part (message_id, id);`
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writer plays OpenCode. It keeps its one connection open, in WAL mode.
type writer struct {
	*testhome.Machine
	t  testing.TB
	db *sql.DB
	// now is in Unix milliseconds, and session and message are the latest ids.
	now              int64
	session, message string
	rows             int
}

func newWriter(t testing.TB) *writer {
	w := openWriter(t, database)
	w.exec(tables)
	return w.start("ses_a", "")
}

func openWriter(t testing.TB, file string) *writer {
	w := &writer{Machine: testhome.New(t), t: t, now: testhome.Installed.Add(24 * time.Hour).UnixMilli()}
	w.Skill(deploy, "Ship it.", "guide.md", "run.sh")
	w.Write(file, "")
	var err error
	w.db, err = sql.Open("sqlite", w.Local(file))
	must(t, err)
	t.Cleanup(func() { w.db.Close() })
	w.db.SetMaxOpenConns(1)
	w.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF`)
	return w
}

func (w *writer) exec(statement string, args ...any) {
	w.t.Helper()
	_, err := w.db.Exec(statement, args...)
	must(w.t, err)
}

func (w *writer) newID(prefix string) string {
	w.rows++
	return fmt.Sprintf("%s_%09d", prefix, w.rows)
}

func (w *writer) start(id, parent string) *writer {
	w.session, w.now = id, w.now+1000
	w.exec(`INSERT INTO session VALUES (?, nullif(?, ''), ?, '1.19.5', ?)`, id, parent, testhome.Repo, w.now)
	return w
}

// add writes a message with its parts, and returns the last part's id.
func (w *writer) add(data object, parts ...object) (id string) {
	w.message = w.newID("msg")
	w.exec(`INSERT INTO message VALUES (?, ?, ?, ?)`, w.message, w.session, data["time"].(object)["created"], testhome.JSONLine(data))
	for _, part := range parts {
		id = w.addPart(part)
	}
	return id
}

func (w *writer) addPart(part object) string {
	id := w.newID("prt")
	w.exec(`INSERT INTO part VALUES (?, ?, ?, ?)`, id, w.message, w.now, testhome.JSONLine(part))
	return id
}

func (w *writer) update(table, id string, data object) {
	w.exec(`UPDATE `+table+` SET data = ? WHERE id = ?`, testhome.JSONLine(data), id)
}

func (w *writer) user(parts ...object) {
	w.now += 1000
	w.add(object{"role": "user", "time": object{"created": w.now}}, parts...)
}

func (w *writer) assistant(parts ...object) string {
	w.now += 1000
	return w.add(answered(w.now), parts...)
}

func answered(at int64) object {
	return object{
		"role": "assistant", "modelID": "model-1", "time": object{"created": at, "completed": at + 500},
		"tokens": object{"input": 100, "output": 7, "cache": object{"read": 20, "write": 3}},
	}
}

func text(s string) object { return object{"type": "text", "text": s} }

func tool(name string, state object) object {
	return object{"type": "tool", "tool": name, "callID": "call_0", "state": state}
}

func done(name string, input object, output string) object {
	return tool(name, object{"status": "completed", "input": input, "output": output})
}

func failed(name string, input object, cause string) object {
	return tool(name, object{"status": "error", "input": input, "error": cause})
}

func skill(dir string) object {
	return tool("skill", object{"status": "completed", "input": object{"name": path.Base(dir)}, "metadata": object{"dir": dir}})
}

func read(file string) object { return done("read", object{"filePath": file}, "text") }
