package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// design describes a fleet in which nothing changes between the sides.
type design struct {
	name     string
	machines int
	// shared is the share of machines that are on both sides.
	shared float64
	// spread is the standard deviation of the logarithm of a machine's activity.
	spread float64
	// rate is the mean of the machines' own rates, and likeness the correlation
	// between two sessions of one machine.
	rate, likeness float64
}

func (d design) simulate(seed uint64) (rows [2][]machineDay) {
	random := rand.New(rand.NewPCG(seed, 1))
	weight := 1/d.likeness - 1
	habits := distuv.Beta{Alpha: d.rate * weight, Beta: (1 - d.rate) * weight, Src: random}
	for machine := range d.machines {
		habit, activity := habits.Rand(), 25*math.Exp(d.spread*random.NormFloat64())
		for side := range rows {
			if side != machine%2 && float64(machine) >= d.shared*float64(d.machines) {
				continue
			}
			row := machineDay{machine: fmt.Sprint(machine), eligible: 1 + int64(activity*(0.75+random.Float64()/2))}
			row.sessions = row.eligible
			for range row.eligible {
				if random.Float64() < habit {
					row.intended++
				}
			}
			rows[side] = append(rows[side], row)
		}
	}
	return rows
}

func TestIntervalHoldsZeroWhereNothingChanged(t *testing.T) {
	for _, d := range []design{
		{"separate machines", 60, 0, 0.3, 0.6, 0.15},
		{"few machines", 12, 0, 0.3, 0.6, 0.15},
		{"the same machines", 30, 1, 0.3, 0.6, 0.15},
		{"half of them shared", 40, 0.5, 0.5, 0.6, 0.15},
		{"very unequal sizes", 60, 0, 1.3, 0.6, 0.15},
		{"strong habits", 40, 0, 0.5, 0.5, 0.5},
		{"a rare outcome", 80, 0, 0.5, 0.03, 0.03},
	} {
		d.wantCoverage(t, 930, 970)
	}
}

// Few degrees of freedom make the interval a little too wide here.
func TestIntervalHoldsZeroTooOftenForUnequalPartlySharedMachines(t *testing.T) {
	design{"very unequal and half shared", 60, 0.5, 1.3, 0.6, 0.15}.wantCoverage(t, 950, 980)
}

func (d design) wantCoverage(t *testing.T, least, most int) {
	t.Helper()
	held := 0
	for seed := range uint64(1000) {
		if m := measure("", d.simulate(seed), intendedUse); *m.Low <= 0 && 0 <= *m.High {
			held++
		}
	}
	t.Logf("%s: %d of 1000", d.name, held)
	if held < least || held > most {
		t.Errorf("%s: want %d to %d", d.name, least, most)
	}
}

func TestEqualClustersGiveStudentsInterval(t *testing.T) {
	var clusters []cluster
	for _, hits := range []float64{30, 40, 50, 60, 70} {
		clusters = append(clusters, cluster{{hits, 100}, {}}, cluster{{}, {hits + 10, 100}})
	}
	// The standard error is 0.1, and t is 2.306 at 8 degrees of freedom.
	if low, high := interval(clusters); math.Abs(low+0.1306) > 1e-4 || math.Abs(high-0.3306) > 1e-4 {
		t.Errorf("got %v to %v", low, high)
	}
}

func TestUniformRatesKeepTheirUncertainty(t *testing.T) {
	for _, hits := range [][2]float64{{0, 0}, {20, 20}, {0, 20}, {20, 0}, {0, 5}, {10, 10}} {
		clusters := make([]cluster, 10)
		for i := range clusters {
			clusters[i] = cluster{{hits[0], 20}, {hits[1], 20}}
		}
		low, high := interval(clusters)
		change := (hits[1] - hits[0]) / 20
		if sound := -1 <= low && low <= change && change <= high && high <= 1 && high-low > 0.05; !sound || (change == 0) != (low < 0 && high > 0) {
			t.Errorf("%v of 20: got %v to %v", hits, low, high)
		}
	}
}

func TestSmallSamples(t *testing.T) {
	for _, c := range []struct {
		machines, days, sessions int64
		want                     string
	}{
		{5, 1, 6, "no clear change/machine"},
		{1, 5, 6, "no clear change/machine-day"},
		{1, 4, 100, "too few days/"},
		{29, 1, 1, "too few sessions/"},
	} {
		var rows []machineDay
		for i := range c.machines * c.days {
			rows = append(rows, machineDay{machine: fmt.Sprint(i / c.days), day: i % c.days, sessions: c.sessions, eligible: c.sessions, intended: i % 2})
		}
		m := measure("", [2][]machineDay{rows, rows}, intendedUse)
		if got := m.Finding + "/" + m.ClusteredBy; got != c.want || m.B.Sessions != c.machines*c.days*c.sessions {
			t.Errorf("%+v: got %s with %d sessions", c, got, m.B.Sessions)
		}
	}
}
