package demo_test

import (
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
)

func hasEveryCondition(t *testing.T, p *pipetest.Pipeline) {
	for sql, want := range map[string]string{
		"SELECT count(), countIf(NOT heard), countIf(enrolled_at > 0) FROM machines":                             "[[40 1 40]]",
		"SELECT countIf(received_at > now() - INTERVAL 10 MINUTE), uniqExact(version, policy) FROM heartbeats":   "[[36 3]]",
		"SELECT count() FROM heartbeats WHERE abs(dateDiff('minute', at, received_at)) > 5":                      "[[0]]",
		"SELECT count() FROM sessions JOIN machines USING (collector) WHERE NOT heard OR ended_at > received_at": "[[0]]",
	} {
		if got := p.Answer(sql); got != want {
			t.Errorf("%s\ngot %s, want %s", sql, got, want)
		}
	}
}

// mayBeEmpty gives the reason for each panel that the demo leaves empty or at zero.
var mayBeEmpty = map[string]string{
	"pipeline-health: Paused":            "a paused collector fires a critical alert, and the demo's alerts are the rollout's",
	"skill: Contested pairs (estimated)": "the skill that is opened has a declared contest, and only the twins are a pair",
	"coverage: Unknown":                  "every simulated collector is new enough to report its guard and its policy",
}

// subjects gives, for each subject of a detail page, the SQL of a value that has much to show.
var subjects = map[string]string{
	"repo":  "SELECT repo FROM sessions WHERE endsWith(repo, 'checkout') LIMIT 1",
	"skill": "SELECT 'deploy'",
	"machine": `SELECT machine FROM verdicts WHERE machine IN (SELECT machine FROM shadows WHERE silent)
		GROUP BY machine ORDER BY countIf(outcome = 'substituted') DESC, machine LIMIT 1`,
	"session": `SELECT session FROM verdicts WHERE session IN (SELECT session FROM shadows) AND session IN (SELECT session FROM uses)
		AND session IN (SELECT session FROM decisions) AND session IN (SELECT session FROM checks) ORDER BY session LIMIT 1`,
}

func fillsEveryPanel(t *testing.T, p *pipetest.Pipeline) {
	p.Drain()
	for _, board := range catalog.Dashboards() {
		selection := catalog.Selection{From: time.Now().AddDate(0, 0, -30), Values: map[string][]string{}}
		if sql, ok := subjects[board.Subject]; ok {
			subject, err := p.Store.Query(t.Context(), sql, nil)
			if err != nil || len(subject.Rows) == 0 {
				t.Fatalf("nothing to open %s on: %v", board.Name, err)
			}
			selection.Values[board.Subject] = []string{subject.Rows[0][0].(string)}
		}
		answer, err := catalog.Run(t.Context(), p.Store, selection, catalog.Queries(board)...)
		must(t, err)
		for _, panel := range board.Panels {
			name := board.Name + ": " + panel.Title
			if _, excused := mayBeEmpty[name]; !excused && isEmpty(panel, answer.Results[panel.Query.Name].Rows) {
				t.Errorf("%s is empty: simulate what it shows, or give the reason in mayBeEmpty", name)
			}
		}
	}
}

// isEmpty reports whether a table has no row, or another panel no figure but zero.
func isEmpty(panel catalog.Panel, grid *output.Grid) bool {
	for _, row := range grid.Rows {
		for _, value := range panel.Values {
			if cell := row[slices.Index(grid.Columns, value)]; cell != nil && cell != int64(0) && cell != 0.0 {
				return false
			}
		}
	}
	return len(panel.Values) > 0 || len(grid.Rows) == 0
}
