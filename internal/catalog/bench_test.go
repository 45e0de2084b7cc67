package catalog_test

import (
	"fmt"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/catalog"
	"github.com/skilltail/skilltail/internal/testenv"
)

// BenchmarkDashboards answers each dashboard over 30 days of 3,000 machines,
// with a million sessions, uses and verdicts, and a tenth as many shadows.
func BenchmarkDashboards(b *testing.B) {
	const sessions = 1_000_000
	dsn := testenv.ClickHouseDSN(b)
	db := testenv.Migrated(b, dsn)
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		b.Fatal(err)
	}
	writer := clickhouse.OpenDB(options)
	defer writer.Close()
	for _, table := range []struct {
		name, columns, values string
		every                 int
	}{
		{"sessions", "ended_at", "started", 1},
		{"uses", "at, skill, via", "started, name, 'tool'", 1},
		{"verdicts", "contest, asked, outcome", "name, true, ['intended', 'substituted', 'both', 'neither'][number % 4 + 1]", 1},
		{"shadows", "skill, silent", "name, true", 10},
	} {
		sql := fmt.Sprintf(`INSERT INTO raw_%s (collector, machine, repo, session, started_at, %s)
WITH toDateTime('2026-03-01', 'UTC') + intDiv(number * 30 * 86400, %d) AS started, toString(number %% 53) AS name
SELECT toString(number %% 3000), toString(number %% 3000), toString(number %% 100), hex(MD5(toString(number))), started, %s
FROM numbers(%[3]d) WHERE number %% %[5]d = 0`, table.name, table.columns, sessions, table.values, table.every)
		if _, err := writer.ExecContext(b.Context(), sql); err != nil {
			b.Fatal(err)
		}
	}
	for _, dashboard := range catalog.Dashboards() {
		b.Run(dashboard.Name, func(b *testing.B) {
			for b.Loop() {
				if _, err := catalog.Run(b.Context(), db, catalog.Selection{}, catalog.Queries(dashboard)...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
