package collector

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/lineage"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// trace keeps the marks of what was read until removeCopies.
func (b *batch) trace(file transcript.File, trails []*lineage.Trail) {
	for _, trail := range trails {
		b.traced = append(b.traced, state.Traced{Session: sessionKey(trail.Agent, trail.Session), File: file.Path, Trail: trail})
	}
}

// storedThread is a thread that shares records with another.
type storedThread struct {
	lineage.Trail
	// counted is the Copied that it was folded under.
	counted lineage.Spans
	// files holds those of its files that are still there.
	files []transcript.File
}

// removeCopies makes each record that the batch has read count in one thread
// only. That may take history from a session which was read long before.
func (b *batch) removeCopies(ctx context.Context) error {
	// A file may have grown by the time it is read anew, so go on until nothing changes.
	for len(b.traced) > 0 {
		related, err := state.Index(b.tx, b.traced)
		if err != nil {
			return err
		}
		b.traced = nil
		var threads []*storedThread
		for _, key := range related {
			own, err := b.threadsOf(key)
			if err != nil {
				return err
			}
			threads = append(threads, own...)
		}
		if err := b.apportion(ctx, threads); err != nil {
			return err
		}
	}
	return nil
}

// threadsOf doesn't open the session, which would have it judged and saved again.
func (b *batch) threadsOf(key string) (threads []*storedThread, err error) {
	record := b.sessions.records[key]
	if record == nil {
		record = new(state.Session)
		err = state.Sessions.Get(b.tx, key, record)
	}
	var origins state.Lineage
	err = errors.Join(err, state.Lineages.Get(b.tx, key, &origins))
	if err != nil || record.State == nil {
		return nil, err
	}
	marks, err := origins.Marks(b.tx, key)
	for id, thread := range origins.Threads {
		files := b.stillThere(thread.Files)
		copied := record.State.Copied[id]
		threads = append(threads, &storedThread{counted: copied, files: files, Trail: lineage.Trail{
			Agent: record.State.Agent, Session: record.State.ID, Thread: id,
			Origin: thread.Origin, Marks: marks[id], Copied: copied, Final: len(files) == 0,
		}})
	}
	return threads, err
}

func (b *batch) stillThere(paths []string) (files []transcript.File) {
	for _, path := range paths {
		file, known := b.reader.watcher.File(path)
		if known && file.Restat() == nil {
			files = append(files, file)
		}
	}
	return files
}

// apportion reads anew the threads whose share of the records has changed.
func (b *batch) apportion(ctx context.Context, threads []*storedThread) error {
	trails := make([]*lineage.Trail, len(threads))
	for i, t := range threads {
		trails[i] = &t.Trail
	}
	lineage.Apportion(trails)
	if err := b.noteParted(trails); err != nil {
		return err
	}

	stale := map[string]transcript.File{}
	var emptied []*session.State
	for _, t := range threads {
		if slices.Equal(t.Copied, t.counted) {
			continue
		}
		opened := b.open(t.Agent, t.Session)
		opened.SetCopied(t.Thread, t.Copied)
		emptied = append(emptied, opened)
		for _, file := range t.files {
			stale[file.Path] = file
		}
	}
	files := slices.Collect(maps.Values(stale))
	transcript.SortForReading(files)
	for _, file := range files {
		if err := b.readAnew(ctx, file); err != nil {
			return err
		}
	}
	for _, opened := range emptied {
		opened.KeepObserved(b.reader.machine.World)
	}
	return nil
}

// noteParted spares later appends the apportioning, unless a file is missing, whose return would change the ranks.
func (b *batch) noteParted(trails []*lineage.Trail) (err error) {
	allThere := !slices.ContainsFunc(trails, func(t *lineage.Trail) bool { return t.Final })
	sessions := map[string]map[string]lineage.Mark{}
	for _, t := range trails {
		key := sessionKey(t.Agent, t.Session)
		if sessions[key] == nil {
			sessions[key] = map[string]lineage.Mark{}
		}
		if allThere {
			sessions[key][t.Thread] = t.Parted
		}
	}
	for key, parted := range sessions {
		err = errors.Join(err, state.NoteParted(b.tx, key, parted))
	}
	return err
}

// readAnew reads a file from its start. If that fails, the next try starts there too.
func (b *batch) readAnew(ctx context.Context, file transcript.File) error {
	var record state.File
	if err := state.Files.Get(b.tx, file.Path, &record); err != nil {
		return err
	}
	record.Cursor = transcript.Cursor{}
	record.Stamp = transcript.Stamp{}
	if err := state.Files.Put(b.tx, file.Path, &record); err != nil {
		return err
	}
	_, err := b.read(ctx, file)
	return err
}
