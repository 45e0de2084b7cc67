package sqlitedb_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

type warnings struct {
	agent.Sink
	count int
}

func (w *warnings) Unreadable(string) { w.count++ }

func TestWarnsOnceOfAnUnknownLayout(t *testing.T) {
	for statements, want := range map[string]int{
		`CREATE TABLE session_v3 AS SELECT 1 id`:                        1,
		`CREATE TABLE sessions2 AS SELECT 1 id`:                         1,
		`CREATE TABLE session_next AS SELECT 1 id`:                      1,
		`CREATE TABLE "thread_""items" AS SELECT 1 thread_id, 2 body`:   1,
		`CREATE TABLE session_v3 (id)`:                                  0,
		`CREATE TABLE session_pins AS SELECT 1 session_id, 2 position`:  0,
		`CREATE TABLE todo AS SELECT 1 session_id, 2 content`:           0,
		`CREATE TABLE session_tokens AS SELECT 1 session_id, 2 payload`: 0,

		`CREATE VIRTUAL TABLE session_search USING fts5(session_id, body); INSERT INTO session_search VALUES (1, 2)`: 0,
	} {
		file := filepath.Join(t.TempDir(), "agent.db")
		db, err := sql.Open("sqlite", file+"?_pragma=synchronous(off)")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := db.Exec(`CREATE TABLE session AS SELECT 1 id;` + statements); err != nil {
			t.Fatal(err)
		}
		db.Close()

		var sink warnings
		err = sqlitedb.Read(t.Context(), file, func(q *sqlitedb.Queries) {
			known := []string{"session"}
			q.WarnOfUnknown(known, q.WarnOfUnknown(known, nil, &sink), &sink)
		})
		if err != nil || sink.count != want {
			t.Errorf("after %s: %d warnings and error %v, want %d", statements, sink.count, err, want)
		}
	}
}
