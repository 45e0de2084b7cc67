// Package otlptest runs an OTLP receiver for tests, on loopback. It speaks
// HTTP/protobuf and gRPC, and keeps all that it is sent.
package otlptest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	logsservice "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	metricsservice "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	traceservice "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	metrics "go.opentelemetry.io/proto/otlp/metrics/v1"
	"google.golang.org/grpc"
	_ "google.golang.org/grpc/encoding/gzip" // registers the compressor
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Receiver is safe for any goroutine.
type Receiver struct {
	// URL and GRPCURL are values for OTEL_EXPORTER_OTLP_ENDPOINT.
	URL, GRPCURL string

	mu      sync.Mutex
	raw     []byte
	spans   []Span
	metrics map[string]*metrics.Metric
	logs    []*logs.LogRecord
}

// Span is a received span, with its ids in hex.
type Span struct {
	Service, Name, Trace, ID, Parent string
	Attributes                       map[string]string
}

// New starts a receiver that stops with the test.
func New(t testing.TB) *Receiver {
	t.Helper()
	r := &Receiver{metrics: map[string]*metrics.Metric{}}
	web := httptest.NewServer(http.HandlerFunc(r.serveHTTP))
	t.Cleanup(web.Close)
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(r.serveGRPC))
	go func() { _ = server.Serve(listener) }() // ends with Stop
	t.Cleanup(server.Stop)
	r.URL, r.GRPCURL = web.URL, "http://"+listener.Addr().String()
	return r
}

// Env returns the variables, as NAME=VALUE, that make a process send every
// signal here without delay, skill events included.
func (r *Receiver) Env() []string {
	return []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + r.URL, "SKILLTAIL_OTEL_EVENTS=true",
		"OTEL_BSP_SCHEDULE_DELAY=100", "OTEL_BLRP_SCHEDULE_DELAY=100", "OTEL_METRIC_EXPORT_INTERVAL=250",
	}
}

// Bytes returns every request so far, valid or not: its path, its headers and
// its body. A compressed body is given decompressed, so that it can be searched.
func (r *Receiver) Bytes() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.raw)
}

// Spans returns the spans so far.
func (r *Receiver) Spans() []Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.spans)
}

// Metric returns the latest export of a metric, or nil.
func (r *Receiver) Metric(name string) *metrics.Metric {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.metrics[name]
}

// Logs returns the log records so far.
func (r *Receiver) Logs() []*logs.LogRecord {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.logs)
}

// Attributes returns attributes by key, with their values as text.
func Attributes(pairs []*common.KeyValue) map[string]string {
	texts := map[string]string{}
	for _, pair := range pairs {
		switch value := pair.GetValue().GetValue().(type) {
		case *common.AnyValue_IntValue:
			texts[pair.GetKey()] = fmt.Sprint(value.IntValue)
		case *common.AnyValue_BoolValue:
			texts[pair.GetKey()] = fmt.Sprint(value.BoolValue)
		default:
			texts[pair.GetKey()] = pair.GetValue().GetStringValue()
		}
	}
	return texts
}

func (r *Receiver) serveHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // what a killed sender got out counts too
	if plain, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		body, _ = io.ReadAll(plain)
	}
	if err := r.receive(request.RequestURI, request.Header, body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}

// serveGRPC reads a request as an empty message, which keeps every field as an
// unknown one. Success is an empty message in all three services.
func (r *Receiver) serveGRPC(_ any, stream grpc.ServerStream) error {
	var request emptypb.Empty
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	method, _ := grpc.MethodFromServerStream(stream)
	headers, _ := metadata.FromIncomingContext(stream.Context())
	if err := r.receive(method, headers, request.ProtoReflect().GetUnknown()); err != nil {
		return err
	}
	return stream.SendMsg(&emptypb.Empty{})
}

func (r *Receiver) receive(path string, headers map[string][]string, body []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.raw = append(fmt.Appendln(r.raw, path, headers), body...)
	switch {
	case path == "/v1/traces", strings.HasSuffix(path, ".TraceService/Export"):
		return r.receiveTraces(body)
	case path == "/v1/metrics", strings.HasSuffix(path, ".MetricsService/Export"):
		return r.receiveMetrics(body)
	case path == "/v1/logs", strings.HasSuffix(path, ".LogsService/Export"):
		return r.receiveLogs(body)
	}
	return fmt.Errorf("%s is not an OTLP route", path)
}

func (r *Receiver) receiveTraces(body []byte) error {
	var request traceservice.ExportTraceServiceRequest
	err := proto.Unmarshal(body, &request)
	for _, origin := range request.GetResourceSpans() {
		service := Attributes(origin.GetResource().GetAttributes())["service.name"]
		for _, scope := range origin.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				r.spans = append(r.spans, Span{
					Service: service, Name: span.GetName(), Trace: hex.EncodeToString(span.GetTraceId()), ID: hex.EncodeToString(span.GetSpanId()),
					Parent: hex.EncodeToString(span.GetParentSpanId()), Attributes: Attributes(span.GetAttributes()),
				})
			}
		}
	}
	return err
}

func (r *Receiver) receiveMetrics(body []byte) error {
	var request metricsservice.ExportMetricsServiceRequest
	err := proto.Unmarshal(body, &request)
	for _, origin := range request.GetResourceMetrics() {
		for _, scope := range origin.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				r.metrics[metric.GetName()] = metric
			}
		}
	}
	return err
}

func (r *Receiver) receiveLogs(body []byte) error {
	var request logsservice.ExportLogsServiceRequest
	err := proto.Unmarshal(body, &request)
	for _, origin := range request.GetResourceLogs() {
		for _, scope := range origin.GetScopeLogs() {
			r.logs = append(r.logs, scope.GetLogRecords()...)
		}
	}
	return err
}
