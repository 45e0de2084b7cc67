package collector

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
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
	*Collector
	tx  *bolt.Tx
	now time.Time
	// revision numbers all that the batch sends.
	revision uint64
	// err is the first failure to load a session.
	err error

	sessions    map[string]*sessionRecord
	inventories map[string]*skills.Inventory
	digests     map[*skills.Inventory]string
	// touched holds the sessions of the file being read.
	touched map[*sessionRecord]bool
	// own holds the rows that belong to no session.
	own schema.MachineRows
	// roots and held are merged into the collector's once the batch is saved.
	roots map[string]string
	held  map[string]time.Time
}

func (c *Collector) newBatch(tx *bolt.Tx) *batch {
	return &batch{
		Collector: c, tx: tx, now: c.machine.World.Now(),
		sessions: map[string]*sessionRecord{}, inventories: map[string]*skills.Inventory{}, digests: map[*skills.Inventory]string{},
		touched: map[*sessionRecord]bool{}, roots: map[string]string{}, held: map[string]time.Time{},
	}
}

func (b *batch) open(agentName, id string) *session.State {
	record := b.load(agentName + "/" + privacy.Text(id))
	if record.State == nil {
		record.State = &session.State{Agent: agentName, ID: id}
	}
	b.touched[record] = true
	return record.State
}

func (b *batch) load(key string) *sessionRecord {
	if record := b.sessions[key]; record != nil {
		return record
	}
	record := new(sessionRecord)
	b.sessions[key] = record
	b.err = errors.Join(b.err, get(b.tx, sessionsBucket, key, record))
	if record.State == nil || record.Inventory == "" {
		return record
	}
	if b.inventories[record.Inventory] == nil {
		inv := new(skills.Inventory)
		b.err = errors.Join(b.err, get(b.tx, inventoriesBucket, record.Inventory, inv))
		b.inventories[record.Inventory], b.digests[inv] = inv, record.Inventory
	}
	record.State.Inventory = b.inventories[record.Inventory]
	return record
}

// read folds what is new in a file, and returns how many bytes that was. A file
// that can't be read is reported, and left for the next sweep.
func (b *batch) read(ctx context.Context, file transcript.File) (int64, error) {
	var record fileRecord
	if err := get(b.tx, filesBucket, file.Path, &record); err != nil {
		return 0, err
	}
	if b.policyChanged(&record) {
		record = fileRecord{}
	}
	clear(b.touched)
	readings := len(b.own.Readings)
	before := record.Cursor.Offset
	b.reader.Open, b.reader.Tallied = b.open, b.addReadings
	err := b.reader.Read(ctx, file, &record.Cursor)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if record.Policies == nil {
		record.Policies = map[string]string{}
	}
	if record.Repos == nil {
		record.Repos = map[string]string{}
	}
	for touched := range b.touched {
		if !slices.Contains(touched.Files, file.Path) {
			touched.Files = append(touched.Files, file.Path)
		}
		if inv := touched.State.Inventory; inv != nil {
			record.Policies[inv.Repo.Root] = b.machine.Policies.For(inv.Repo.Root).Fingerprint
			record.Repos[inv.Repo.Root] = inv.Repo.Name
		}
	}
	if record.Withheld = !b.allowsFile(&record); record.Withheld {
		b.own.Readings = b.own.Readings[:readings]
	}
	if err != nil {
		if !disk.IsMissing(err) && b.unreadable[file.Path] != err.Error() {
			b.machine.Report(fault.Fault{File: file.Path, Cause: err.Error()})
		}
		b.unreadable[file.Path] = err.Error()
		return 0, b.err
	}
	delete(b.unreadable, file.Path)
	maps.Copy(b.roots, record.Policies)
	record.Stamp, record.GoneAt = file.Stamp, time.Time{}
	size := file.Size
	if before <= size {
		size -= before
	}
	return size, errors.Join(b.err, put(b.tx, filesBucket, file.Path, &record), b.rereadForSnapshots(ctx))
}

// rereadForSnapshots reads from their start the files of the sessions whose
// snapshot has only just been read.
func (b *batch) rereadForSnapshots(ctx context.Context) error {
	var stale []transcript.File
	for record := range b.touched {
		if !record.State.TakeLateSnapshot() {
			continue
		}
		for _, path := range record.Files {
			if file := b.watcher.files[path]; file != nil && file.Format != agent.GuardLog && !slices.Contains(stale, file.File) {
				stale = append(stale, file.File)
			}
		}
	}
	transcript.SortForReading(stale)
	for _, file := range stale {
		if err := b.tx.Bucket(filesBucket).Delete([]byte(file.Path)); err != nil {
			return err
		}
		if _, err := b.read(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// policyChanged reports whether a file was read under another policy than
// today's. Prompts are not kept, so it must then be read again.
func (c *Collector) policyChanged(record *fileRecord) bool {
	for root, fingerprint := range record.Policies {
		if c.machine.Policies.For(root).Fingerprint != fingerprint {
			return true
		}
	}
	return false
}

// save judges the batch's sessions, and queues what has changed. It returns the
// number of bytes queued.
func (b *batch) save() (int64, error) {
	var err error
	if b.revision, err = b.revisions.next(b.tx, b.now); err != nil {
		return 0, err
	}
	var updates []schema.Update
	for _, key := range slices.Sorted(maps.Keys(b.sessions)) {
		record := b.sessions[key]
		if record.State == nil {
			continue
		}
		revised, err := b.revise(key, record)
		if err = errors.Join(err, b.saveSession(key, record)); err != nil {
			return 0, err
		}
		updates = append(updates, revised...)
	}
	if b.err != nil {
		return 0, b.err
	}
	return b.enqueue(updates)
}

// addReadings identifies a transcript by its name, which a move keeps, unless
// the name is too short to hold an id.
func (b *batch) addReadings(file transcript.File, tallies []transcript.Tally) {
	name := strings.TrimSuffix(path.Base(file.Path), ".zst")
	if file.Format == agent.HookLog || file.Format == agent.Database || len(name) < len("agent-0123456.jsonl") {
		name = file.Path
	}
	// The file's time may be anything; the event's must be one that can be stored.
	at := storable(time.UnixMilli(min(file.Time().UnixMilli(), b.now.UnixMilli())))
	for _, t := range tallies {
		b.own.Readings = append(b.own.Readings, schema.Reading{
			Row: schema.Row{ID: b.reducer.Hash(t.Agent + "/" + name)}, Agent: t.Agent, AgentVersion: privacy.Text(t.Version), At: at,
			Records: t.Records, Unreadable: t.Unreadable, Unattributed: t.Unattributed,
		})
	}
}

func (b *batch) revise(key string, record *sessionRecord) ([]schema.Update, error) {
	report, judged := record.State.Judge(b.machine.World)
	due := b.Collector.held[key]
	switch {
	case judged && (report.StartedAt.Before(b.config.Since) || !b.allows(report.Repo, report.RepoRoot)):
		return nil, put(b.tx, heldBucket, key, time.Time{})
	case judged && record.State.AwaitsParent() && record.Sent.Revision == 0 && (due.IsZero() || due.After(b.now)):
		if due.IsZero() {
			due = b.now.Add(parentWait)
		}
		b.held[key] = due
		return nil, put(b.tx, heldBucket, key, due)
	}
	// With nothing to judge, all that was sent turned out to be copied history.
	current := schema.Update{Context: schema.Context{
		Agent: record.State.Agent, Session: privacy.Text(record.State.ID), StartedAt: record.Sent.StartedAt, Evidence: schema.EvidenceInferred,
	}}
	if judged {
		if err := b.noteLibrary(record, &report); err != nil {
			return nil, err
		}
		current = b.reducer.Reduce(report)
	}
	return record.Sent.revise(current, b.revision), b.tx.Bucket(heldBucket).Delete([]byte(key))
}

func (b *batch) saveSession(key string, record *sessionRecord) error {
	record.State.Redact()
	if inv := record.State.Inventory; inv != nil {
		if b.digests[inv] == "" {
			encoded, err := json.Marshal(inv)
			if err != nil {
				return err
			}
			sum := sha256.Sum256(encoded)
			b.digests[inv] = hex.EncodeToString(sum[:16])
			if inventories, digest := b.tx.Bucket(inventoriesBucket), []byte(b.digests[inv]); inventories.Get(digest) == nil {
				if err := inventories.Put(digest, seal(recordMark, encoded)); err != nil {
					return err
				}
			}
		}
		record.Inventory = b.digests[inv]
	}
	return put(b.tx, sessionsBucket, key, record)
}
