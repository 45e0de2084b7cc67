package instrument

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
)

// Read starts a trace with one transaction of the collector. Save the returned
// context's TraceParent with each batch that the transaction queues.
func Read(ctx context.Context) (_ context.Context, done func(files int, bytes int64, err error)) {
	in := active.Load()
	if in == nil {
		return ctx, func(int, int64, error) {}
	}
	start := time.Now()
	ctx, span := in.tracer.Start(ctx, "read", trace.WithNewRoot())
	return ctx, func(files int, bytes int64, err error) {
		if timed(ctx, in.readDuration, start, err); err == nil {
			in.readBytes.Add(ctx, bytes)
		}
		span.SetAttributes(attribute.Int("skilltail.files", files), attribute.Int64("skilltail.bytes", bytes))
		end(span, err)
	}
}

// Publish covers one attempt to publish a batch that was queued under parent.
func Publish(ctx context.Context, parent string, bytes int) (_ context.Context, done func(error)) {
	in := active.Load()
	if in == nil {
		return ctx, func(error) {}
	}
	start := time.Now()
	ctx, span := in.tracer.Start(resume(ctx, parent), "publish", trace.WithSpanKind(trace.SpanKindProducer), messaging("send", bytes))
	return ctx, func(err error) {
		timed(ctx, in.publishDuration, start, err)
		end(span, err)
	}
}

func messaging(operation string, bytes int) trace.SpanStartOption {
	return trace.WithAttributes(
		attribute.String("messaging.system", "nats"),
		attribute.String("messaging.operation.type", operation),
		attribute.Int("messaging.message.body.size", bytes),
	)
}

// CollectorState is a collector's backlog and health at one moment.
type CollectorState struct {
	Files, PendingFiles, OutboxBytes, OutboxBatches, Faults int64
	// OldestQueuedAt is zero while the outbox is empty.
	OldestQueuedAt   time.Time
	Paused, Degraded bool
}

// ObserveCollector calls state, from any goroutine, whenever metrics are
// collected, until stop is called.
func ObserveCollector(state func() CollectorState) (stop func()) {
	in := active.Load()
	if in == nil {
		return func() {}
	}
	files := in.gauge("skilltail.collector.files", "{file}", "Transcripts followed.")
	pending := in.gauge("skilltail.collector.pending_files", "{file}", "Transcripts with something unread.")
	size := in.gauge("skilltail.collector.outbox.size", "By", "Bytes that wait to be published.")
	batches := in.gauge("skilltail.collector.outbox.batches", "{batch}", "Batches that wait to be published.")
	age := in.gauge("skilltail.collector.outbox.age", "s", "How long the oldest batch has waited.")
	paused := in.gauge("skilltail.collector.paused", "", "1 while reading is paused.")
	degraded := in.gauge("skilltail.collector.degraded", "", "1 while changes are found by polling alone.")
	faults, _ := in.meter.Int64ObservableCounter("skilltail.collector.faults", metric.WithUnit("{fault}"), metric.WithDescription("Lines and files passed over."))
	return in.observe(func(_ context.Context, o metric.Observer) error {
		s := state()
		var waited time.Duration
		if !s.OldestQueuedAt.IsZero() {
			waited = max(0, time.Since(s.OldestQueuedAt))
		}
		o.ObserveInt64(files, s.Files)
		o.ObserveInt64(pending, s.PendingFiles)
		o.ObserveInt64(size, s.OutboxBytes)
		o.ObserveInt64(batches, s.OutboxBatches)
		o.ObserveInt64(age, int64(waited.Seconds()))
		o.ObserveInt64(paused, oneIf(s.Paused))
		o.ObserveInt64(degraded, oneIf(s.Degraded))
		o.ObserveInt64(faults, s.Faults)
		return nil
	}, files, pending, size, batches, age, paused, degraded, faults)
}
