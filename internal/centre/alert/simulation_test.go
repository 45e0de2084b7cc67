package alert

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var seeds = flag.Int("seeds", 2, "how many fleets to simulate")

const (
	fleetSize = 300
	quietDays = 30
)

// fleet is a seeded month of quiet work, and then a day with a rollout.
type fleet struct {
	*world
	random *rand.Rand
	start  time.Time
	repos  []string
	// zones shifts each machine's working hours.
	zones []time.Duration
	// installed holds when each machine got a rival of each skill, and seen its
	// first session after that.
	installed, seen map[string]map[int]time.Time
}

var fleetSkills = []string{"deploy", "review", "notes"}

func newFleet(t *testing.T, seed uint64) *fleet {
	f := &fleet{
		world: newWorld(t), random: rand.New(rand.NewPCG(seed, 0)),
		start:     time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), // a Monday
		installed: map[string]map[int]time.Time{}, seen: map[string]map[int]time.Time{},
	}
	for _, skill := range fleetSkills {
		f.installed[skill], f.seen[skill] = map[int]time.Time{}, map[int]time.Time{}
	}
	for len(f.repos) < fleetSize {
		first, left := len(f.repos), fleetSize-len(f.repos)
		size := left
		if left > 100 {
			size = 20 + f.random.IntN(min(100, left-20)-19)
		}
		for range size {
			f.repos = append(f.repos, fmt.Sprint("repo", first))
			f.zones = append(f.zones, f.within(6*time.Hour))
		}
		for _, skill := range fleetSkills {
			for _, i := range f.random.Perm(size)[:f.random.IntN(size/5+1)] {
				f.installed[skill][first+i] = f.start
			}
		}
	}
	// Every skill gets a lone new shadow every three days, on average.
	for _, skill := range fleetSkills {
		for range quietDays / 3 {
			f.install(skill, 0, fleetSize, f.start.Add(f.within(quietDays*day)))
		}
	}
	return f
}

func (f *fleet) within(span time.Duration) time.Duration {
	return time.Duration(f.random.Int64N(int64(span))).Truncate(time.Second)
}

// install gives a rival to a machine in a range that has none, and returns it.
func (f *fleet) install(skill string, first, count int, at time.Time) int {
	for {
		if machine := first + f.random.IntN(count); f.installed[skill][machine].IsZero() {
			f.installed[skill][machine] = at
			return machine
		}
	}
}

func (f *fleet) work(days int) {
	for n := range days {
		date := f.start.Add(time.Duration(n) * day)
		attendance := 0.9
		if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
			attendance = 0.05
		}
		for machine := range fleetSize {
			if f.random.Float64() < attendance {
				for range 1 + f.random.IntN(5) {
					f.startSession(machine, date.Add(6*time.Hour+f.zones[machine]+f.within(9*time.Hour)))
				}
			}
		}
	}
}

func (f *fleet) startSession(machine int, at time.Time) {
	var shadowed []string
	for _, skill := range fleetSkills {
		if since, ok := f.installed[skill][machine]; ok && !at.Before(since) {
			shadowed = append(shadowed, skill)
			if first, ok := f.seen[skill][machine]; !ok || at.Before(first) {
				f.seen[skill][machine] = at
			}
		}
	}
	f.session(machine, f.repos[machine], at, shadowed...)
}

// suspectTimes returns the hours at which five machines had first shown one
// skill's shadow within 25 hours. No spike can fire at other times.
func (f *fleet) suspectTimes(end time.Time) (times []time.Time) {
	for at := f.start; at.Before(end); at = at.Add(time.Hour) {
		if slices.ContainsFunc(fleetSkills, func(skill string) bool { return len(f.onsets(skill, at.Add(-25*time.Hour), at)) >= 5 }) {
			times = append(times, at)
			// The count peaks as a machine joins, which may be between two hours.
			for _, skill := range fleetSkills {
				if joined := f.onsets(skill, at.Add(-time.Hour), at); len(joined) > 0 && at.Sub(f.start) > day {
					times = append(times, joined...)
				}
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func (f *fleet) onsets(skill string, from, to time.Time) []time.Time {
	return slices.DeleteFunc(slices.Collect(maps.Values(f.seen[skill])), func(at time.Time) bool { return at.Before(from) || at.After(to) })
}

// spikes returns how many times a spike starts to fire before end.
func (f *fleet) spikes(end time.Time) (count int) {
	lastFired := map[any]time.Time{}
	var previous time.Time
	for _, at := range f.suspectTimes(end) {
		for _, row := range f.rows("shadowing-spike", at) {
			if last, ok := lastFired[row[0]]; !ok || !last.Equal(previous) || at.Sub(last) > time.Hour {
				count++
			}
			lastFired[row[0]] = at
		}
		previous = at
	}
	return count
}

func TestSimulatedFleets(t *testing.T) {
	missed := 0
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFleet(t, seed)
			quietEnd := f.start.Add(quietDays * day)
			var machines []int
			for range 8 {
				machines = append(machines, f.install("deploy", 0, 20, quietEnd.Add(10*time.Hour+f.within(2*time.Hour))))
			}
			f.work(quietDays + 3)

			var sessions []time.Time
			for _, machine := range machines {
				if at, ok := f.seen["deploy"][machine]; ok {
					sessions = append(sessions, at)
				}
			}
			slices.SortFunc(sessions, time.Time.Compare)
			fired := slices.ContainsFunc(f.rows("shadowing-spike", sessions[4]), func(row []any) bool { return row[0] == "deploy" })
			if !fired {
				missed++
			}
			spikes := f.spikes(quietEnd)
			if spikes > 1 {
				t.Errorf("%d spikes in a quiet month", spikes)
			}
			t.Logf("%d sessions, %d spikes while quiet, fired at the rollout's fifth session: %v", f.sessions, spikes, fired)
		})
	}
	if missed > *seeds/20 {
		t.Errorf("%d of %d rollouts had not fired at the fifth machine's session", missed, *seeds)
	}
}
