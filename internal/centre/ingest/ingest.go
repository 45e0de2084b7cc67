// Package ingest moves envelopes from the bus into the store. It keeps no
// state, so any number of ingesters may run, and any may be killed.
package ingest

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/schema"
)

const (
	// Each batch leaves ClickHouse parts to merge, and takes about six times its
	// size in memory here.
	maxBatchBytes = 32 << 20
	// batchInterval spaces the inserts under a steady trickle, since each one
	// leaves ClickHouse a part to merge. A message after a lull doesn't wait.
	batchInterval = 200 * time.Millisecond
	insertTimeout = 2 * time.Minute
	checkTimeout  = 15 * time.Second

	logInterval = time.Minute
)

// Ingester is one consumer of the queue.
type Ingester struct {
	queue  *bus.Queue
	store  *store.Store
	logger *slog.Logger

	arrivals atomic.Uint64
	fault    atomic.Pointer[error]
	pauses   backoff.ExponentialBackOff
	loggedAt time.Time
}

// New returns an ingester that does nothing until Run.
func New(queue *bus.Queue, store *store.Store, logger *slog.Logger) *Ingester {
	// The pauses vary, so that ingesters don't all return to a server at once.
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 75 * time.Millisecond, Multiplier: 2, MaxInterval: 2 * time.Second, RandomizationFactor: 0.5,
	}
	return &Ingester{queue: queue, store: store, logger: logger, pauses: pauses}
}

// Run ingests until ctx ends. It acks a message only once its rows are on disk,
// and outlasts any outage of either server.
func (in *Ingester) Run(ctx context.Context) {
	defer instrument.ObserveIngester(in.queue.Backlog, in.Fault)()
	// One batch is stored while the next is fetched and decoded. Backing off and
	// recovering belong to the former, so this loop waits for it before either.
	var storing sync.WaitGroup
	defer storing.Wait()
	var notBefore time.Time
	for first := true; ctx.Err() == nil; first = false {
		// Messages are left to other ingesters while this one can't store them.
		troubled := first || in.Fault() != nil
		if troubled {
			storing.Wait()
			if err := in.checkSchema(ctx); err != nil {
				in.backOff(ctx, err)
				continue
			}
		}
		messages, err := in.queue.Take(ctx, maxBatchBytes, notBefore)
		if err != nil {
			storing.Wait()
			in.backOff(ctx, err)
			continue
		}
		if troubled {
			in.recovered()
		}
		if len(messages) > 0 {
			notBefore = time.Now().Add(batchInterval)
			finish := in.begin(ctx, messages)
			storing.Wait()
			storing.Go(finish)
		}
	}
}

// Fault returns the error that the ingester is retrying, or nil.
func (in *Ingester) Fault() error {
	if err := in.fault.Load(); err != nil {
		return *err
	}
	return nil
}

// Arrivals returns a number that rises after each insert of anything but heartbeats.
func (in *Ingester) Arrivals() uint64 { return in.arrivals.Load() }

// begin decodes messages, and holds them until finish has stored them.
func (in *Ingester) begin(ctx context.Context, messages []jetstream.Msg) (finish func()) {
	release := hold(messages)
	delivery := instrument.Deliver(ctx, messages)
	var batches []store.Batch
	var sources []jetstream.Msg
	for _, message := range messages {
		if batch, err := decode(message); err != nil {
			in.setAside(ctx, message, err)
			delivery.Refused(message, err)
		} else {
			batches, sources = append(batches, batch), append(sources, message)
		}
	}
	return func() {
		defer release()
		defer delivery.Close()
		in.storeAndAck(ctx, delivery, batches, sources)
	}
}

func (in *Ingester) storeAndAck(ctx context.Context, delivery *instrument.Delivery, batches []store.Batch, sources []jetstream.Msg) {
	// After a failure try half as much, in case the size was the cause.
	for size := len(batches); len(batches) > 0 && ctx.Err() == nil; {
		size = min(size, len(batches))
		inserted := delivery.Insert(ctx, sources[:size])
		err := in.insert(ctx, batches[:size])
		if inserted(err); err != nil {
			in.backOff(ctx, err)
			if in.checkSchema(ctx) != nil {
				break
			}
			size = max(1, size/2)
			continue
		}
		in.recovered()
		for i, message := range sources[:size] {
			_ = message.Ack() // a lost ack only causes a redelivery
			delivery.Stored(message, batches[i].Collector, batches[i].Envelope)
		}
		batches, sources, size = batches[size:], sources[size:], 2*size
	}
	for _, message := range sources {
		_ = message.Nak() // spares the next ingester the wait for a redelivery
	}
}

func (in *Ingester) insert(ctx context.Context, batches []store.Batch) error {
	ctx, cancel := context.WithTimeout(ctx, insertTimeout)
	defer cancel()
	err := in.store.Insert(ctx, batches)
	if slices.ContainsFunc(batches, hasEvents) { // even a failure may have stored some
		in.arrivals.Add(1)
	}
	return err
}

// hasEvents reports whether a batch holds anything but heartbeats.
func hasEvents(batch store.Batch) bool {
	return len(batch.Envelope.Updates) > 0 || slices.ContainsFunc(batch.Envelope.Machines, func(update schema.MachineUpdate) bool {
		update.Heartbeats = nil
		return !reflect.ValueOf(update.MachineRows).IsZero()
	})
}

func (in *Ingester) checkSchema(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return in.store.CheckSchema(ctx)
}

func decode(message jetstream.Msg) (batch store.Batch, err error) {
	if batch.Collector, err = schema.CollectorOf(message.Subject()); err == nil {
		batch.Envelope, err = schema.Decode(message.Data())
	}
	return batch, err
}

func (in *Ingester) setAside(ctx context.Context, message jetstream.Msg, reason error) {
	if err := in.queue.SetAside(ctx, message, reason); err != nil {
		in.logger.Error("an unreadable message can't be set aside, and stays queued", "subject", message.Subject(), "reason", reason, "error", err)
		_ = message.NakWithDelay(logInterval) // failing that, it comes back sooner
		return
	}
	in.logger.Warn("an unreadable message was set aside", "stream", bus.DeadStream, "subject", message.Subject(), "reason", reason)
}

// hold keeps messages from being redelivered until release is called.
func hold(messages []jetstream.Msg) (release func()) {
	done := make(chan struct{})
	var holding sync.WaitGroup
	holding.Go(func() {
		for tick := time.Tick(bus.AckWait / 3); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			for _, message := range messages {
				_ = message.InProgress() // refused once the message is acked
			}
		}
	})
	return func() {
		close(done)
		holding.Wait()
	}
}

func (in *Ingester) backOff(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	in.fault.Store(&err)
	instrument.Retry(ctx, err)
	if time.Since(in.loggedAt) >= logInterval {
		in.loggedAt = time.Now()
		in.logger.Warn("ingesting is delayed; events wait in NATS, and none is lost", "error", err)
		in.warnIfFull(ctx)
	}
	select {
	case <-ctx.Done():
	case <-time.After(in.pauses.NextBackOff()):
	}
}

func (in *Ingester) warnIfFull(ctx context.Context) {
	if in.queue == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if full, _ := in.queue.Full(ctx); full { // if NATS is down, that has just been logged
		in.logger.Warn("the stream is full, so new events wait with their collectors; mend the fault above, or raise --stream-bytes", "stream", bus.EventStream)
	}
}

func (in *Ingester) recovered() {
	if in.fault.Swap(nil) != nil {
		in.pauses.Reset()
		in.loggedAt = time.Time{}
		in.logger.Info("ingesting has resumed")
	}
}
