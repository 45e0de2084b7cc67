package deploy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// logTables starts ClickHouse with these files merged in order, and returns the
// log tables that it then keeps.
func logTables(t *testing.T, configs ...string) (names []string) {
	t.Helper()
	library, dir := testenv.Library(t), t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "server.d"), 0o700))
	for i, config := range configs {
		must(t, os.WriteFile(filepath.Join(dir, "server.d", fmt.Sprint(i, ".xml")), []byte(config), 0o600))
	}
	engine, err := embedded.StartEngine(t.Context(), embedded.EngineConfig{Dir: dir, Library: library, Logger: testenv.Logger(t)})
	must(t, err)
	defer engine.Close()
	options, err := clickhouse.ParseDSN(engine.DSN("system"))
	must(t, err)
	conn, err := clickhouse.Open(options)
	must(t, err)
	defer conn.Close()
	must(t, conn.Exec(t.Context(), "SYSTEM FLUSH LOGS"))
	const query = "SELECT arraySort(groupArray(name)) FROM system.tables WHERE database = 'system' AND engine = 'MergeTree'"
	must(t, conn.QueryRow(t.Context(), query).Scan(&names))
	return names
}

func TestShippedSettingsTurnOffClickHousesLogTables(t *testing.T) {
	// The embedded engine has none by default, so the largest are turned on as a server's own file does.
	defaults := "<clickhouse>"
	for _, table := range []string{"query_log", "text_log", "trace_log", "part_log"} {
		defaults += fmt.Sprintf("<%s><database>system</database><table>%[1]s</table></%[1]s>", table)
	}
	defaults += "</clickhouse>"
	if got := fmt.Sprint(logTables(t, defaults)); got != "[part_log query_log text_log trace_log]" {
		t.Fatalf("without the settings the server keeps %s", got)
	}
	if got := logTables(t, defaults, read(t, "clickhouse/config.d/skilltail.xml")); len(got) > 0 {
		t.Errorf("with them it keeps %s", got)
	}
}
