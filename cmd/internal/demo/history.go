package demo

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// A sitting is a few sessions that start close enough together for one look by
// the collector to observe them all. Looks are what a simulation's time goes on.
const (
	sittingSessions = 4
	sessionGap      = 90 * time.Second
	sittingLength   = sittingSessions * sessionGap
)

// change is something that happens to a machine's skills.
type change struct {
	at    time.Time
	apply func()
}

// History plays the past, and returns once all of it is published. It calls
// progress, from any goroutine, with the number of machines that are done.
func (f *Fleet) History(ctx context.Context, progress func(machines int)) error {
	var done atomic.Int64
	err := f.each(ctx, func(ctx context.Context, m *machine) error {
		if err := f.playHistory(ctx, m); err != nil {
			return err
		}
		progress(int(done.Add(1)))
		return m.beat(ctx, time.Now())
	})
	if err != nil {
		return err
	}
	return f.recordPast(ctx)
}

func (f *Fleet) playHistory(ctx context.Context, m *machine) error {
	m.now = f.partWay(0).Add(-30 * day)
	m.furnish()
	if m.condition == neverHeard {
		return m.connect(f.config)
	}
	changes := f.changes(m)
	unread := false
	for _, start := range f.sittings(m) {
		observed := start.After(m.enrolled)
		if observed && unread {
			m.now = m.enrolled
			if err := m.collect(ctx, f.config); err != nil {
				return err
			}
		}
		for ; len(changes) > 0 && changes[0].at.Before(start); changes = changes[1:] {
			m.now = changes[0].at
			changes[0].apply()
		}
		m.now = start
		for range 1 + m.random.IntN(sittingSessions) {
			m.anySession()
			m.now = m.now.Add(sessionGap)
		}
		if unread = !observed; observed {
			m.now = m.now.Add(-sessionGap + longestSession)
			if err := m.collect(ctx, f.config); err != nil {
				return err
			}
		}
	}
	m.now = f.lastMoment(m)
	if unread || m.collector == nil {
		return m.collect(ctx, f.config)
	}
	return m.err
}

// lastMoment is where the history that the centre has of a machine ends.
func (f *Fleet) lastMoment(m *machine) time.Time { return cmp.Or(m.quietSince, f.config.End) }

// sittings returns when a machine is worked at: in office hours, and seldom at weekends.
func (f *Fleet) sittings(m *machine) (starts []time.Time) {
	first, diligence := f.partWay(0).In(m.office), 0.4+0.4*m.random.Float64()
	for i := range f.config.Days + 1 {
		morning := time.Date(first.Year(), first.Month(), first.Day()+i, 8, 30, 0, 0, m.office)
		share := diligence
		if weekday := morning.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			share /= 8
		}
		start := morning.Add(time.Duration(m.random.Int64N(int64(9 * time.Hour))))
		if m.chance(share) && start.After(first) && start.Add(sittingLength).Before(f.lastMoment(m)) {
			starts = append(starts, start)
		}
	}
	return starts
}

// changes returns what happens to a machine's skills, in order. All of it comes
// after the last collector is installed, since inferred sessions would miss it.
func (f *Fleet) changes(m *machine) (changes []change) {
	between := func(from, to float64, apply func()) {
		changes = append(changes, change{f.partWay(from + (to-from)*m.random.Float64()), apply})
	}
	// The team revises a skill, and each machine pulls that in its own time, or never.
	if m.chance(0.85) {
		between(0.6, 0.7, m.pullRevision)
	}
	// A collection spreads through one team and hides a skill. Most then remove it.
	if m.repo == &repositories[1] && m.chance(0.4) {
		between(0.62, 0.68, func() { m.install(deploy.skill, "a starter kit's edition") })
		if m.chance(0.85) {
			between(0.8, 0.86, func() { m.uninstall(deploy.skill) })
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	return changes
}
