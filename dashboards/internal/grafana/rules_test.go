package grafana

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// rollOut stores 12 machines that run the intended copy of a skill on days 10
// to 12, and on day 14 a personal copy that hides it.
func rollOut(t *testing.T, db *store.Store) {
	var batches []store.Batch
	for machine := range 12 {
		var updates []schema.Update
		for _, day := range []int{10, 11, 12, 14} {
			update := catalogtest.History()[0]
			update.Session = fmt.Sprint("s", machine, "-", day)
			update.Sessions[0].ID, update.StartedAt, update.Evidence = update.Session, catalogtest.Day(day), schema.EvidenceObserved
			update.Shadows = update.Shadows[:1]
			update.Shadows[0].Skill, update.Verdicts[0].Contest = catalogtest.Hostile, catalogtest.Hostile
			if day < 14 {
				update.Shadows, update.Verdicts[0].Outcome = nil, schema.OutcomeIntended
			}
			updates = append(updates, update)
		}
		batches = append(batches, store.Batch{Collector: fmt.Sprint("laptop", machine), Envelope: testenv.Envelope(updates...)})
	}
	if err := db.Insert(t.Context(), batches); err != nil {
		t.Fatal(err)
	}
}

func TestOfficialRulesEqualTheCatalogue(t *testing.T) {
	db := testenv.ClickHouse(t)
	evaluate := func(now time.Time) map[string]int {
		firing := map[string]int{}
		for i, rule := range readRules(t, flavours()[0]) {
			alert := catalog.Alerts()[i]
			v := viewer{db: db, from: now.Add(-time.Duration(rule.Data[0].Range.From) * time.Second), to: now}
			got, want := v.run(t, rule.Data[0].Model["rawSql"].(string)), must(alert.Run(t.Context(), db, now)).Rows
			sameRows(t, rule.UID, got, want)
			if len(got.Columns) != len(want.Columns) {
				t.Errorf("%s: %q would be the labels and value", rule.UID, got.Columns)
			}
			for _, row := range want.Rows {
				firing[alert.Name]++
				for _, f := range flavours() {
					checkAnnotations(t, f, readRules(t, f)[i], alert, row)
				}
			}
		}
		return firing
	}
	during := catalogtest.Day(14).Add(time.Hour)
	if firing := evaluate(during); len(firing) != 0 {
		t.Errorf("an empty database fires %v", firing)
	}
	rollOut(t, db)
	if firing := evaluate(catalogtest.Day(13)); len(firing) != 0 {
		t.Errorf("a quiet day fires %v", firing)
	}
	firing := evaluate(during)
	for _, name := range []string{"shadowing-spike", "new-silent-shadow", "substitution-spike"} {
		if firing[name] != 1 {
			t.Errorf("the rollout fires %v, want %s once", firing, name)
		}
	}
}

// checkAnnotations fills in a rule's templates as Grafana would for one row.
func checkAnnotations(t *testing.T, f flavour, rule shippedRule, alert catalog.Alert, row []any) {
	t.Helper()
	last := len(row) - 1
	labels := map[string]string{}
	for i, cell := range row[:last] {
		labels[alert.Query.Columns[i].Name] = cell.(string)
	}
	fill := func(name string) string {
		parsed := must(template.New(name).Funcs(template.FuncMap{"externalURL": func() string { return "https://grafana.example/" }}).
			Parse("{{ $labels := .Labels }}{{ $values := .Values }}" + rule.Annotations[name]))
		var text strings.Builder
		if err := parsed.Execute(&text, object{"Labels": labels, "Values": object{"A": object{"Value": row[last]}}}); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	for name, source := range map[string]string{"summary": alert.Summary, "description": alert.Remedy} {
		if got, want := fill(name), alert.Text(source, row); got != want {
			t.Errorf("%s: %s is %q, want %q", rule.UID, name, got, want)
		}
	}
	query := must(url.Parse(fill("link"))).Query()
	for variable, label := range alert.Link.Set {
		want := labels[label]
		if f.source == (official{}) && keyed(variable) {
			want = key(want)
		}
		if got := query["var-"+variable]; !slices.Equal(got, []string{want}) {
			t.Errorf("%s: the link sets %s to %q, want %q", rule.UID, variable, got, want)
		}
	}
}
