// Package instrument holds every span, metric and log record that the pipeline can
// emit, so that what leaves a process as telemetry can be audited in one place.
// Callers pass counts and errors; an error is reduced to a word from a closed
// list, since its text may hold a path.
//
// Until Enable is called, each function returns at once. The package links only
// OpenTelemetry's API; package telemetry supplies the exporters.
package instrument

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Scope is the name of the instrumentation scope.
const Scope = "github.com/skilltail/skilltail"

// TraceHeader is the NATS header that carries a W3C trace context.
const TraceHeader = "traceparent"

type instruments struct {
	tracer trace.Tracer
	meter  metric.Meter
	// events is nil unless skill events are to be logged.
	events log.Logger

	readBytes, messages, rows, retries                     metric.Int64Counter
	readDuration, publishDuration, insertDuration, waiting metric.Float64Histogram
}

var active atomic.Pointer[instruments]

// Enable turns the instruments on for the whole process, until disable is called.
// Call it before the collector or ingester runs. events may be nil.
func Enable(tracer trace.Tracer, meter metric.Meter, events log.Logger) (disable func(), err error) {
	counter := func(name, unit, description string) metric.Int64Counter {
		instrument, failure := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
		err = errors.Join(err, failure)
		return instrument
	}
	seconds := func(name, description string, bounds ...float64) metric.Float64Histogram {
		instrument, failure := meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(description), metric.WithExplicitBucketBoundaries(bounds...))
		err = errors.Join(err, failure)
		return instrument
	}
	brief := []float64{0.005, 0.025, 0.1, 0.25, 1, 5, 15, 60}
	in := &instruments{
		tracer: tracer, meter: meter, events: events,
		readBytes:       counter("skilltail.collector.read", "By", "Bytes of transcripts read."),
		readDuration:    seconds("skilltail.collector.read.duration", "Time to read, judge and queue a set of files.", brief...),
		publishDuration: seconds("skilltail.collector.publish.duration", "Time for NATS to store or refuse a batch.", brief...),
		messages:        counter("skilltail.ingester.messages", "{message}", "Messages dealt with, by result."),
		rows:            counter("skilltail.ingester.events", "{event}", "Events of sessions inserted, revisions and repeats included."),
		retries:         counter("skilltail.ingester.retries", "{retry}", "Failures of NATS or ClickHouse that the ingester waited out."),
		insertDuration:  seconds("skilltail.ingester.insert.duration", "Time for ClickHouse to store or refuse an insert.", brief...),
		waiting:         seconds("skilltail.ingester.lag", "Time from a message's arrival in NATS to its insert.", 0.05, 0.25, 1, 5, 30, 300, 3600, 86400),
	}
	if err != nil {
		return nil, err
	}
	active.Store(in)
	return func() { active.CompareAndSwap(in, nil) }, nil
}

// TraceParent returns the context's span in the form of TraceHeader, or "".
func TraceParent(ctx context.Context) string {
	if active.Load() == nil {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[TraceHeader]
}

// resume continues a trace. A malformed parent starts a new one. Trace state
// and baggage are never carried, because they are free text.
func resume(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{TraceHeader: parent})
}

// failure describes an error without its text. It is empty for nil.
func failure(err error) []attribute.KeyValue {
	kind := "_OTHER"
	var network interface{ Timeout() bool }
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		kind = "canceled"
	case errors.Is(err, syscall.ENOSPC):
		kind = "disk_full"
	case errors.Is(err, syscall.ECONNREFUSED):
		kind = "connection_refused"
	case errors.As(err, &network) && network.Timeout():
		kind = "timeout"
	}
	return []attribute.KeyValue{attribute.String("error.type", kind)}
}

func end(span trace.Span, err error) {
	if err != nil {
		span.SetAttributes(failure(err)...)
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

func timed(ctx context.Context, histogram metric.Float64Histogram, start time.Time, err error) {
	histogram.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(failure(err)...))
}

// observe calls back at each collection until stop is called. Registering fails
// only for an invalid name, which the tests would show as a missing metric.
func (in *instruments) observe(callback metric.Callback, observables ...metric.Observable) (stop func()) {
	registration, err := in.meter.RegisterCallback(callback, observables...)
	if err != nil {
		return func() {}
	}
	return func() { _ = registration.Unregister() }
}

func (in *instruments) gauge(name, unit, description string) metric.Int64ObservableGauge {
	gauge, _ := in.meter.Int64ObservableGauge(name, metric.WithUnit(unit), metric.WithDescription(description))
	return gauge
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
