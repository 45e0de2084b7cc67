package collector

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// A transaction ends after this many bytes or files. Fewer would spend a
// backfill's time on syncing the disk, and more would hold too many sessions in
// memory.
const (
	batchBytes = 128 << 20
	batchFiles = 256
)

// ErrOutboxFull is why reading pauses while Options.OutboxBytes wait to be sent.
var ErrOutboxFull = errors.New("the outbox is full, because the centre has not taken its events")

// step reads whatever is pending.
func (c *Collector) step(ctx context.Context, sweep bool) error {
	if sweep {
		c.sweep()
	}
	if err := c.followPolicies(); err != nil {
		return err
	}
	due := c.dueSessions()
	if len(c.pending) > 0 {
		c.machine.Skills.Refresh()
		defer c.machine.Skills.Refresh() // also frees what it remembered
		defer c.reader.Close()
	}
	files := slices.Collect(maps.Values(c.pending))
	transcript.SortForReading(files)
	for len(files) > 0 || len(due) > 0 {
		if c.outboxBytes.Load() >= c.options.OutboxBytes {
			return ErrOutboxFull
		}
		judged := min(len(due), batchFiles)
		read, err := c.commit(ctx, files, due[:judged])
		if err != nil {
			return err
		}
		for _, file := range files[:read] {
			delete(c.pending, file.Path)
		}
		files, due = files[read:], due[judged:]
		c.noteReading()
	}
	if err := c.checkLibraries(ctx); err != nil {
		return err
	}
	if now := c.machine.World.Now(); sweep && now.After(c.nextPrune) {
		c.nextPrune = now.Add(pruneInterval)
		return c.prune(now)
	}
	return nil
}

func (c *Collector) sweep() {
	c.watcher.sweep()
	c.saved = nil
	c.noteSources()
	for path := range c.unreadable {
		if file := c.watcher.files[path]; file != nil {
			c.pending[path] = file.File
		} else {
			delete(c.unreadable, path)
		}
	}
}

// followPolicies makes pending the files that were read under a policy that has
// changed since.
func (c *Collector) followPolicies() error {
	c.machine.Policies.Refresh()
	if !c.policyChanged(&fileRecord{Policies: c.roots}) {
		return nil
	}
	err := c.view(func(tx *bolt.Tx) error {
		return each(tx, filesBucket, func(path string, record *fileRecord) {
			if file := c.watcher.files[path]; file != nil && c.policyChanged(record) {
				c.pending[path] = file.File
			}
		})
	})
	if err != nil {
		return err
	}
	for root := range c.roots {
		c.roots[root] = c.machine.Policies.For(root).Fingerprint
	}
	c.log.Info("a policy changed; judging again", "transcripts", len(c.pending))
	return nil
}

func (c *Collector) dueSessions() (keys []string) {
	now := c.machine.World.Now()
	for key, due := range c.held {
		// A clock that was set back must not hold a session for ever.
		if !due.After(now) || due.Sub(now) > parentWait {
			c.held[key], keys = now.Add(-time.Nanosecond), append(keys, key)
		}
	}
	return keys
}

// commit reads some of the files and judges the due sessions in one
// transaction. It returns how many files it has dealt with.
func (c *Collector) commit(ctx context.Context, files []transcript.File, due []string) (read int, err error) {
	var b *batch
	var queued, size int64
	ctx, done := instrument.Read(ctx)
	defer func() { done(read, size, err) }()
	err = c.update(func(tx *bolt.Tx) error {
		b = c.newBatch(tx)
		for _, key := range due {
			b.load(key)
		}
		for ; read < min(len(files), batchFiles) && size < batchBytes; read++ {
			n, err := b.read(ctx, files[read])
			if err != nil {
				return err
			}
			size += n
		}
		before := tx.Bucket(outboxBucket).Sequence()
		queued, err = b.save()
		return errors.Join(err, saveTrace(tx, before, instrument.TraceParent(ctx)), c.anchors.save())
	})
	c.reader.Open, c.reader.Tallied = nil, nil // they refer to the whole batch
	if err != nil {
		return 0, err
	}
	for key := range b.sessions {
		delete(c.held, key)
	}
	maps.Copy(c.held, b.held)
	maps.Copy(c.roots, b.roots)
	if c.outboxBytes.Add(queued); queued > 0 {
		signal(c.queued)
	}
	return read, nil
}
