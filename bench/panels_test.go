package bench

import (
	"bytes"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

var (
	panelVerdicts = flag.Int("verdicts", 30_000_000, "how many verdicts the panels' 90 days hold")
	panelRuns     = flag.Int("panel-runs", 5, "how often each panel is answered")
	panelSorts    = flag.Bool("panel-sorts", false, "sort each table by every column, and not only by its first")
	panelData     = flag.String("panel-data", filepath.Join(os.TempDir(), "skilltail-panels"), "folder that keeps the panels' tables between runs; delete it after changing them")
)

const panelBaseline = `SELECT toDate(started_at), contest, count() FROM raw_verdicts FINAL
WHERE started_at >= toDateTime(?, 'UTC') AND started_at < toDateTime(?, 'UTC')
GROUP BY 1, 2 SETTINGS do_not_merge_across_partitions_select_final = 1`

// BenchmarkPanels answers every query of the page over the last 30 days, with no
// filter, on the embedded engine, and then a sorted page of every table. Each
// answer includes its total. Each run follows one of the baseline, and the figures
// are medians. On a busy machine, only those of the engine's CPU time mean much.
func BenchmarkPanels(b *testing.B) {
	engine, db, direct := panelEngine(b)
	selection := catalog.Selection{From: panelDay(panelDays - 30), To: panelDay(panelDays)}
	axis := catalog.Axis{From: selection.From, To: selection.To, StepSeconds: 86400}
	baseline := func(ctx context.Context) error {
		rows, err := direct.QueryContext(ctx, panelBaseline, selection.From.Unix(), selection.To.Unix())
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() { // the rows only have to arrive
		}
		return rows.Err()
	}
	compare := func(name string, ours func(context.Context) error) {
		b.Run(name, func(b *testing.B) {
			var wall, cpu [2][]float64
			for range *panelRuns {
				for i, run := range []func(context.Context) error{baseline, ours} {
					began, spent := time.Now(), engineCPU(engine)
					if err := run(b.Context()); err != nil {
						b.Fatal(err)
					}
					wall[i] = append(wall[i], time.Since(began).Seconds()*1000)
					cpu[i] = append(cpu[i], engineCPU(engine)-spent)
				}
			}
			median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(wall[1]), "ms")
			b.ReportMetric(median(wall[0]), "baseline-ms")
			b.ReportMetric(median(wall[1])/median(wall[0]), "ratio")
			if base := median(cpu[0]); base > 0 {
				b.ReportMetric(median(cpu[1]), "cpu-ms")
				b.ReportMetric(base, "baseline-cpu-ms")
				b.ReportMetric(median(cpu[1])/base, "cpu-ratio")
			}
		})
	}
	compare("coverage", func(ctx context.Context) error {
		_, err := catalog.Run(ctx, db, selection)
		return err
	})
	queries := catalog.Queries(catalog.Dashboards()...)
	for _, variable := range catalog.Variables() {
		if variable.Options != nil {
			queries = append(queries, variable.Options)
		}
	}
	for _, query := range queries {
		compare(query.Name, func(ctx context.Context) error {
			_, err := query.Run(ctx, db, selection, axis)
			return err
		})
	}
	for _, query := range panelTableQueries() {
		columns := query.Columns
		if !*panelSorts {
			columns = columns[:1]
		}
		for _, column := range columns {
			sorted := selection
			sorted.Tables = map[string]catalog.TableView{query.Name: {Sort: "-" + column.Name}}
			compare("sorted-"+query.Name+"-by-"+column.Name, func(ctx context.Context) error {
				_, err := query.Run(ctx, db, sorted, axis)
				return err
			})
		}
	}
}

// panelTableQueries returns the queries that some dashboard shows as a table.
func panelTableQueries() []*catalog.Query {
	var all catalog.Dashboard
	for _, dashboard := range catalog.Dashboards() {
		all.Panels = append(all.Panels, dashboard.Panels...)
	}
	all.Panels = slices.DeleteFunc(all.Panels, func(p catalog.Panel) bool { return p.Kind != catalog.Table })
	return catalog.Queries(all)
}

// panelEngine starts an engine on the data set, which it loads if need be.
func panelEngine(tb testing.TB) (*embedded.Engine, *store.Store, *sql.DB) {
	engine, err := embedded.StartEngine(tb.Context(), embedded.EngineConfig{
		Dir: filepath.Join(*panelData, fmt.Sprint(*panelVerdicts)), Library: testenv.Library(tb), Logger: testenv.Logger(tb),
	})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(engine.Close)
	dsn := engine.DSN(store.DefaultDatabase)
	db := testenv.Migrated(tb, dsn)
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		tb.Fatal(err)
	}
	writer := clickhouse.OpenDB(options)
	tb.Cleanup(func() { _ = writer.Close() })
	loadPanelData(tb, writer, *panelVerdicts)
	return engine, db, writer
}

// engineCPU returns the milliseconds that the engine has used, or 0 where there
// is no /proc.
func engineCPU(engine *embedded.Engine) float64 {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", engine.Process().Pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 13 {
		return 0
	}
	user, _ := strconv.ParseFloat(fields[11], 64)
	system, _ := strconv.ParseFloat(fields[12], 64)
	return (user + system) * 10 // /proc counts in hundredths of a second
}
