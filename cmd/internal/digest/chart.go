package digest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/compare"
)

const (
	// mostBars is how many bars a period gets. A longer one has several days in each.
	mostBars = 16
	// thinBelow is the denominator that a bar needs to be drawn solid.
	thinBelow = 10
	// textWidth is the length of the longest text bar.
	textWidth = 24
)

// The plot's place in the SVG's box, which digest.html gives.
const plotLeft, plotWidth, plotBottom, plotHeight = 40.0, 320.0, 96.0, 84.0

// chart is a rate over both periods, on one scale that starts at zero.
type chart struct{ Before, Now []bar }

// bar is a rate over the UTC days from First to Last.
type bar struct {
	First, Last time.Time
	share
}

// newBars covers [from, to), with days that have no data too.
func newBars(from, to time.Time, sums []compare.Sum) []bar {
	const secondsPerDay = int64(day / time.Second)
	date := func(number int64) time.Time { return time.Unix(number*secondsPerDay, 0).UTC() }
	first := max(0, from.Unix()/secondsPerDay)
	last := max(first, to.Add(-time.Millisecond).Unix()/secondsPerDay)
	step := (last-first)/mostBars + 1
	var bars []bar
	for start := first; start <= last; start += step {
		b := bar{First: date(start), Last: date(min(last, start+step-1))}
		for _, sum := range sums {
			if sum.Day >= start && sum.Day < start+step {
				b.Part += sum.Count
				b.Whole += sum.Of
			}
		}
		bars = append(bars, b)
	}
	return bars
}

// Label names the bar's days.
func (b bar) Label() string {
	if b.First.Equal(b.Last) {
		return b.First.Format("Mon 02 Jan")
	}
	return b.First.Format("02 Jan") + " to " + b.Last.Format("02 Jan")
}

// Thin reports whether the bar rests on so little that its height may mislead.
func (b bar) Thin() bool { return b.Whole < thinBelow }

// Figure gives the bar's rate with its denominator.
func (b bar) Figure() string { return b.String() }

// Top is the percentage at which the scale ends: the least round one that holds every bar.
func (c chart) Top() float64 {
	var peak float64
	for _, b := range slices.Concat(c.Before, c.Now) {
		if b.Known() {
			peak = max(peak, 100*b.ratio())
		}
	}
	for _, top := range []float64{1, 2, 5, 10, 20, 30, 40, 50, 75} {
		if peak <= top {
			return top
		}
	}
	return 100
}

// shape is a bar's rectangle in the SVG.
type shape struct {
	Bar                         bar
	Earlier                     bool
	X, Y, Width, Height, Middle float64
}

// Shapes lays out both periods. A rate of zero keeps a sliver, which tells it from no data.
func (c chart) Shapes() (shapes []shape) {
	tenth := func(x float64) float64 { return math.Round(x*10) / 10 }
	for side, bars := range [][]bar{c.Before, c.Now} {
		slot := plotWidth / 2 / float64(len(bars))
		for i, b := range bars {
			left := plotLeft + float64(side)*plotWidth/2 + float64(i)*slot
			s := shape{Bar: b, Earlier: side == 0, X: tenth(left + slot*0.12), Width: tenth(slot * 0.76), Middle: tenth(left + slot/2)}
			if b.Known() {
				s.Height = tenth(max(1, plotHeight*100*b.ratio()/c.Top()))
			}
			s.Y = tenth(plotBottom - s.Height)
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// Text draws the later period, a bar on each line.
func (c chart) Text() string {
	width := 0
	for _, b := range c.Now {
		width = max(width, len(b.Label()))
	}
	var lines []string
	for _, b := range c.Now {
		drawn := strings.Repeat(" ", textWidth)
		if b.Known() {
			length := min(textWidth, int(math.Ceil(textWidth*100*b.ratio()/c.Top())))
			drawn = strings.Repeat("█", length) + strings.Repeat("·", textWidth-length)
		}
		lines = append(lines, fmt.Sprintf("%-*s  %s  %s", width, b.Label(), drawn, b.Figure()))
	}
	return strings.Join(lines, "\n")
}
