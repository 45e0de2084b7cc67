package exporters

import (
	"context"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/metric"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/skilltail/skilltail/internal/instrument"
)

// eventQueue holds a few full envelopes. The SDK's default would overflow on one.
const eventQueue = 16384

func (t *Telemetry) startTraces(ctx context.Context, to export, origin *resource.Resource) (_ trace.Tracer, err error) {
	var exporter sdktrace.SpanExporter
	switch {
	case !to.otlp:
		return noop.Tracer{}, nil
	case to.grpc:
		exporter, err = otlptracegrpc.New(ctx)
	default:
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(origin), sdktrace.WithBatcher(exporter))
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return provider.Tracer(instrument.Scope), nil
}

func (t *Telemetry) startMetrics(ctx context.Context, to export, origin *resource.Resource) (_ metric.Meter, err error) {
	options := []sdkmetric.Option{sdkmetric.WithResource(origin)}
	if to.prometheus {
		registry := prometheus.NewRegistry()
		registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		reader, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
		if err != nil {
			return nil, err
		}
		t.metrics, options = promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), append(options, sdkmetric.WithReader(reader))
	}
	if to.otlp {
		var exporter sdkmetric.Exporter
		if to.grpc {
			exporter, err = otlpmetricgrpc.New(ctx)
		} else {
			exporter, err = otlpmetrichttp.New(ctx)
		}
		if err != nil {
			return nil, err
		}
		options = append(options, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)))
	}
	provider := sdkmetric.NewMeterProvider(options...)
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return provider.Meter(instrument.Scope), nil
}

// startEvents returns nil unless events are to be exported.
func (t *Telemetry) startEvents(ctx context.Context, to export, origin *resource.Resource) (_ log.Logger, err error) {
	var exporter sdklog.Exporter
	switch {
	case !to.otlp:
		return nil, nil
	case to.grpc:
		exporter, err = otlploggrpc.New(ctx)
	default:
		exporter, err = otlploghttp.New(ctx)
	}
	if err != nil {
		return nil, err
	}
	var options []sdklog.BatchProcessorOption
	if os.Getenv("OTEL_BLRP_MAX_QUEUE_SIZE") == "" {
		options = append(options, sdklog.WithMaxQueueSize(eventQueue))
	}
	provider := sdklog.NewLoggerProvider(sdklog.WithResource(origin), sdklog.WithProcessor(sdklog.NewBatchProcessor(exporter, options...)))
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return provider.Logger(instrument.Scope), nil
}
