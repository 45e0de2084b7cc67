package e2e

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/otlptest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestOneTraceSpansCollectorAndIngester(t *testing.T) {
	m, data, receiver, nats := shadowedMachine(t), t.TempDir(), otlptest.New(t), testenv.NATS(t)
	testhome.NewClaude("s").Prompt("Go").Skill("deploy", ownDeploy).Save(m)

	ingester := command(t, "ingest", "--nats", nats, "--clickhouse", testenv.ClickHouseDSN(t))
	ingester.Env, ingester.Stderr = append(ingester.Env, receiver.Env()...), t.Output()
	must(t, ingester.Start())
	t.Cleanup(func() {
		_ = ingester.Process.Kill()
		_ = ingester.Wait()
	})
	testenv.Eventually(t, "the ingester's metrics", func() bool { return receiver.Metric("skilltail.ingester.backlog") != nil })

	// With so long a delay, its spans can only leave as it exits.
	collector := command(t, append(m.Flags(), "collect", "--once", "--data", data, "--nats", nats)...)
	collector.Env = append(collector.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "OTEL_BSP_SCHEDULE_DELAY=600000")
	finish(t, collector).want(t, 0)

	want := []string{"skilltail-collect read", "skilltail-collect publish", "skilltail-ingest ingest", "skilltail-ingest insert"}
	testenv.Eventually(t, strings.Join(want, ", "), func() bool {
		spans := receiver.Spans()
		return slices.ContainsFunc(spans, func(span otlptest.Span) bool { return slices.Equal(ancestry(spans, span), want) })
	})
	for _, path := range []string{data, testhome.Home, testenv.Binary(t), os.TempDir() + string(os.PathSeparator)} {
		if bytes.Contains(receiver.Bytes(), []byte(path)) {
			t.Errorf("the telemetry holds %s", path)
		}
	}
}

// ancestry names the spans from the root of a span's trace down to it.
func ancestry(spans []otlptest.Span, span otlptest.Span) (names []string) {
	if i := slices.IndexFunc(spans, func(s otlptest.Span) bool { return s.Trace == span.Trace && s.ID == span.Parent }); i >= 0 {
		names = ancestry(spans, spans[i])
	}
	return append(names, span.Service+" "+span.Name)
}
