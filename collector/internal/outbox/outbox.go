// Package outbox keeps a collector's envelopes on disk, and publishes them in
// order until each is acknowledged.
package outbox

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/schema"
)

// envelopeSlack leaves room for an envelope's own fields.
const envelopeSlack = 64 << 10

// ErrFull means that nothing more should be queued for now.
var ErrFull = errors.New("the outbox is full, because the centre has not taken its events")

// Outbox is the queue in a state. One goroutine may commit while another publishes.
type Outbox struct {
	store *state.Store
	limit int64
	bytes atomic.Int64
	// queued wakes the goroutine that publishes.
	queued chan struct{}
}

// Open returns a state's outbox, which counts as full from limit bytes on.
func Open(store *state.Store, limit int64) (*Outbox, error) {
	o := &Outbox{store: store, limit: limit, queued: make(chan struct{}, 1)}
	err := store.View(func(tx *bolt.Tx) error {
		o.bytes.Store(Size(tx))
		return nil
	})
	return o, err
}

// Bytes returns how much waits to be sent.
func (o *Outbox) Bytes() int64 { return max(o.bytes.Load(), 0) }

// Room returns ErrFull if the outbox has reached its limit.
func (o *Outbox) Room() error {
	if o.bytes.Load() >= o.limit {
		return ErrFull
	}
	return nil
}

// Events is what one transaction sends.
type Events struct {
	QueuedAt time.Time
	Updates  []schema.Update
	Machines []schema.MachineUpdate
	// TraceParent is the trace that publishing them continues, if any.
	TraceParent string
}

// Commit runs work and queues its events in one transaction, so that what work
// records as sent is never saved without them.
func (o *Outbox) Commit(work func(*bolt.Tx) (Events, error)) error {
	var added int64
	err := o.store.Update(func(tx *bolt.Tx) error {
		events, err := work(tx)
		if err != nil {
			return err
		}
		before := bucket(tx).Sequence()
		for _, envelope := range pack(events) {
			size, err := enqueue(tx, envelope)
			if err != nil {
				return err
			}
			added += size
		}
		return saveTrace(tx, before, events.TraceParent)
	})
	if err != nil || added == 0 {
		return err
	}

	// Wake the publisher, unless a call to it waits already.
	o.bytes.Add(added)
	select {
	case o.queued <- struct{}{}:
	default:
	}
	return nil
}

// pack puts events into as few envelopes as the size limit allows.
func pack(events Events) (envelopes []*schema.Envelope) {
	var size int
	roomFor := func(update any) *schema.Envelope {
		encoded, _ := json.Marshal(update) // events always encode
		size += len(encoded) + 1
		if len(envelopes) == 0 || size > schema.MaxEnvelopeBytes-envelopeSlack {
			envelopes = append(envelopes, &schema.Envelope{Version: schema.Version, QueuedAt: events.QueuedAt.UTC()})
			size = len(encoded)
		}
		return envelopes[len(envelopes)-1]
	}
	for i := range events.Updates {
		envelope := roomFor(&events.Updates[i])
		envelope.Updates = append(envelope.Updates, events.Updates[i])
	}
	for i := range events.Machines {
		envelope := roomFor(&events.Machines[i])
		envelope.Machines = append(envelope.Machines, events.Machines[i])
	}
	return envelopes
}

// cleaned returns an envelope that release 1 queued without the paths that it let
// through. One that would no longer fit is left for the centre to clean.
func cleaned(queued []byte) []byte {
	var envelope schema.Envelope
	if gjson.GetBytes(queued, "version").Int() != 1 || json.Unmarshal(queued, &envelope) != nil || !envelope.Clean() {
		return queued
	}
	encoded, err := json.Marshal(envelope)
	if err != nil || len(encoded) > schema.MaxEnvelopeBytes {
		return queued
	}
	return encoded
}

// enqueue stores the id with the envelope, so that a retry repeats it.
func enqueue(tx *bolt.Tx, envelope *schema.Envelope) (int64, error) {
	envelope.Clean()
	encoded, err := json.Marshal(envelope)
	if err != nil {
		return 0, err
	}
	return state.AppendBatch(tx, append([]byte(NewBatchID()), encoded...))
}

// NewBatchID returns a random id, because JetStream's ids are stream-wide.
func NewBatchID() string { return rand.Text()[:state.BatchIDBytes] }

// bucket is nil only in a state that was never opened to the end.
func bucket(tx *bolt.Tx) *bolt.Bucket { return tx.Bucket([]byte(state.OutboxBucket)) }

// Size adds up the bytes that are queued in a state.
func Size(tx *bolt.Tx) (bytes int64) {
	if bucket(tx) == nil {
		return 0
	}
	cursor := bucket(tx).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		bytes += int64(len(value))
	}
	return bytes
}

// Count returns how many batches are queued in a state, and since when. It
// relies on their keys being consecutive, and takes constant time.
func Count(tx *bolt.Tx) (batches int, oldest time.Time) {
	if bucket(tx) == nil {
		return 0, time.Time{}
	}
	key, value := bucket(tx).Cursor().First()
	envelope := state.PeekEnvelope(value)
	if len(key) != 8 || envelope == nil {
		return 0, time.Time{}
	}
	batches = int(bucket(tx).Sequence() - binary.BigEndian.Uint64(key) + 1)
	return batches, gjson.GetBytes(envelope, "queued_at").Time()
}
