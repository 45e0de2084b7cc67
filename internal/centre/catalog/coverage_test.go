package catalog_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// execute writes what no collector can, such as the time of arrival.
func execute(t *testing.T, dsn, statement string) {
	t.Helper()
	conn, err := sql.Open("clickhouse", dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
}

// insertFleet stores a machine for each gap, and some that have none or don't count.
func insertFleet(t *testing.T, dsn string, db *store.Store) {
	t.Helper()
	now := time.Now()
	beat := func(change func(*schema.Heartbeat)) schema.MachineRows {
		rows := heartbeat(now, 0, false)
		h := &rows.Heartbeats[0]
		h.Version, h.Guards = "v1.10.0", "claude-code=ready codex=ready"
		h.Policy, h.PolicyOffered, h.PolicyAnswered = "bb", "bb", true
		change(h)
		return rows
	}
	sendMachineRows(t, db, "web", map[string]schema.MachineRows{
		"fine":     beat(func(*schema.Heartbeat) {}),
		"preview":  beat(func(h *schema.Heartbeat) { h.Version, h.Guards = "v2.0.0-rc1", schema.NoAgents }),
		"bare":     beat(func(h *schema.Heartbeat) { h.Guards = "claude-code=ready codex=missing" }),
		"off":      beat(func(h *schema.Heartbeat) { h.Guards = "claude-code=disabled" }),
		"stuck":    beat(func(h *schema.Heartbeat) { h.Policy, h.PolicyUnreadable = "aa", true }),
		"released": heartbeat(now, 0, false),
		"retired":  beat(func(h *schema.Heartbeat) { h.Version = "v3.0.0" }),

		schema.EphemeralPrefix + "ci": beat(func(h *schema.Heartbeat) { h.Version = "v4.0.0" }),
	})
	sendMachineRows(t, db, "ops", map[string]schema.MachineRows{"old": beat(func(h *schema.Heartbeat) { h.Version = "1.9.0" })})
	execute(t, dsn, `INSERT INTO raw_heartbeats (collector, team, received_at, version, guards, policy_answered)
		SELECT 'asleep', 'web', now() - INTERVAL 40 DAY, 'v1.10.0', 'codex=ready', true`)
	err := db.InsertEnrolments(t.Context(), []store.Enrolment{
		{Collector: "fine", At: now, ChangedAt: now},
		{Collector: "boxed", Team: "ops", At: now, ChangedAt: now},
		{Collector: "retired", Revoked: true, ChangedAt: now.Add(time.Second)},
		{Collector: "retired", At: now, ChangedAt: now},
		{Collector: schema.EphemeralPrefix + "unused", At: now, ChangedAt: now},
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestMachinePageShowsEachLastHeartbeat(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	db := testenv.Migrated(t, dsn)
	insertFleet(t, dsn, db)
	execute(t, dsn, `INSERT INTO raw_heartbeats (collector, machine, team, received_at, os, version, guards, pending_files)
		VALUES ('first', 'desk', 'web', '2026-03-01 12:00:00', 'linux', 'v1.10.0', 'claude-code=ready codex=missing', 7),
		('second', 'desk', 'ops', '2026-03-02 12:00:00', 'darwin', 'v1.9.0', '', 0)`)
	for machine, want := range map[string]string{
		"desk":   "desk first web linux v1.10.0 claude-code ready, codex missing 7 Mar1; desk second ops darwin v1.9.0 unknown 0 Mar2",
		"absent": "",
	} {
		selection := catalog.Selection{From: time.Now().Add(-time.Hour), Values: values{"machine": {machine}}}
		if got := brief(run(t, db, selection, "machine-states").Results["machine-states"]); got != want {
			t.Errorf("%s:\n got %s\nwant %s", machine, got, want)
		}
	}
}

func TestCoverageNamesEachGap(t *testing.T) {
	dsn := testenv.ClickHouseDSN(t)
	db := testenv.Migrated(t, dsn)
	insertFleet(t, dsn, db)

	lastHour := catalog.Selection{From: time.Now().Add(-time.Hour)}
	results := run(t, db, lastHour, "coverage-totals", "uncovered-machines", "guards-by-agent", "policies-in-force", "collector-totals").Results
	for name, want := range map[string]string{
		"coverage-totals":   "9 2 2 1 1 1 1 1",
		"guards-by-agent":   "claude-code 5 4 0 0 1 0; codex 5 4 1 0 0 0",
		"policies-in-force": "bb 5 0; aa 1 1; none 1 0; unknown 1 0",
		"collector-totals":  "8 7 0 0 1",
	} {
		if got := brief(results[name]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	var gaps []string
	for _, row := range results["uncovered-machines"].Rows.Rows {
		gaps = append(gaps, fmt.Sprint(row[0], ": ", row[3]))
	}
	const want = "bare: unguarded; off: unguarded; stuck: policy unreadable; boxed: never heard; asleep: silent; " +
		"old: old release; released: guard unknown, policy unknown"
	if got := strings.Join(gaps, "; "); got != want {
		t.Errorf("the gaps are\n%s, want\n%s", got, want)
	}
	ops := catalog.Selection{Values: values{"team": {"ops"}}}
	if got := brief(run(t, db, ops, "coverage-totals").Results["coverage-totals"]); got != "2 0 0 0 1 0 1 0" {
		t.Errorf("one team's totals are %s", got)
	}
}
