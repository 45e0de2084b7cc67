package openclaw

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// maxAncestors ends a chain of parents that runs in a circle.
const maxAncestors = 100

// newestSchema is the latest user_version that has been seen.
const newestSchema = 23

// knownTables are those that look like sessions or their records. Of all tables,
// only these three, schema_meta and the count of cold archives are read: others
// repeat the records, or hold credentials.
var knownTables = []string{"transcript_events", "session_windows", "session_nodes"}

// cursor is how far a database has been read. OpenClaw also rewrites rows in
// place, but only to shorten or mask what has already happened.
type cursor struct {
	Anchors sqlitedb.Anchors `json:"anchors,omitempty"`
	// Held is, by session, the seq to start from again because a masked call awaits its result.
	Held map[string]int64 `json:"held,omitempty"`
	// Unknown names the tables that have been warned of.
	Unknown []string `json:"unknown,omitempty"`
}

// databaseReader is one read of a database.
type databaseReader struct {
	*sqlitedb.Queries
	cursor cursor
	sink   agent.Sink
	// events reads the current row, and lookback earlier ones meanwhile.
	events, lookback eventReader
	// version is the program's, and is known to be right only from versionSince.
	version      string
	versionSince time.Time
}

func readDatabase(ctx context.Context, file string, saved []byte, sink agent.Sink) ([]byte, error) {
	var r *databaseReader
	err := sqlitedb.Read(ctx, file, func(q *sqlitedb.Queries) {
		r = &databaseReader{Queries: q, sink: sink}
		resumed := json.Unmarshal(saved, &r.cursor) == nil
		if !resumed {
			r.cursor = cursor{}
		}
		if r.hasSchema() {
			r.readChanges()
			if !resumed {
				r.warnOfColdSessions()
			}
		}
		r.cursor.Unknown = q.WarnOfUnknown(knownTables, r.cursor.Unknown, sink)
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(r.cursor)
}

// hasSchema reports whether the database holds transcripts, and fails if its
// tables are not as expected. The releases that kept files had it for other things.
func (r *databaseReader) hasSchema() bool {
	var schemaVersion int
	r.Each(`PRAGMA user_version`, nil, []any{&schemaVersion}, nil)
	if schemaVersion < newestSchema && !slices.Contains(r.Tables(), "transcript_events") {
		return false
	}
	return r.Require("OpenClaw", "transcript_events", "session_id", "seq", "created_at", "event_json") &&
		r.Require("OpenClaw", "session_windows", "session_id", "session_key", "created_at", "previous_session_id", "spawned_by") &&
		r.Require("OpenClaw", "session_nodes", "session_key", "current_session_id", "fork_source_session_id", "entry_json")
}

// warnOfColdSessions is for a first read. Later, a session was read before it went cold.
func (r *databaseReader) warnOfColdSessions() {
	if slices.Contains(r.Tables(), "session_transcript_cold_archives") {
		r.Each(`SELECT 1 FROM session_transcript_cold_archives`, nil, []any{new(int)}, func() {
			r.sink.Unreadable("a session is in cold storage, which this release can't read")
		})
	}
}

// readChanges gives each session that has new rows, from the first of them.
func (r *databaseReader) readChanges() {
	after := r.cursor.Anchors.Advance(r.Queries, "transcript_events", `(session_id || ' ' || seq || ' ' || created_at)`)
	type change struct {
		session string
		from    int64
	}
	var changes []change
	var c change
	source := "transcript_events"
	if after > 0 {
		source += " NOT INDEXED"
	}
	r.Each(`SELECT session_id, min(seq) FROM `+source+` WHERE rowid > ? GROUP BY session_id ORDER BY min(rowid)`,
		[]any{after}, []any{&c.session, &c.from}, func() { changes = append(changes, c) })
	if len(changes) == 0 {
		return
	}

	if slices.Contains(r.Columns("schema_meta"), "app_version") {
		var since int64
		r.Each(`SELECT coalesce(app_version, ''), updated_at FROM schema_meta WHERE meta_key = 'primary'`, nil, []any{&r.version, &since}, nil)
		r.versionSince = time.UnixMilli(since)
	}
	r.events = newEventReader(r.Queries)
	r.lookback = newEventReader(r.Queries)
	for _, c := range changes {
		r.readSession(c.session, c.from)
	}
}

func (r *databaseReader) readSession(id string, from int64) {
	if held, found := r.cursor.Held[id]; found {
		from = min(from, held)
		delete(r.cursor.Held, id)
	}
	s := r.openSession(id)
	s.repeats = func(prompt jsonl.Value) bool { return r.hasPrompt(id, s.seq, prompt) }
	for _, seq := range r.seqs(`session_id = ? AND seq >= ?`, id, from) {
		s.seq = seq
		if err := r.events.read(id, seq, func(entry jsonl.Value) { s.give(entry, r.sink) }); err != nil {
			r.sink.Unreadable(fmt.Sprintf("record %d of session %q: %v", seq, id, err))
		}
	}
	if len(s.held) > 0 {
		if r.cursor.Held == nil {
			r.cursor.Held = map[string]int64{}
		}
		r.cursor.Held[id] = s.answeredAt
	}
}

func (r *databaseReader) seqs(condition string, args ...any) (seqs []int64) {
	var seq int64
	r.Each(`SELECT seq FROM transcript_events WHERE `+condition+` ORDER BY seq`, args, []any{&seq}, func() { seqs = append(seqs, seq) })
	return seqs
}

// openSession gathers what the header and the other tables tell of a session.
func (r *databaseReader) openSession(id string) *session {
	s := &session{held: map[string]heldCall{}, version: r.version, versionSince: r.versionSince}
	var started time.Time
	// A damaged header is reported when its turn comes.
	_ = r.events.read(id, 0, func(entry jsonl.Value) {
		if entry.Get("type").Is("session") {
			s.Header, started = pifamily.ReadHeader(entry), entry.Get("timestamp").Time()
		}
	})
	if s.Forked.IsZero() && r.startsWithCopies(id, started) {
		s.Forked = started
	}

	s.Session = id
	for n, parent := 0, r.parentOf(id); parent != "" && parent != id && n < maxAncestors; n++ {
		s.thread, s.Session = id, parent
		parent = r.parentOf(parent)
	}

	// Only the latest turn's list is kept, and only for a conversation's current session.
	var entry sql.RawBytes
	r.Each(`SELECT entry_json FROM session_nodes WHERE current_session_id = ? LIMIT 1`, []any{id}, []any{&entry}, func() {
		s.offered, s.mustList = pifamily.Listing(jsonl.Parse(entry).Get("skillsSnapshot", "prompt").Str())
	})
	return s
}

// startsWithCopies knows the sessions that a rewind, a change of branch or a fork
// at a message made, whose header names no parent. Any session's first prompt
// may be older than its header, so it asks about the entry after that.
func (r *databaseReader) startsWithCopies(id string, started time.Time) (copies bool) {
	const hasSource = `SELECT 1 FROM session_windows w LEFT JOIN session_nodes n USING (session_key)
		WHERE w.session_id = ? AND coalesce(w.previous_session_id, n.fork_source_session_id) IS NOT NULL`
	if r.Each(hasSource, []any{id}, []any{new(int)}, nil) {
		_ = r.events.read(id, 2, func(entry jsonl.Value) { // as for the header
			written := entry.Get("timestamp").Time()
			copies = !written.IsZero() && written.Before(started)
		})
	}
	return copies
}

// parentOf returns the session that spawned another, or "". The child names a
// conversation, which has had one session after another.
func (r *databaseReader) parentOf(id string) (parent string) {
	r.Each(`SELECT p.session_id FROM session_windows c JOIN session_windows p ON p.session_key = c.spawned_by
		WHERE c.session_id = ? ORDER BY p.created_at > c.created_at, abs(c.created_at - p.created_at), p.rowid LIMIT 1`,
		[]any{id}, []any{&parent}, nil)
	return parent
}

// hasPrompt reports whether a prompt stands before seq too. To shorten an old
// result, OpenClaw appends all that follows it again, as new entries. The
// original can't have been stored before it was sent, so few rows are looked at.
func (r *databaseReader) hasPrompt(id string, seq int64, prompt jsonl.Value) (found bool) {
	sent, key := prompt.Get("timestamp").Int(), prompt.Get("idempotencyKey").Str()
	if sent == 0 {
		return false
	}
	const sinceSent = `session_id = ?1 AND seq < ?2 AND seq > coalesce(
		(SELECT seq FROM transcript_events WHERE session_id = ?1 AND seq < ?2 AND created_at < ?3 ORDER BY seq DESC LIMIT 1), 0)`
	for _, earlier := range r.seqs(sinceSent, id, seq, sent) {
		_ = r.lookback.read(id, earlier, func(entry jsonl.Value) { // it was reported in its turn
			message := entry.Get("message")
			found = message.Get("role").Is("user") && message.Get("timestamp").Int() == sent && message.Get("idempotencyKey").Str() == key
		})
		if found {
			break
		}
	}
	return found
}
