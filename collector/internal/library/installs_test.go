package library

import (
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/judge/privacy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

func TestAVersionThatCoveredToolOutputIsCorrectedInPlace(t *testing.T) {
	since := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	revise := func(modified time.Time) []schema.Install {
		old := schema.Install{Row: schema.Row{ID: "first"}, Version: "old", Since: since, Current: true}
		sent := sentInstalls{Rows: map[string]schema.Install{"slot": old}}
		found := map[string]installed{
			"slot": {schema.Install{Version: "new", ModifiedAt: modified}, &skills.Copy{HasToolOutput: true}},
		}
		rows := sent.revise(found, since.AddDate(0, 1, 0), new(privacy.Reducer))
		if again := sent.revise(found, since.AddDate(0, 2, 0), new(privacy.Reducer)); len(again) > 0 {
			t.Errorf("sent again: %+v", again)
		}
		return rows
	}
	rows := revise(since.AddDate(0, 0, -1))
	if len(rows) != 1 || rows[0].ID != "first" || rows[0].Version != "new" || !rows[0].Current || !rows[0].Since.Equal(since) {
		t.Errorf("an untouched skill gave %+v", rows)
	}
	if rows := revise(since.AddDate(0, 0, 1)); len(rows) != 2 || rows[0].Current || rows[0].Version != "old" {
		t.Errorf("an edited skill gave %+v", rows)
	}
}
