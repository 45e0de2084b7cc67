// Package digest sums up a period for someone who will not open the page: the
// main rates, their change from the period before, and what is most worth doing.
package digest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/compare"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// Digest is a period's figures, ready to be written in any format.
type Digest struct {
	view view
}

// view is what the templates see. Only Filters, Notice and Actions hold other people's text.
type view struct {
	Period, Before period
	Filters        []fact
	// Notice names the filters' values that don't exist.
	Notice  string
	Rates   []rate
	Actions actions
	Notes   []string
}

// period is the sessions that started in [From, To).
type period struct {
	From, To time.Time
	catalog.Coverage
}

// fact is a label of ours, and a value that may be anyone's.
type fact struct{ Label, Value string }

// Build reads a digest. The selection's range ends now unless it says
// otherwise, and is then a week long unless it says otherwise.
func Build(ctx context.Context, db catalog.Database, selection catalog.Selection, now time.Time) (*Digest, error) {
	if selection.To.IsZero() {
		selection.To = now
	}
	if selection.From.IsZero() {
		selection.From = selection.To.Add(-week)
	}
	if err := selection.Validate(); err != nil {
		return nil, err
	}
	for _, variable := range catalog.Variables() {
		if variable.ByLink && len(selection.Values[variable.Name]) > 0 {
			return nil, fmt.Errorf("a digest can't be narrowed by %s, which only some lists have", variable.Name)
		}
	}
	before := selection
	before.From = selection.From.Add(-selection.To.Sub(selection.From))
	before.To = selection.From

	panel, err := actionsPanel()
	if err != nil {
		return nil, err
	}
	answer, err := catalog.Run(ctx, db, selection, panel.Query)
	if err != nil {
		return nil, err
	}
	earlier, err := catalog.Run(ctx, db, before)
	if err != nil {
		return nil, err
	}
	v := view{
		Period: newPeriod(selection, answer), Before: newPeriod(before, earlier),
		Filters: filters(selection), Notice: answer.Notice,
		Actions: newActions(panel, answer.Results[panel.Query.Name]),
	}
	for _, tracked := range catalog.TrackedRates() {
		r, err := readRate(ctx, db, tracked, before, selection)
		if err != nil {
			return nil, err
		}
		v.Rates = append(v.Rates, r)
	}
	v.Notes = v.notes(now)
	return &Digest{view: v}, nil
}

func newPeriod(selection catalog.Selection, answer *catalog.Answer) period {
	return period{From: selection.From.UTC(), To: selection.To.UTC(), Coverage: answer.Coverage}
}

func filters(selection catalog.Selection) (facts []fact) {
	for _, name := range slices.Sorted(maps.Keys(selection.Values)) {
		variable, _ := catalog.FindVariable(name)
		for _, value := range selection.Values[name] {
			facts = append(facts, fact{Label: variable.Title, Value: value})
		}
	}
	return facts
}

// notes returns what a reader must know to judge the figures.
func (v *view) notes(now time.Time) (notes []string) {
	if v.Period.To.After(now) {
		notes = append(notes, "This period has not ended, so its figures are partial.")
	}
	var narrow []string
	for _, r := range v.Rates {
		if r.measure.SpeaksForFewMachines() {
			narrow = append(narrow, strings.ToLower(r.Title))
		}
	}
	if narrow != nil {
		notes = append(notes, "Few machines were seen, so these intervals speak only for them: "+strings.Join(narrow, ", ")+".")
	}
	return append(notes, "Sessions count by their start, and days are in UTC. "+compare.Method)
}

// Range names the period's ends and their zone.
func (p period) Range() string {
	const layout = "2006-01-02 15:04"
	return p.From.Format(layout) + " to " + p.To.Format(layout) + " UTC"
}

// Size says how much was looked at.
func (p period) Size() string {
	if p.Sessions == 0 {
		return "no session was reported"
	}
	return fmt.Sprintf("%s on %s", counted(p.Sessions, "session"), counted(p.Machines, "machine"))
}
