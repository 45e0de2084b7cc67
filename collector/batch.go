package collector

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// parentWait is how long a subagent's rows wait for the top-level transcript,
// whose start time is in their keys.
const parentWait = 10 * time.Second

// batch is one transaction: files' cursors, their sessions' states and the new
// events are saved together or not at all. It starts from what is saved, so a
// batch that fails leaves nothing behind in memory either.
type batch struct {
	reader   *reader
	tx       *bolt.Tx
	now      time.Time
	sessions *openSessions
	// touched holds the sessions of the file being read.
	touched map[*state.Session]bool
	// readings says how well each file could be read.
	readings []schema.Reading
	// traced holds the marks of what was read, until they are indexed.
	traced []state.Traced
	// roots and held are merged into the backlog once the batch is saved. The
	// former holds the time of the newest transcript in each repository.
	roots map[string]int64
	held  map[string]time.Time
	// origins holds the repositories of the batch's sessions, by key.
	origins map[string]state.Origin
	// rememberedBy holds the inventory that each folder was last noted from.
	rememberedBy map[string]*skills.Inventory
}

func newBatch(r *reader, tx *bolt.Tx) *batch {
	return &batch{
		reader: r, tx: tx, now: r.machine.World.Now(), sessions: newOpenSessions(tx, r.recent),
		touched: map[*state.Session]bool{}, roots: map[string]int64{}, held: map[string]time.Time{},
		origins: map[string]state.Origin{}, rememberedBy: map[string]*skills.Inventory{},
	}
}

// sessionKey returns a key of state.Sessions.
func sessionKey(agentName, id string) string { return agentName + "/" + privacy.Text(id) }

func (b *batch) open(agentName, id string) *session.State {
	record := b.sessions.load(sessionKey(agentName, id))
	if record.State == nil {
		record.State = &session.State{Agent: agentName, ID: id}
	}
	b.touched[record] = true
	return record.State
}

// read folds what is new in a file, and returns how many bytes that was. A file
// that can't be read is reported, and left for the next sweep.
func (b *batch) read(ctx context.Context, file transcript.File) (int64, error) {
	r := b.reader

	// Go on from the saved cursor, or under a new policy, release or agent's name from the start.
	var record state.File
	if err := state.Files.Get(b.tx, file.Path, &record); err != nil {
		return 0, err
	}
	if r.rules.mustReread(&record) || record.Declared != declaredName(file) {
		record = state.File{ReadingVersion: session.ReadingVersion, Declared: declaredName(file)}
	}

	// Fold the new records into their sessions.
	clear(b.touched)
	readings, offset := len(b.readings), record.Cursor.Offset
	r.transcripts.Open, r.transcripts.Tallied = b.open, b.addReadings
	r.transcripts.Traced = b.trace
	readErr := r.transcripts.Read(ctx, file, &record.Cursor)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}

	// The sessions tell whose file it is, and so whether its reading may be sent.
	b.link(file.Path, &record)
	b.sessions.noteWritten(b.touched, file.Time())
	if err := b.linkOrigins(&record); err != nil {
		return 0, err
	}
	record.Withheld = !r.rules.allowsFile(&record)
	if record.Withheld {
		b.readings = b.readings[:readings]
	}

	// Report a failure once, and leave the saved cursor where it was.
	if readErr != nil {
		if !disk.IsMissing(readErr) && r.backlog.unreadable[file.Path] != readErr.Error() {
			r.machine.Report(fault.Fault{File: file.Path, Cause: readErr.Error()})
		}
		r.backlog.unreadable[file.Path] = readErr.Error()
		return 0, b.sessions.err
	}

	// Save how far the file was read.
	delete(r.backlog.unreadable, file.Path)
	for root := range record.Policies {
		b.roots[root] = max(b.roots[root], file.Modified)
	}
	record.Stamp, record.GoneAt = file.Stamp, time.Time{}
	size := file.Size
	if offset <= size {
		size -= offset
	}
	return size, errors.Join(b.sessions.err, state.Files.Put(b.tx, file.Path, &record), b.rereadForSnapshots(ctx))
}

// link notes a file in the sessions that it touched, and their repositories in its record.
func (b *batch) link(path string, record *state.File) {
	if record.Policies == nil {
		record.Policies = map[string]policy.Versions{}
	}
	for touched := range b.touched {
		if !slices.Contains(touched.Files, path) {
			touched.Files = append(touched.Files, path)
		}
		if inv := touched.State.Inventory; inv != nil {
			record.Policies[inv.Repo.Root] = b.reader.rules.versions(inv.Repo.Root)
		}
	}
}

// rereadForSnapshots reads from their start the files of the sessions whose
// snapshot has only just been read.
func (b *batch) rereadForSnapshots(ctx context.Context) error {
	var stale []transcript.File
	for record := range b.touched {
		late := record.State.TakeLateSnapshot()
		if !late {
			continue
		}
		for _, path := range record.Files {
			file, known := b.reader.watcher.File(path)
			if known && file.Format != agent.GuardLog && !slices.Contains(stale, file) {
				stale = append(stale, file)
			}
		}
	}
	transcript.SortForReading(stale)
	for _, file := range stale {
		if err := state.Files.Delete(b.tx, file.Path); err != nil {
			return err
		}
		if _, err := b.read(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// addReadings identifies a transcript by its name, which a move keeps, unless
// the name is too short to hold an id.
func (b *batch) addReadings(file transcript.File, tallies []transcript.Tally) {
	name := strings.TrimSuffix(path.Base(file.Path), ".zst")
	if file.Format == agent.HookLog || file.Format == agent.Database || len(name) < len("agent-0123456.jsonl") {
		name = file.Path
	}
	// The file's time may be anything; the event's must be one that can be stored.
	at := revise.Storable(time.UnixMilli(min(file.Time().UnixMilli(), b.now.UnixMilli())))
	for _, t := range tallies {
		b.readings = append(b.readings, schema.Reading{
			Row:   schema.Row{ID: b.reader.reducer.Hash(t.Agent + "/" + name)},
			Agent: t.Agent, AgentVersion: privacy.Text(t.Version), At: at,
			Records: t.Records, Unreadable: t.Unreadable, Unattributed: t.Unattributed,
		})
	}
}

// save judges and stores the batch's sessions, and returns what has changed.
func (b *batch) save() (outbox.Events, error) {
	revision, err := b.reader.store.NextRevision(b.tx, b.now)
	if err != nil {
		return outbox.Events{}, err
	}
	events := outbox.Events{QueuedAt: b.now}
	b.sessions.chooseRecent(b.now)
	for _, key := range slices.Sorted(maps.Keys(b.sessions.records)) {
		if b.sessions.records[key].State == nil {
			continue
		}
		updates, err := b.judge(key, revision)
		if err := errors.Join(err, b.sessions.save(key)); err != nil {
			return outbox.Events{}, err
		}
		events.Updates = append(events.Updates, updates...)
	}
	if !b.reader.isEphemeral() {
		events.Machines = revise.MachineUpdates(b.reader.reducer, revision, schema.MachineRows{Readings: b.readings})
	}
	return events, b.sessions.err
}

// judge returns the updates that a session needs, unless it is held back.
func (b *batch) judge(key string, revision uint64) ([]schema.Update, error) {
	r, record := b.reader, b.sessions.records[key]
	report, judged := b.reportOn(record)
	recent := cmp.Or(b.sessions.recent[key], new(recentSession))
	lastSent := recent.sent
	recent.sent = schema.Context{}

	// A session that the rules keep back waits for a start with other rules.
	if judged {
		origin, err := b.originOf(key, record.State)
		if err != nil {
			return nil, err
		}
		if !r.rules.allowsSession(&report, origin) {
			return nil, state.Held.Put(b.tx, key, &time.Time{})
		}
		report.Repo = origin.Name
	}

	// A subagent's first rows wait a little for its parent.
	due := r.backlog.held[key]
	if judged && record.State.AwaitsParent() && record.Sent.Revision == 0 && (due.IsZero() || due.After(b.now)) {
		if due.IsZero() {
			due = b.now.Add(parentWait)
		}
		b.held[key] = due
		return nil, state.Held.Put(b.tx, key, &due)
	}

	// With nothing to judge, all that was sent turned out to be copied history.
	current := schema.Update{Context: schema.Context{
		Agent: record.State.Agent, Session: privacy.Text(record.State.ID),
		StartedAt: record.Sent.StartedAt, Evidence: schema.EvidenceInferred,
	}}
	if judged && !r.isEphemeral() {
		if err := r.libraries.Note(b.tx, record, &report); err != nil {
			return nil, err
		}
	}
	if judged {
		current = r.reducer.Reduce(report)
	}

	// The session's own row is enough only if the others were sent under the same context.
	revised := record.Sent.Revise
	if report.Abridged {
		if current.Context != lastSent {
			record.Memo = new(state.Memo)
			return b.judge(key, revision)
		}
		revised = record.Sent.ReviseSession
	}
	recent.sent = current.Context
	return revised(current, revision), state.Held.Delete(b.tx, key)
}

func (b *batch) reportOn(record *state.Session) (session.Report, bool) {
	if record.Memo != nil {
		return record.Memo.Judge(record.State, b.reader.machine.World)
	}
	return record.State.Judge(b.reader.machine.World)
}
