package instrument

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/skilltail/skilltail/schema"
)

// backlogTimeout keeps a NATS outage from holding up the other metrics.
const backlogTimeout = 2 * time.Second

// Delivery follows messages that an ingester took together, each in its own
// trace. It is for one goroutine. A nil one does nothing.
type Delivery struct {
	in   *instruments
	open map[jetstream.Msg]context.Context
}

// Deliver starts a span for each message. Close ends those that are left.
func Deliver(ctx context.Context, messages []jetstream.Msg) *Delivery {
	in := active.Load()
	if in == nil {
		return nil
	}
	d := &Delivery{in: in, open: make(map[jetstream.Msg]context.Context, len(messages))}
	for _, message := range messages {
		traced, span := in.tracer.Start(resume(ctx, message.Headers().Get(TraceHeader)), "ingest",
			trace.WithSpanKind(trace.SpanKindConsumer), messaging("process", len(message.Data())))
		if collector, err := schema.CollectorOf(message.Subject()); err == nil {
			span.SetAttributes(attribute.String("skilltail.collector", collector))
		}
		d.open[message] = traced
	}
	return d
}

// Refused ends a message that can't be decoded.
func (d *Delivery) Refused(message jetstream.Msg, reason error) {
	if d == nil {
		return
	}
	result := "unreadable"
	if errors.Is(reason, schema.ErrNewerEnvelope) {
		result = "newer"
	}
	d.finish(message, result, reason)
}

// Insert covers one attempt to insert some messages, which shows as a span in
// each one's trace. Only the first failure does, or an outage would flood them.
func (d *Delivery) Insert(ctx context.Context, messages []jetstream.Msg) (done func(error)) {
	if d == nil {
		return func(error) {}
	}
	start := time.Now()
	return func(err error) {
		timed(ctx, d.in.insertDuration, start, err)
		for _, message := range messages {
			traced := d.open[message]
			if err != nil && traced.Value(failedBefore{}) != nil {
				continue
			} else if err != nil {
				d.open[message] = context.WithValue(traced, failedBefore{}, true)
			}
			_, span := d.in.tracer.Start(traced, "insert", trace.WithTimestamp(start), trace.WithSpanKind(trace.SpanKindClient),
				trace.WithAttributes(attribute.String("db.system.name", "clickhouse"), attribute.Int("messaging.batch.message_count", len(messages))))
			end(span, err)
		}
	}
}

type failedBefore struct{}

// Stored ends a message whose rows are in ClickHouse.
func (d *Delivery) Stored(message jetstream.Msg, collector string, envelope *schema.Envelope) {
	if d == nil {
		return
	}
	ctx := d.open[message]
	// The envelope's own time would measure the laptop's clock.
	if meta, err := message.Metadata(); err == nil {
		d.in.waiting.Record(ctx, max(0, time.Since(meta.Timestamp).Seconds()))
	}
	for i := range envelope.Updates {
		d.in.report(ctx, collector, &envelope.Updates[i])
	}
	d.finish(message, "stored", nil)
}

// Close ends the messages that go back to the queue.
func (d *Delivery) Close() {
	if d == nil {
		return
	}
	for message := range d.open {
		d.finish(message, "returned", nil)
	}
}

func (d *Delivery) finish(message jetstream.Msg, result string, err error) {
	ctx, outcome := d.open[message], attribute.String("skilltail.result", result)
	delete(d.open, message)
	d.in.messages.Add(ctx, 1, metric.WithAttributes(outcome))
	span := trace.SpanFromContext(ctx)
	span.SetAttributes(outcome)
	end(span, err)
}

// Retry counts a failure that the ingester waits out.
func Retry(ctx context.Context, err error) {
	if in := active.Load(); in != nil {
		in.retries.Add(ctx, 1, metric.WithAttributes(failure(err)...))
	}
}

// ObserveIngester calls backlog and fault, from any goroutine, whenever metrics
// are collected, until stop is called.
func ObserveIngester(backlog func(context.Context) (uint64, error), fault func() error) (stop func()) {
	in := active.Load()
	if in == nil {
		return func() {}
	}
	queued := in.gauge("skilltail.ingester.backlog", "{message}", "Messages in NATS that no ingester has stored. Absent while NATS can't be reached.")
	stalled := in.gauge("skilltail.ingester.stalled", "", "1 while the ingester waits out a failure.")
	return in.observe(func(ctx context.Context, o metric.Observer) error {
		o.ObserveInt64(stalled, oneIf(fault() != nil))
		ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
		defer cancel()
		if messages, err := backlog(ctx); err == nil {
			o.ObserveInt64(queued, int64(messages))
		}
		return nil
	}, queued, stalled)
}
