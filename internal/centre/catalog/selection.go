package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Selection is what a viewer chose. Its zero value selects everything.
type Selection struct {
	// From and To select the sessions that started in [From, To). A zero time
	// leaves that end open.
	From, To time.Time
	// Values holds the chosen values, by variable name.
	Values map[string][]string
	// Limit replaces the queries' own row limits. A negative one lifts them.
	Limit int
	// Tables holds the order, search and page of some queries, by their names.
	Tables map[string]TableView
}

// Validate reports the first fault, in words for the person who chose.
func (s Selection) Validate() error {
	for name, view := range s.Tables {
		query, ok := FindQuery(name)
		if !ok {
			return fmt.Errorf("there is no query named %q to sort or search", name)
		}
		if err := view.validate(query); err != nil {
			return err
		}
	}
	return s.validateFilters()
}

func (s Selection) validateFilters() error {
	if !s.From.IsZero() && !s.To.IsZero() && !s.From.Before(s.To) {
		return errors.New("the time range must start before it ends")
	}
	for name, values := range s.Values {
		variable, ok := FindVariable(name)
		if !ok {
			return fmt.Errorf("there is no filter named %q", name)
		}
		if !variable.Multi && len(values) > 1 {
			return fmt.Errorf("%s takes one value, and has %d", name, len(values))
		}
	}
	return nil
}

func (s Selection) limit(standard int) int { return cmp.Or(s.Limit, standard) }

// Axis is the buckets of a series: whole steps since 1970 in UTC, covering [From, To).
type Axis struct {
	From        time.Time `json:"from"`
	To          time.Time `json:"to"`
	StepSeconds int64     `json:"step_seconds"`
}

const maxBuckets = 100

// newAxis picks the finest round step that covers from and to, both included,
// in about maxBuckets.
func newAxis(from, to time.Time) Axis {
	const minute, hour, day = 60, 3600, 86400
	first := clamp(from).Unix()
	last := max(first, clamp(to).Unix())
	step := ((last-first)/(maxBuckets*30*day) + 1) * 30 * day
	for _, round := range []int64{minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, day, 7 * day} {
		if (last-first)/round < maxBuckets {
			step = round
			break
		}
	}
	return Axis{From: time.Unix(first/step*step, 0).UTC(), To: time.Unix((last/step+1)*step, 0).UTC(), StepSeconds: step}
}

// clamp keeps a time, and the end of its bucket, within ClickHouse's DateTime.
func clamp(t time.Time) time.Time {
	earliest, latest := time.Unix(0, 0), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	switch {
	case t.Before(earliest):
		return earliest
	case t.After(latest):
		return latest
	}
	return t
}
