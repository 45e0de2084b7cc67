package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// revisedSessions holds sessions of which a few share each start. Some were
// delivered twice, and some revised or retracted afterwards.
func revisedSessions(t *testing.T, random *rand.Rand) *store.Store {
	t.Helper()
	sessions := randomSessions(random)
	var late []schema.Update
	for i := range sessions {
		update := &sessions[i]
		update.StartedAt = update.StartedAt.Add(time.Duration(random.IntN(20)) * time.Second)
		update.Decisions = []schema.Decision{{
			Row: schema.Row{ID: "call-1"}, At: update.StartedAt, Action: schema.GuardDeny, Contest: oneOf(random, "deploy", "Notes"),
		}}
		for j := range update.Requests {
			update.Requests[j].AlsoFit = []string{oneOf(random, "build", "ship")}
		}
		if random.IntN(4) == 0 {
			again := *update
			if random.IntN(3) > 0 {
				again.Revision++
				again.Repo, again.Retracted = "moved", random.IntN(2) == 0
			}
			late = append(late, again)
		}
	}
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, sessions...)
	catalogtest.Insert(t, db, late...)
	return db
}

func TestLongListsAgreeWithTheirPlainForms(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	db := revisedSessions(t, random)
	for _, query := range tables() {
		if !strings.Contains(query.SQL, "$page") {
			continue
		}
		whole := catalog.TableView{Sort: oneOf(random, "", "-") + oneOf(random, query.Columns...).Name}
		paged := catalog.TableView{Sort: whole.Sort, Offset: random.IntN(10), Limit: 1 + random.IntN(10)}
		t.Run(query.Name, func(t *testing.T) {
			t.Parallel()
			all, page := viewOf(t, db, query, whole).Rows.Rows, viewOf(t, db, query, paged)
			if len(all) <= paged.Offset+paged.Limit {
				t.Fatalf("its %d rows prove nothing", len(all))
			}
			want := all[paged.Offset:][:paged.Limit]
			if fmt.Sprint(page.Rows.Rows) != fmt.Sprint(want) || page.Total != int64(len(all)) || !page.Truncated {
				t.Errorf("%+v gave %v of %d, want %v of %d", paged, page.Rows.Rows, page.Total, want, len(all))
			}
		})
	}

	// No compared verdict is on purpose, so this filter only makes checks look their verdicts up.
	t.Run("checks without their verdicts", func(t *testing.T) {
		const name = "side-list-checks"
		got := run(t, db, catalog.Selection{Limit: -1, Values: values{"skill": {"deploy"}}}, name).Results[name]
		want := run(t, db, catalog.Selection{Limit: -1, Values: values{"skill": {"deploy"}, "on_purpose": {"no"}}}, name).Results[name]
		if got.Total == 0 || fmt.Sprint(got.Rows.Rows) != fmt.Sprint(want.Rows.Rows) {
			t.Errorf("got %s\nwant %s", brief(got), brief(want))
		}
	})
}
