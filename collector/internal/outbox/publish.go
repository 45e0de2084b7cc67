package outbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/instrument"
)

// drainBytes is how much is published between two deletions from the outbox.
const drainBytes = 4 << 20

// Sender publishes an outbox's batches, oldest first.
type Sender struct {
	Outbox *Outbox
	// Publish returns nil only once the envelope is stored durably.
	Publish func(ctx context.Context, batchID string, envelope []byte) error
	// Report is told after each round how many batches were acknowledged, and why no more.
	Report func(sent int, err error)
	Log    *slog.Logger
}

// Run empties the outbox whenever it has something, until ctx ends or the state
// turns out to be damaged.
func (s Sender) Run(ctx context.Context) error {
	// Waits double, from between 50 and 100 ms up to between 15 and 30 s.
	waits := backoff.ExponentialBackOff{
		InitialInterval: 75 * time.Millisecond, MaxInterval: 22500 * time.Millisecond,
		Multiplier: 2, RandomizationFactor: 1.0 / 3,
	}
	failing := false
	for ctx.Err() == nil {
		sent, err := s.round(ctx)

		// After a failure wait for the retry, and with nothing to send for a commit.
		var retry <-chan time.Time
		var queued <-chan struct{}
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, state.ErrDamaged):
			return err
		case err != nil:
			if !failing {
				s.Log.Warn("events can't be published; they are kept, and will be retried", "cause", err)
			}
			failing = true
			retry = time.After(waits.NextBackOff())
		case sent > 0:
			if failing {
				s.Log.Info("events are being published again")
			}
			failing = false
			waits.Reset()
			continue
		default:
			queued = s.Outbox.queued
		}
		select {
		case <-ctx.Done():
		case <-queued:
		case <-retry:
		}
	}
	return nil
}

// Drain publishes until the outbox is empty, or up to the first failure.
func (s Sender) Drain(ctx context.Context) error {
	for s.Outbox.Bytes() > 0 {
		if _, err := s.round(ctx); err != nil {
			return err
		}
	}
	return nil
}

// round publishes the oldest batches, and deletes those that were acknowledged.
func (s Sender) round(ctx context.Context) (sent int, err error) {
	batches, err := s.Outbox.oldest()
	for err == nil && sent < len(batches) {
		next := batches[sent]
		traced, done := instrument.Publish(ctx, next.trace, len(next.envelope))
		err = s.Publish(traced, next.id, next.envelope)
		done(err)
		if err == nil {
			sent++
		}
	}

	// Batches that can't be deleted stay at the head, and so hold up the rest.
	var stuck error
	if sent > 0 {
		stuck = s.Outbox.remove(batches[:sent])
	}
	if ctx.Err() == nil {
		s.Report(sent, cmp.Or(stuck, err))
	}
	if stuck != nil {
		return 0, stuck
	}
	return sent, err
}

// batch is a copy of what is queued under one key.
type batch struct {
	key, envelope []byte
	id, trace     string
	// size is what it takes in the outbox.
	size int64
}

// oldest returns about drainBytes from the head of the queue.
func (o *Outbox) oldest() (batches []batch, err error) {
	err = o.store.View(func(tx *bolt.Tx) error {
		cursor, size := bucket(tx).Cursor(), 0
		for key, value := cursor.First(); key != nil && size < drainBytes; key, value = cursor.Next() {
			id, envelope, err := state.OpenBatch(value)
			if err != nil {
				return err
			}
			size += len(id) + len(envelope)
			batches = append(batches, batch{
				key: slices.Clone(key), envelope: cleaned(slices.Clone(envelope)),
				id: id, trace: savedTrace(tx, key), size: int64(len(value)),
			})
		}
		return nil
	})
	return batches, err
}

func (o *Outbox) remove(batches []batch) error {
	var freed int64
	err := o.store.Update(func(tx *bolt.Tx) error {
		for _, b := range batches {
			if err := bucket(tx).Delete(b.key); err != nil {
				return err
			}
			freed += b.size
		}
		return forgetTraces(tx, batches[len(batches)-1].key)
	})
	if err == nil {
		o.bytes.Add(-freed)
	}
	return err
}
