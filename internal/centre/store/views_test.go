package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func requestOf(session string, daysAgo int) schema.Update {
	update := testenv.UseOf(session, "deploy")
	update.StartedAt = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -daysAgo)
	update.Requests = []schema.Request{{Row: schema.Row{ID: "deploy"}, At: update.StartedAt, Skill: "deploy"}}
	return update
}

func TestFirstRequestsFollowTheirTable(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	s := testenv.Migrated(t, dsn)
	sql := fmt.Sprintf("SELECT collector, dateDiff('day', first_started_at, toDateTime(%d, 'UTC')) FROM first_requests ORDER BY collector",
		requestOf("", 0).StartedAt.Unix())

	// These rows are from before the projection.
	execute(t, dsn, "ALTER TABLE raw_requests DROP PROJECTION first_by_collector SETTINGS mutations_sync = 2",
		"ALTER TABLE schema_versions DELETE WHERE version_id > 6 SETTINGS mutations_sync = 2")
	execute(t, dsn, "INSERT INTO raw_requests (collector, session, started_at) SELECT 'a', 'old', "+
		fmt.Sprintf("toDateTime(%d, 'UTC')", requestOf("", 20).StartedAt.Unix()))
	if err := s.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	expect(t, s, sql, "[[a 20]]")
	testenv.Eventually(t, "the old part's projection", func() bool {
		return testenv.Answer(t, s, "SELECT count() FROM system.projection_parts WHERE database = currentDatabase() AND active") == "[[1]]"
	})
	if plan := testenv.Answer(t, s, "EXPLAIN SELECT * FROM first_requests"); !strings.Contains(plan, "first_by_collector") {
		t.Errorf("the view does not use its projection: %s", plan)
	}

	// An earlier request arrives late, twice, and is retracted. It still shows that b matched prompts.
	insert(t, s, "a", requestOf("recent", 3))
	insert(t, s, "b", requestOf("recent", 2))
	expect(t, s, sql, "[[a 20] [b 2]]")
	late := requestOf("late", 5)
	insert(t, s, "b", late)
	insert(t, s, "b", late)
	late.Revision, late.Retracted = 2, true
	insert(t, s, "b", late)
	expect(t, s, sql, "[[a 20] [b 5]]")
	execute(t, dsn, "OPTIMIZE TABLE raw_requests FINAL")
	expect(t, s, sql, "[[a 20] [b 5]]")

	insert(t, s, "a", requestOf("beside b's", 5))
	execute(t, dsn, "OPTIMIZE TABLE raw_requests FINAL")
	if err := store.Erase(t.Context(), []*store.Store{s}, "b"); err != nil {
		t.Fatal(err)
	}
	expect(t, s, sql, "[[a 20]]")

	if err := s.SetRetention(t.Context(), 10); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the old day to expire", func() bool { return testenv.Answer(t, s, sql) == "[[a 5]]" })
}

// The view tests some conditions before it knows which revision is the last.
func TestNoConditionBringsBackAnOldVerdict(t *testing.T) {
	dsn := testenv.EmptyClickHouseDSN(t)
	s := testenv.Migrated(t, dsn)
	execute(t, dsn, "SYSTEM STOP MERGES raw_verdicts")
	verdict := func(session string, revision uint64, outcome schema.Outcome) schema.Update {
		update := testenv.UseOf(session, "deploy")
		update.Revision = revision
		update.Verdicts = []schema.Verdict{{Row: schema.Row{ID: "deploy"}, Contest: "deploy", Outcome: outcome}}
		return update
	}
	retraction := verdict("gone", 2, schema.OutcomeNeither)
	retraction.Retracted = true
	insert(t, s, "laptop", verdict("revised", 1, schema.OutcomeNeither), verdict("gone", 1, schema.OutcomeNeither))
	insert(t, s, "laptop", verdict("revised", 2, schema.OutcomeIntended), retraction)
	for condition, want := range map[string]string{
		"contest = 'deploy'":                              "[[revised intended]]",
		"started_at IN (SELECT started_at FROM uses)":     "[[revised intended]]",
		"outcome = 'neither'":                             "[]",
		"contest = 'deploy' AND outcome = 'neither'":      "[]",
		"(session = 'gone' OR outcome = 'neither')":       "[]",
		"concat(session, outcome) LIKE '%revisedneither'": "[]",
	} {
		expect(t, s, "SELECT session, outcome FROM verdicts WHERE "+condition, want)
	}
}
