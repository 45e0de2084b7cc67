package exporters_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/exporters"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/instrument"
	"github.com/skilltail/skilltail/internal/testkit/otlptest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// setEnv leaves only these variables of telemetry set.
func setEnv(t *testing.T, variables ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.Contains(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func start(t *testing.T, variables ...string) *exporters.Telemetry {
	t.Helper()
	setEnv(t, variables...)
	exporters, err := exporters.Start(t.Context(), exporters.Service{Name: "test"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { exporters.Shutdown(t.Context()) })
	return exporters
}

func newLaptop(t *testing.T) (*pipetest.Pipeline, *pipetest.Laptop) {
	const deploy = testhome.Home + "/.claude/skills/deploy"
	m := testhome.New(t)
	m.Skill(deploy, "Deploy.")
	testhome.NewClaude("s").Prompt("SECRET").Skill("deploy", deploy).Reply("SECRET").Save(m)
	p := pipetest.New(t)
	return p, p.Laptop(m)
}

func hasWholeTrace(r *otlptest.Receiver) bool {
	spans := map[string]otlptest.Span{}
	for _, span := range r.Spans() {
		spans[span.Trace+span.ID] = span
	}
	for _, span := range spans {
		var names []string
		for ; span.ID != ""; span = spans[span.Trace+span.Parent] {
			names = append(names, span.Name)
		}
		if strings.Join(names, " ") == "insert ingest publish read" {
			return true
		}
	}
	return false
}

func TestEverySignalArrivesOverEitherProtocol(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			r := otlptest.New(t)
			env := append(r.Env(), "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_COMPRESSION=gzip", "OTEL_METRICS_EXPORTER=otlp,prometheus")
			if protocol == "grpc" {
				env = append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+r.GRPCURL)
			}
			exporters := start(t, env...)
			_, laptop := newLaptop(t)
			laptop.Tail()
			testenv.Eventually(t, "a whole trace", func() bool { return hasWholeTrace(r) })
			for _, name := range []string{"collector.read", "collector.outbox.age", "collector.faults", "collector.publish.duration", "ingester.lag", "ingester.backlog"} {
				testenv.Eventually(t, name, func() bool { return r.Metric("skilltail."+name) != nil })
			}
			var use map[string]string
			testenv.Eventually(t, "the use as a log record", func() bool {
				for _, record := range r.Logs() {
					if record.GetEventName() == "skilltail.use" {
						use = otlptest.Attributes(record.GetAttributes())
					}
				}
				return use != nil
			})
			if use["skilltail.dir"] != "~/.claude/skills/deploy" || use["skilltail.session"] != "s" || use["skilltail.subagent"] != "false" {
				t.Errorf("the use is %v", use)
			}
			for text, want := range map[string]bool{"~/.claude/skills/deploy": true, "SECRET": false, testhome.Home: false} {
				if bytes.Contains(r.Bytes(), []byte(text)) != want {
					t.Errorf("%q was sent: %v", text, !want)
				}
			}
			page := httptest.NewRecorder()
			exporters.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
			for _, line := range []string{"skilltail_collector_files 1", "skilltail_ingester_stalled 0", `skilltail_ingester_events_total{skilltail_kind="use"} 1`, "skilltail_ingester_lag_seconds_count"} {
				if !strings.Contains(page.Body.String(), "\n"+line) {
					t.Errorf("no %s in\n%s", line, page.Body)
				}
			}
		})
	}
}

type offline struct{}

func (offline) Publish(context.Context, string, []byte) error { return errors.New("offline") }

func TestTraceOutlastsARestartAndEventsAreOptional(t *testing.T) {
	r := otlptest.New(t)
	exporters := start(t, append(r.Env(), "SKILLTAIL_OTEL_EVENTS=")...)
	_, laptop := newLaptop(t)
	source, err := collector.New(laptop.Config)
	if err != nil {
		t.Fatal(err)
	}
	if source.CatchUp(t.Context(), offline{}) == nil || source.Close() != nil {
		t.Fatal("the batch should stay queued")
	}
	laptop.Collect()
	testenv.Eventually(t, "a whole trace", func() bool { return hasWholeTrace(r) })
	if exporters.Shutdown(t.Context()); bytes.Contains(r.Bytes(), []byte("deploy")) {
		t.Error("a skill's name was sent without being asked for")
	}
}

func TestAnErrorIsSentWithoutItsText(t *testing.T) {
	r := otlptest.New(t)
	exporters := start(t, r.Env()...)
	_, done := instrument.Read(t.Context())
	done(0, 0, fmt.Errorf("write /home/SECRET: %w", syscall.ENOSPC))
	exporters.Shutdown(t.Context())
	if spans := r.Spans(); len(spans) != 1 || spans[0].Attributes["error.type"] != "disk_full" || bytes.Contains(r.Bytes(), []byte("SECRET")) {
		t.Errorf("got %q", r.Bytes())
	}
}

func TestOffUnlessConfigured(t *testing.T) {
	r := otlptest.New(t)
	for _, env := range [][]string{
		{"OTEL_SERVICE_NAME=x"},
		append(r.Env(), "OTEL_SDK_DISABLED=true"),
		{"OTEL_EXPORTER_OTLP_ENDPOINT=" + r.URL, "OTEL_TRACES_EXPORTER=none", "OTEL_METRICS_EXPORTER=none"},
	} {
		exporters := start(t, env...)
		ctx, done := instrument.Read(t.Context())
		done(1, 1, nil)
		parent := instrument.TraceParent(ctx)
		if exporters.Shutdown(t.Context()); parent != "" || exporters.Metrics() != nil || len(r.Bytes()) > 0 {
			t.Errorf("%q turns telemetry on", env)
		}
	}
}

func TestMistakenSettingsAreNamedButNotQuoted(t *testing.T) {
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + otlptest.New(t).URL
	for _, name := range []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL", "OTEL_RESOURCE_ATTRIBUTES", "SKILLTAIL_OTEL_EVENTS"} {
		setEnv(t, endpoint, name+"=SECRET")
		if _, err := exporters.Start(t.Context(), exporters.Service{}); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnotherProgramsSettingsOnlyWarnOnALaptop(t *testing.T) {
	r := otlptest.New(t)
	for setting, traced := range map[string]bool{
		"OTEL_METRICS_EXPORTER=console":         true,
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/json": false,
		"OTEL_EXPORTER_OTLP_ENDPOINT=SECRET":    false,
		"OTEL_RESOURCE_ATTRIBUTES=SECRET":       false,
	} {
		setEnv(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+r.URL, setting)
		var log bytes.Buffer
		running, err := exporters.Start(t.Context(), exporters.Service{Logger: slog.New(slog.NewTextHandler(&log, nil)), SharesEnvironment: true})
		if err != nil {
			t.Fatalf("%s: %v", setting, err)
		}
		before := len(r.Spans())
		_, done := instrument.Read(t.Context())
		done(1, 1, nil)
		running.Shutdown(t.Context())
		name, _, _ := strings.Cut(setting, "=")
		if !strings.Contains(log.String(), name) || strings.Contains(log.String(), "SECRET") || (len(r.Spans()) > before) != traced {
			t.Errorf("%s: %d spans, and the log is %s", setting, len(r.Spans())-before, &log)
		}
	}
}

func TestARefusingReceiverIsLoggedOnce(t *testing.T) {
	setEnv(t, "OTEL_EXPORTER_OTLP_ENDPOINT="+otlptest.New(t).URL+"/wrong", "OTEL_EXPORTER_OTLP_HEADERS=key=SECRET")
	var log bytes.Buffer
	exporters, err := exporters.Start(t.Context(), exporters.Service{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	_, done := instrument.Read(t.Context())
	done(1, 1, nil)
	if exporters.Shutdown(t.Context()); strings.Count(log.String(), "can't be exported") != 1 || strings.Contains(log.String(), "SECRET") {
		t.Errorf("the log is %s", &log)
	}
}
