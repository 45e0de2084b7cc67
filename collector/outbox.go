package collector

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"reflect"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/schema"
)

const (
	// batchIDBytes is the length of crypto/rand.Text. Ids are random because
	// JetStream's are stream-wide, and are stored so that a retry repeats its own.
	batchIDBytes = 26
	// envelopeSlack leaves room for an envelope's own fields.
	envelopeSlack = 64 << 10
	// drainBytes is how much is published between two deletions from the outbox.
	drainBytes = 4 << 20
	minRetry   = 100 * time.Millisecond
	maxRetry   = 30 * time.Second
)

// Publisher delivers envelopes to the centre.
type Publisher interface {
	// Publish returns nil only once the envelope is stored durably. After an
	// error it is called again with the same batch id.
	Publish(ctx context.Context, batchID string, envelope []byte) error
}

// enqueue packs the batch's events into as few envelopes as the size limit
// allows, and returns the number of bytes that it added to the outbox.
func (b *batch) enqueue(updates []schema.Update) (added int64, err error) {
	own := b.machineUpdates()
	var envelope *schema.Envelope
	var envelopes []*schema.Envelope
	var size int
	makeRoom := func(update any) {
		encoded, _ := json.Marshal(update) // events always encode
		if size += len(encoded) + 1; envelope == nil || size > schema.MaxEnvelopeBytes-envelopeSlack {
			envelope, size = &schema.Envelope{Version: schema.Version, QueuedAt: b.now.UTC()}, len(encoded)
			envelopes = append(envelopes, envelope)
		}
	}
	for i := range updates {
		makeRoom(&updates[i])
		envelope.Updates = append(envelope.Updates, updates[i])
	}
	for i := range own {
		makeRoom(&own[i])
		envelope.Machines = append(envelope.Machines, own[i])
	}
	for i := 0; i < len(envelopes) && err == nil; i++ {
		var n int64
		n, err = enqueueEnvelope(b.tx, envelopes[i])
		added += n
	}
	return added, err
}

// machineUpdates gives the batch's rows of no session their header.
func (b *batch) machineUpdates() []schema.MachineUpdate {
	if reflect.ValueOf(b.own).IsZero() {
		return nil
	}
	header := schema.MachineUpdate{
		Machine: privacy.Text(b.reducer.Machine), Team: privacy.Text(b.reducer.Team),
		Revision: b.revision,
	}
	writer := updateWriter[schema.MachineUpdate]{header: header}
	for kind, rows := range reflect.ValueOf(b.own).Fields() {
		for _, row := range rows.Seq2() {
			encoded, _ := json.Marshal(row.Interface())
			writer.add(kind.Index[0], row, len(encoded))
		}
	}
	return writer.updates
}

func enqueueEnvelope(tx *bolt.Tx, envelope *schema.Envelope) (int64, error) {
	encoded, err := json.Marshal(envelope)
	if err != nil {
		return 0, err
	}
	outbox := tx.Bucket(outboxBucket)
	sequence, err := outbox.NextSequence()
	if err != nil {
		return 0, err
	}
	value := seal(batchMark, append([]byte(rand.Text()[:batchIDBytes]), encoded...))
	return int64(len(value)), outbox.Put(binary.BigEndian.AppendUint64(nil, sequence), value)
}

// publish empties the outbox whenever it has something, until ctx ends or the
// state turns out to be damaged.
func (c *Collector) publish(ctx context.Context, publisher Publisher) error {
	delay, failing := minRetry, false
	for ctx.Err() == nil {
		sent, err := c.drain(ctx, publisher)
		wake, retry := c.queued, (<-chan time.Time)(nil)
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, errDamagedState):
			return err
		case err != nil:
			if !failing {
				c.log.Warn("events can't be published; they are kept, and will be retried", "cause", err)
			}
			wake, retry = nil, time.After(delay/2+mathrand.N(delay/2))
			delay, failing = min(2*delay, maxRetry), true
		case sent > 0:
			if failing {
				c.log.Info("events are being published again")
			}
			delay, failing = minRetry, false
			continue
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-retry:
		}
	}
	return nil
}

// drain publishes the oldest batches, and deletes those that were acknowledged.
func (c *Collector) drain(ctx context.Context, publisher Publisher) (sent int, err error) {
	var keys, values [][]byte
	var traces []string
	err = c.view(func(tx *bolt.Tx) error {
		cursor, size := tx.Bucket(outboxBucket).Cursor(), 0
		for key, value := cursor.First(); key != nil && size < drainBytes; key, value = cursor.Next() {
			value, whole := unseal(value)
			if !whole || len(value) < batchIDBytes {
				return fmt.Errorf("%w: a queued batch fails its checksum", errDamagedState)
			}
			keys, values, size = append(keys, slices.Clone(key)), append(values, slices.Clone(value)), size+len(value)
			traces = append(traces, savedTrace(tx, key))
		}
		return nil
	})
	var freed int64
	for err == nil && sent < len(keys) {
		traced, done := instrument.Publish(ctx, traces[sent], len(values[sent])-batchIDBytes)
		err = publisher.Publish(traced, string(values[sent][:batchIDBytes]), values[sent][batchIDBytes:])
		if done(err); err == nil {
			freed += int64(sealBytes + len(values[sent]))
			sent++
		}
	}
	if ctx.Err() == nil {
		c.noteDelivery(sent, err)
	}
	if sent == 0 {
		return 0, err
	}
	if err := c.update(func(tx *bolt.Tx) error {
		for _, key := range keys[:sent] {
			if err := tx.Bucket(outboxBucket).Delete(key); err != nil {
				return err
			}
		}
		return forgetTraces(tx, keys[sent-1])
	}); err != nil {
		return 0, err
	}
	c.outboxBytes.Add(-freed)
	return sent, err
}

// signal wakes whoever waits on a channel of capacity one.
func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
