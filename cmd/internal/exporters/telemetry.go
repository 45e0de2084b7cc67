// Package exporters exports what package instrument measures, as the standard OTEL_
// variables direct. With none of them set it starts nothing.
package exporters

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	"golang.org/x/time/rate"

	"github.com/skilltail/skilltail/internal/instrument"
)

const (
	// shutdownTimeout is all that an unreachable receiver may delay an exit.
	shutdownTimeout = 3 * time.Second
	warnInterval    = 10 * time.Minute
)

// Service describes the process.
type Service struct {
	// Name yields to OTEL_SERVICE_NAME.
	Name, Version string
	// Logger hears of failed exports.
	Logger *slog.Logger
	// SharesEnvironment is set for a command that people start from their own shell,
	// whose OTEL_ variables may be meant for another program.
	SharesEnvironment bool
}

// tolerate returns a mistake in the OTEL_ variables, unless a warning will do.
func (s Service) tolerate(mistake error) error {
	if mistake == nil || !s.SharesEnvironment {
		return mistake
	}
	s.Logger.Warn("skilltail can't follow an OTEL_ variable, and leaves that part of its own telemetry off", "cause", mistake)
	return nil
}

// Telemetry is a process's running exporters.
type Telemetry struct {
	metrics   http.Handler
	disable   func()
	shutdowns []func(context.Context) error
}

// Start enables the instruments if any signal is configured. It may fail on a mistaken
// setting, but never because a receiver can't be reached.
func Start(ctx context.Context, service Service) (*Telemetry, error) {
	t := &Telemetry{disable: func() {}}
	service.Logger = cmp.Or(service.Logger, slog.New(slog.DiscardHandler))
	configured, err := readSettings(service.tolerate)
	if err != nil {
		return nil, err
	}
	if configured == (settings{}) {
		return t, nil
	}
	reportFailures(service.Logger)
	// The SDK's host and process detectors are left out: they tell the user's
	// name, paths and arguments.
	origin, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", service.Name),
		attribute.String("service.version", service.Version),
		attribute.String("service.instance.id", rand.Text()),
	), resource.WithFromEnv())
	if err != nil {
		return t, service.tolerate(errors.New("OTEL_RESOURCE_ATTRIBUTES is malformed; write KEY=VALUE,KEY=VALUE"))
	}
	tracer, traceErr := t.startTraces(ctx, configured.traces, origin)
	meter, metricErr := t.startMetrics(ctx, configured.metrics, origin)
	events, eventErr := t.startEvents(ctx, configured.events, origin)
	var disable func()
	if err = errors.Join(traceErr, metricErr, eventErr); err == nil {
		disable, err = instrument.Enable(tracer, meter, events)
	}
	if err != nil {
		t.Shutdown(ctx)
		t.metrics = nil
		return t, service.tolerate(fmt.Errorf("start telemetry; check the OTEL_ variables: %w", err))
	}
	if service.SharesEnvironment && (configured.traces.otlp || configured.metrics.otlp) {
		service.Logger.Info("skilltail sends its own traces or metrics where the OTEL_ variables say; " +
			"if those are meant for another program, start it with OTEL_SDK_DISABLED=true")
	}
	t.disable = disable
	return t, nil
}

func reportFailures(logger *slog.Logger) {
	seldom := &rate.Sometimes{Interval: warnInterval}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() {
			logger.Warn("telemetry can't be exported, which delays no event; check the receiver and the OTEL_ variables", "error", err)
		})
	}))
	// The SDK's own log quotes malformed headers, which hold credentials.
	otel.SetLogger(logr.Discard())
}

// Metrics returns the Prometheus route's handler, or nil if it isn't configured.
func (t *Telemetry) Metrics() http.Handler { return t.metrics }

// Shutdown disables the instruments and sends what is buffered. It has a few seconds
// for that even if ctx has ended, and logs what it could not send.
func (t *Telemetry) Shutdown(ctx context.Context) {
	t.disable()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	var flushing sync.WaitGroup
	for _, shutdown := range t.shutdowns {
		flushing.Go(func() {
			if err := shutdown(ctx); err != nil {
				otel.Handle(err)
			}
		})
	}
	flushing.Wait()
	t.shutdowns = nil
}
