package alert

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

// world gathers machines' sessions, and stores them in a real ClickHouse.
type world struct {
	t        *testing.T
	db       *store.Store
	pending  []store.Batch
	sessions int
	// prefix starts every collector's id.
	prefix string
}

func newWorld(t *testing.T) *world { return &world{t: t, db: testenv.ClickHouse(t)} }

// session adds an observed session in which the skills are silently shadowed.
// The caller may change it until the next flush. All machines share a name, so
// that only their collectors tell them apart.
func (w *world) session(machine int, repo string, at time.Time, shadowed ...string) *schema.Update {
	w.sessions++
	id := fmt.Sprint("s", w.sessions)
	update := schema.Update{
		Context:  schema.Context{Agent: "claude-code", Session: id, StartedAt: at, Evidence: schema.EvidenceObserved, Repo: repo, Machine: "laptop"},
		Revision: 1,
		Rows:     schema.Rows{Sessions: []schema.Session{{Row: schema.Row{ID: id}, EndedAt: at, Source: schema.SourceTranscript}}},
	}
	for _, skill := range shadowed {
		update.Shadows = append(update.Shadows, schema.Shadow{
			Row: schema.Row{ID: skill}, Skill: skill, Silent: true,
			Winner: "~/" + skill, WinnerScope: schema.ScopePersonal, WinnerVersion: "bb",
			Loser: "p/" + skill, LoserScope: schema.ScopeProject, LoserVersion: "aa",
		})
	}
	envelope := testenv.Envelope(update)
	w.pending = append(w.pending, store.Batch{Collector: fmt.Sprint(w.prefix, "c", machine), Envelope: envelope})
	return &envelope.Updates[0]
}

// rollout shadows a skill, in a repository of the same name, on machines that
// were seen without the shadow two days before.
func (w *world) rollout(skill string, machines int, at time.Time) (shadowed []*schema.Update) {
	for machine := range machines {
		w.session(machine, skill, at.Add(-2*day))
		shadowed = append(shadowed, w.session(machine, skill, at, skill))
	}
	return shadowed
}

func (w *world) flush() {
	w.t.Helper()
	if err := w.db.Insert(w.t.Context(), w.pending); err != nil {
		w.t.Fatal(err)
	}
	w.pending = nil
}

func (w *world) rows(name string, now time.Time) [][]any {
	w.t.Helper()
	w.flush()
	rule, _ := catalog.FindAlert(name)
	result, err := rule.Run(w.t.Context(), w.db, now)
	if err != nil {
		w.t.Fatal(err)
	}
	return result.Rows.Rows
}

func (w *world) want(name string, now time.Time, want string) {
	w.t.Helper()
	if got := fmt.Sprint(w.rows(name, now)); got != want {
		w.t.Errorf("%s at %s:\n got %s\nwant %s", name, now, got, want)
	}
}
