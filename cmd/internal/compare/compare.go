// Package compare measures how rates differ between two groups of sessions,
// with intervals that allow for one machine's sessions being alike.
package compare

import (
	"context"
	"math"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// What each side needs for an interval.
const (
	minSessions = 30
	minClusters = 5
)

const (
	byMachine = "machine"
	byDay     = "machine-day"

	tooFewSessions = "too few sessions"
	tooFewDays     = "too few days"

	caution = "An observed difference is not proof of cause: the sides may differ in people, tasks and time too."
)

// Comparison is the answer to a Request.
type Comparison struct {
	By       string    `json:"by"`
	A        string    `json:"a"`
	B        string    `json:"b"`
	Measures []Measure `json:"measures"`
	Notes    []string  `json:"notes"`
}

// Measure is one rate on both sides.
type Measure struct {
	Name string `json:"measure"`
	A    Rate   `json:"a"`
	B    Rate   `json:"b"`
	// Change is B less A in percentage points, and nil where a side is empty.
	Change *float64 `json:"change_points"`
	// Low and High bound the change's 95% interval, and are nil with too little data.
	Low  *float64 `json:"low_points"`
	High *float64 `json:"high_points"`
	// ClusteredBy is "machine" or "machine-day", and empty without an interval.
	ClusteredBy string `json:"clustered_by"`
	// Finding is "higher", "lower", "no clear change", "too few sessions" or "too few days".
	Finding string `json:"finding"`
}

// Rate is Count out of Of, with the size of the sample behind it.
type Rate struct {
	// Rate lies between 0 and 1, and is nil where Of is 0.
	Rate     *float64 `json:"rate"`
	Count    int64    `json:"count"`
	Of       int64    `json:"of"`
	Sessions int64    `json:"sessions"`
	Machines int      `json:"machines"`
}

// parts picks a measure's numerator, denominator and sessions from a row.
type parts func(machineDay) (count, of, sessions int64)

// Run answers a request.
func Run(ctx context.Context, db catalog.Database, request Request) (*Comparison, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	names, rows, err := request.split(ctx, db)
	if err != nil {
		return nil, err
	}
	c := &Comparison{By: request.By, A: names[0], B: names[1], Measures: []Measure{
		measure("intended", rows, intendedUse),
		measure("substitution", rows, func(d machineDay) (int64, int64, int64) { return d.substituted, d.eligible, d.sessions }),
		measure("neither", rows, func(d machineDay) (int64, int64, int64) { return d.neither, d.eligible, d.sessions }),
		measure("fidelity", rows, func(d machineDay) (int64, int64, int64) { return d.met, d.decided, d.checkedSessions }),
	}}
	c.Notes = c.notes()
	return c, nil
}

func intendedUse(d machineDay) (count, of, sessions int64) { return d.intended, d.eligible, d.sessions }

func measure(name string, rows [2][]machineDay, pick parts) Measure {
	m := Measure{Name: name, A: total(rows[0], pick), B: total(rows[1], pick), Finding: tooFewSessions}
	if m.A.Rate != nil && m.B.Rate != nil {
		m.Change = points(*m.B.Rate - *m.A.Rate)
	}
	if min(m.A.Sessions, m.B.Sessions) < minSessions {
		return m
	}
	unit := byMachine
	if min(m.A.Machines, m.B.Machines) < minClusters {
		unit = byDay
	}
	clusters, sizes := group(rows, pick, unit)
	if min(sizes[0], sizes[1]) < minClusters {
		m.Finding = tooFewDays
		return m
	}
	low, high := interval(clusters)
	m.Low, m.High, m.ClusteredBy = points(low), points(high), unit
	switch {
	case low > 0:
		m.Finding = "higher"
	case high < 0:
		m.Finding = "lower"
	default:
		m.Finding = "no clear change"
	}
	return m
}

// points turns a difference of rates into percentage points, without the noise
// of floating point in its last digits.
func points(difference float64) *float64 {
	rounded := math.Round(difference*1e6) / 1e4
	return &rounded
}

func total(rows []machineDay, pick parts) (r Rate) {
	machines := map[string]bool{}
	for _, row := range rows {
		if count, of, sessions := pick(row); of > 0 {
			r.Count, r.Of, r.Sessions = r.Count+count, r.Of+of, r.Sessions+sessions
			machines[row.machine] = true
		}
	}
	if r.Machines = len(machines); r.Of > 0 {
		rate := float64(r.Count) / float64(r.Of)
		r.Rate = &rate
	}
	return r
}

// group sums rows into clusters, and counts the clusters on each side.
func group(rows [2][]machineDay, pick parts, unit string) (clusters []cluster, sizes [2]int) {
	type key struct {
		machine string
		day     int64
	}
	position := map[key]int{}
	for side := range rows {
		for _, row := range rows[side] {
			count, of, _ := pick(row)
			if of == 0 {
				continue
			}
			k := key{machine: row.machine}
			if unit == byDay {
				k.day = row.day
			}
			if _, seen := position[k]; !seen {
				position[k], clusters = len(clusters), append(clusters, cluster{})
			}
			t := &clusters[position[k]][side]
			if t.trials == 0 {
				sizes[side]++
			}
			t.hits += float64(count)
			t.trials += float64(of)
		}
	}
	return clusters, sizes
}
