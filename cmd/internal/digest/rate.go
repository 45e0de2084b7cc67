package digest

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skilltail/skilltail/cmd/internal/compare"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const noData = "no data"

// rate is one figure in both periods. The lower it is, the better.
type rate struct {
	Title, Description string
	// Noun names the denominator, and Empty says why there may be none.
	Noun, Empty string
	Now, Before share
	Chart       chart
	measure     compare.Measure
}

// share is Part out of Whole. With no Whole it is unknown, and not zero.
type share struct{ Part, Whole int64 }

func readRate(ctx context.Context, db catalog.Database, tracked catalog.TrackedRate, before, now catalog.Selection) (rate, error) {
	var (
		sums [2][]compare.Sum
		bars [2][]bar
	)
	for side, selection := range []catalog.Selection{before, now} {
		result, err := tracked.Sums.Run(ctx, db, selection, catalog.Axis{})
		if err != nil {
			return rate{}, err
		}
		for _, row := range result.Rows.Rows {
			sums[side] = append(sums[side], compare.Sum{
				Machine: row[0].(string), Day: row[1].(int64), Sessions: row[2].(int64), Count: row[3].(int64), Of: row[4].(int64),
			})
		}
		bars[side] = newBars(selection.From, selection.To, sums[side])
	}
	panel := tracked.Panel
	measure := compare.Between(sums[0], sums[1])
	return rate{
		Title: panel.Title, Description: panel.Description, Noun: panel.Of.Noun, Empty: panel.Empty,
		Before: share{Part: measure.A.Count, Whole: measure.A.Of},
		Now:    share{Part: measure.B.Count, Whole: measure.B.Of},
		Chart:  chart{Before: bars[0], Now: bars[1]}, measure: measure,
	}, nil
}

// Finding is "higher" or "lower" where the interval shows that, and else empty.
func (r rate) Finding() string {
	if finding := r.measure.Finding; finding == "higher" || finding == "lower" {
		return finding
	}
	return ""
}

// Change gives the change with its interval, or the reason that there is none.
func (r rate) Change() string {
	m := r.measure
	if m.Change == nil {
		return "Nothing to compare with."
	}
	finding := strings.ToUpper(m.Finding[:1]) + m.Finding[1:]
	if m.Low == nil {
		return finding + " to tell a change."
	}
	return fmt.Sprintf("%s: %+.1f points (95%% interval %+.1f to %+.1f).", finding, *m.Change, *m.Low, *m.High)
}

// Known reports whether there is a rate.
func (s share) Known() bool { return s.Whole > 0 }

func (s share) ratio() float64 { return float64(s.Part) / float64(s.Whole) }

// Percent never rounds something to nothing, or most to all.
func (s share) Percent() string {
	switch {
	case !s.Known():
		return noData
	case s.Part > 0 && s.ratio() < 0.0005:
		return "under 0.1%"
	case s.Part < s.Whole && s.ratio() >= 0.9995:
		return "over 99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*s.ratio())
}

// Counts gives the part and the denominator.
func (s share) Counts() string { return humanize.Comma(s.Part) + " of " + humanize.Comma(s.Whole) }

func (s share) String() string {
	if !s.Known() {
		return noData
	}
	return s.Percent() + " (" + s.Counts() + ")"
}

func counted(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
}
