package openclaw_test

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

func TestCompressedRecords(t *testing.T) {
	long := shows(strings.Repeat("ours ", 1000))
	w := newWriter(t, exchange(1, "read", fields{"path": saveDir + "/SKILL.md"}, long))
	var packed int
	must(t, w.db.QueryRow(`SELECT count(*) FROM transcript_events WHERE event_json IS NULL`).Scan(&packed))
	if packed != 1 {
		t.Fatalf("%d records are compressed, want 1", packed)
	}
	scantest.Check(t, w.Machine, byRead)
}

func TestABadRecordIsNamedAndLosesNoOther(t *testing.T) {
	const notJSON, notZstd = "it is not a JSON object", "it can't be unpacked"
	frame := pack(t, say(1, "Hello"))
	for name, c := range map[string]struct {
		plain, packed any
		cause         string
	}{
		"cut text":        {`{"type":"mess`, nil, notJSON},
		"nothing":         {nil, nil, notJSON},
		"no frame":        {nil, []byte("plain words"), notZstd},
		"a cut frame":     {nil, frame[:len(frame)/2], notZstd},
		"a frame of text": {nil, pack(t, "plain words"), notJSON},
		// This frame's header declares 4 GiB.
		"a huge frame": {nil, []byte("\x28\xb5\x2f\xfd\xa0\xff\xff\xff\xff\x01\x00\x00"), notZstd},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWriter(t, read(1, saveDir))
			w.addRow("s", at(3), c.plain, c.packed)
			w.add("s", read(4, saveDir))
			got := scantest.Run(t, w.Machine)
			if len(got.Warnings) != 1 || got.Warnings[0].File != database || !strings.HasPrefix(got.Warnings[0].Cause, `record 3 of session "s": `+c.cause) {
				t.Errorf("warnings: %v", got.Warnings)
			}
			got.Warnings = nil
			got.Want(t, byRead, byRead)
		})
	}
}

func TestSchema(t *testing.T) {
	const unknown = "seems to hold sessions in a layout that this release can't read"
	for statements, want := range map[string]string{
		`ALTER TABLE transcript_events DROP COLUMN event_zstd`:                             byRead,
		`CREATE TABLE trajectory_runtime_events AS SELECT 's' session_id, '{}' event_json`: byRead,
		`CREATE TABLE transcript_events_v2 (session_id, event_json)`:                       byRead,
		`CREATE TABLE transcript_events_v2 AS SELECT 's' session_id`:                       byRead + "\n" + `warning 0: the table "transcript_events_v2" ` + unknown,
		`CREATE TABLE session_messages AS SELECT 's' session_id, '{}' event_json`:          byRead + "\n" + `warning 0: the table "session_messages" ` + unknown,
		`CREATE TABLE session_transcript_cold_archives AS SELECT 'old' session_id`:         byRead + "\nwarning 0: a session is in cold storage",
		`ALTER TABLE transcript_events RENAME TO events`:                                   `warning 0: the database has no table "transcript_events"`,
		`ALTER TABLE session_windows DROP COLUMN spawned_by`:                               `warning 0: the table "session_windows" has no column "spawned_by"`,
		`DROP TABLE transcript_events; DROP TABLE session_nodes; PRAGMA user_version = 4`:  "",
	} {
		w := newWriter(t, read(1, saveDir))
		w.exec(statements)
		got := strings.Join(scantest.Run(t, w.Machine).Lines(), "\n")
		if strings.Count(got, "warning") != strings.Count(want, "warning") || !strings.HasPrefix(got, want) {
			t.Errorf("after %s\ngot %q, want %q", statements, got, want)
		}
	}
}

func TestLeavesTheFolderAsItWas(t *testing.T) {
	w := newWriter(t, read(1, saveDir))
	digests := func() map[string][sha256.Size]byte {
		files, err := filepath.Glob(filepath.Join(w.Local(path.Dir(database)), "*"))
		must(t, err)
		all := map[string][sha256.Size]byte{}
		for _, file := range files {
			var content []byte
			if !strings.HasSuffix(file, "-shm") { // the writer's shared memory, which Windows locks
				content, err = os.ReadFile(file)
				must(t, err)
			}
			all[file] = sha256.Sum256(content)
		}
		return all
	}
	for _, when := range []string{"while OpenClaw runs", "after it has ended"} {
		before := digests()
		scantest.Check(t, w.Machine, byRead)
		if !maps.Equal(digests(), before) {
			t.Errorf("a read %s changed the folder", when)
		}
		must(t, w.db.Close())
	}
}

// The credentials' pages are destroyed, so any query of their tables would fail the read.
func TestNeverReadsTheCredentialTables(t *testing.T) {
	w := newWriter(t, read(1, saveDir))
	credentials := []string{"auth_profile_store", "auth_profile_state"}
	for _, table := range credentials {
		w.exec(`CREATE TABLE ` + table + ` AS SELECT 's' session_id, 'made-up-secret' data`)
	}
	var pageSize int
	must(t, w.db.QueryRow(`PRAGMA page_size`).Scan(&pageSize))
	must(t, w.db.Close())

	content, err := os.ReadFile(w.Local(database))
	must(t, err)
	for range credentials {
		secret := bytes.Index(content, []byte("made-up-secret"))
		if secret < 0 {
			t.Fatal("a secret is not in the file")
		}
		clear(content[secret/pageSize*pageSize:][:pageSize])
	}
	w.Write(database, string(content))
	scantest.Check(t, w.Machine, byRead)

	for _, table := range credentials {
		if sqlitedb.Read(t.Context(), w.Local(database), func(q *sqlitedb.Queries) { q.Strings(`SELECT 1 FROM ` + table) }) == nil {
			t.Errorf("%s can still be read, so this test shows nothing", table)
		}
	}
}

func TestTailingEndsLikeScan(t *testing.T) {
	history := say(1, scantest.Asking) + read(2, saveDir)
	pipeline, w := pipetest.New(t), newWriter(t, history+call(4, "read", fields{"path": masked}))
	w.Skill(glossaryDir, "words")
	w.offer(saveDir, glossaryDir, scantest.InstallAsked(w.Machine, workspace+"/skills"))
	l := pipeline.Laptop(w.Machine)
	l.Tail()
	l.AwaitScan()

	// The masked call gets its result, which is compressed, in a later read.
	w.add("s", result(5, "read", shows("---\nname: glossary\n---\n"+strings.Repeat("words ", 500))))
	w.start("child", "s", header(6, "child", nil)+read(7, saveDir))
	l.AwaitScan()

	// This one never does.
	w.add("s", call(9, "read", fields{"path": masked})+say(10, scantest.Asking))
	w.start("f", "", header(11, "f", "s")+history+read(12, saveDir))
	l.AwaitScan()
	w.add("s", read(14, saveDir))
	must(t, w.db.Close())
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'openclaw'"); got != "[[5]]" {
		t.Errorf("stored uses: %s, want 5", got)
	}
}
