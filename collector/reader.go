package collector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/library"
	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/collector/internal/watch"
	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// A transaction ends after this many bytes or files. Fewer would spend a
// backfill's time on syncing the disk, and more would hold too many sessions in
// memory.
const (
	batchBytes = 128 << 20
	batchFiles = 256
)

const pruneInterval = 24 * time.Hour

// reader turns transcripts into queued events, from one goroutine.
type reader struct {
	log         *slog.Logger
	machine     *transcript.Machine
	transcripts *transcript.Reader
	rules       rules
	rulings     *rulings
	reducer     *privacy.Reducer

	watcher   *watch.Watcher
	backlog   *backlog
	recent    recentSessions
	store     *state.Store
	outbox    *outbox.Outbox
	libraries *library.Tracker
	nextPrune time.Time
}

func newReader(
	config Config, machine *transcript.Machine, repos *privacy.Rules,
	store *state.Store, queue *outbox.Outbox, log *slog.Logger,
) (*reader, error) {
	options := config.options()
	rules := rules{since: config.Since, repos: repos, allowed: options.Allows, policies: machine.Policies}
	rulings := &rulings{rules: rules}
	if err := rulings.restore(store); err != nil {
		return nil, err
	}
	backlog, err := restoreBacklog(store, rules, machine.World.Now())
	if err != nil {
		return nil, err
	}
	reducer := &privacy.Reducer{Key: store.Identity.Key, Team: options.Team}
	if len(options.Key) > 0 {
		reducer.Key = options.Key
	}
	reducer.Machine = cmp.Or(options.Machine, "m-"+reducer.Hash("machine " + store.Identity.ID)[:10])
	transcripts := machine.NewReader(nil)
	transcripts.Anchor = store.Anchors.Anchor
	mode := watch.Notify
	if options.PollOnly {
		mode = watch.PollOnly
	}
	var nextPrune time.Time
	if store.IsNew {
		nextPrune = machine.World.Now().Add(pruneInterval) // it holds nothing to prune yet
	}
	return &reader{
		log: log, machine: machine, transcripts: transcripts, rules: rules, rulings: rulings, reducer: reducer,
		watcher: watch.New(machine, log, mode, backlog.changed), backlog: backlog, store: store, outbox: queue,
		recent: recentSessions{}, nextPrune: nextPrune,
		libraries: library.NewTracker(library.Config{
			Machine: machine, Reducer: reducer, Store: store, Outbox: queue, Allows: rules.allowsRepo,
		}),
	}, nil
}

// isEphemeral reports whether many machines share the collector's id. Rows of no
// session would overwrite one another's, so it sends none.
func (r *reader) isEphemeral() bool { return schema.IsEphemeral(r.store.Identity.ID) }

// sweep looks at every transcript, and tries the unreadable ones again.
func (r *reader) sweep(now time.Time) {
	r.watcher.Sweep(now)
	r.backlog.saved = nil
	r.recent.prune(r.machine.World.Now())
	for path := range r.backlog.unreadable {
		if file, ok := r.watcher.File(path); ok {
			r.backlog.pending[path] = file
		} else {
			delete(r.backlog.unreadable, path)
		}
	}
}

// readPending works off the backlog while the outbox has room, and calls
// progress after each transaction.
func (r *reader) readPending(ctx context.Context, progress func()) error {
	if err := r.followPolicies(); err != nil {
		return err
	}
	due := r.backlog.dueSessions(r.machine.World.Now())
	files := slices.Collect(maps.Values(r.backlog.pending))
	transcript.SortByFamily(files)

	// Judge by the skills as they are now, and afterwards free what was remembered of them.
	if len(files) > 0 {
		r.rules.repos.Refresh()
		r.machine.Skills.Refresh()
		defer r.machine.Skills.Refresh()
		defer r.transcripts.Close()
	}

	for len(files) > 0 || len(due) > 0 {
		if err := r.outbox.Room(); err != nil {
			return err
		}
		judged := min(len(due), batchFiles)
		read, err := r.commit(ctx, files, due[:judged])
		if err != nil {
			return err
		}
		for _, file := range files[:read] {
			delete(r.backlog.pending, file.Path)
		}
		files, due = files[read:], due[judged:]
		progress()
	}
	return nil
}

// letGo frees what only reading needs. Nothing may be pending.
func (r *reader) letGo() {
	r.backlog.pending = map[string]transcript.File{} // an emptied map keeps its size
	r.machine.World.ForgetMenus()
}

// followPolicies makes pending the files that were read under a policy that has
// changed since.
func (r *reader) followPolicies() error {
	r.machine.Policies.Refresh()
	return r.backlog.roots.follow(r.rules.versions, r.rereadUnderNewPolicies)
}

func (r *reader) rereadUnderNewPolicies() error {
	stale := 0
	err := r.store.View(func(tx *bolt.Tx) error {
		return state.Files.Each(tx, func(path string, record *state.File) {
			if file, ok := r.watcher.File(path); ok && r.rules.policyChanged(record.Policies) {
				r.backlog.pending[path] = file
				stale++
			}
		})
	})
	if stale > 0 {
		r.log.Info("a policy changed; judging again", "transcripts", stale)
	}
	return err
}

// commit reads some of the files and judges the due sessions in one
// transaction. It returns how many files it has dealt with.
func (r *reader) commit(ctx context.Context, files []transcript.File, due []string) (read int, err error) {
	var size int64
	ctx, done := instrument.Read(ctx)
	defer func() { done(read, size, err) }()

	// Save the files' cursors, their sessions and the new events together.
	var b *batch
	err = r.outbox.Commit(func(tx *bolt.Tx) (outbox.Events, error) {
		b = newBatch(r, tx)
		policies := newArchive(tx, r.machine.Skills)
		r.machine.World.Archive = policies
		for _, key := range due {
			b.sessions.load(key)
		}
		for ; read < min(len(files), batchFiles) && size < batchBytes; read++ {
			n, err := b.read(ctx, files[read])
			if err != nil {
				return outbox.Events{}, err
			}
			size += n
		}
		if err := b.removeCopies(ctx); err != nil {
			return outbox.Events{}, err
		}
		events, err := b.save()
		events.TraceParent = instrument.TraceParent(ctx)
		return events, errors.Join(err, policies.save(), r.store.Anchors.Save())
	})
	r.transcripts.Open, r.transcripts.Tallied, r.transcripts.Traced = nil, nil, nil // they refer to the whole batch
	r.machine.World.Archive = nil
	if err != nil {
		return 0, err
	}

	// Only now that it is saved does the backlog learn of it.
	for key := range b.sessions.records {
		delete(r.backlog.held, key)
	}
	maps.Copy(r.recent, b.sessions.recent)
	r.recent.prune(b.now)
	r.rulings.note(b.origins)
	maps.Copy(r.backlog.held, b.held)
	for root, modified := range b.roots {
		r.backlog.roots.note(root, r.rules.versions(root), modified)
	}
	return read, nil
}

// pruneIfDue needs a sweep before it, which tells which files are gone.
func (r *reader) pruneIfDue() error {
	now := r.machine.World.Now()
	if !now.After(r.nextPrune) {
		return nil
	}
	r.nextPrune = now.Add(pruneInterval)
	r.machine.Skills.Prune()
	r.machine.Policies.Prune()
	err := r.store.Prune(now, func(path string) bool {
		_, exists := r.watcher.File(path)
		return exists
	})
	if err != nil {
		return err
	}
	return errors.Join(r.libraries.Prune(now), r.store.View(r.backlog.pruneRoots), r.store.View(r.recent.dropForgotten),
		r.rulings.restore(r.store))
}
