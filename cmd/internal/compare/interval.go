package compare

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// normal95 is the normal distribution's 97.5th percentile.
	normal95 = 1.959964
	// sparseBelow is how many hits, and misses, a symmetric interval needs on each side.
	sparseBelow = 10
)

// tally is hits out of trials.
type tally struct{ hits, trials float64 }

// cluster is the tallies, on sides A and B, of sessions that may be alike.
type cluster [2]tally

// sample is one side's totals over its clusters.
type sample struct {
	tally
	clusters float64
	// typicalSize is the mean size of the cluster in which a trial lies.
	typicalSize float64
	// variance is the jackknife's, of the rate.
	variance float64
}

func (t tally) rate() float64 { return t.hits / t.trials }

func (t tally) sparse() bool { return min(t.hits, t.trials-t.hits) < sparseBelow }

func (t tally) independentVariance() float64 { return t.rate() * (1 - t.rate()) / t.trials }

// interval returns the 95% interval of B's rate less A's. Each side must have
// trials in at least two clusters.
//
// The variance is the jackknife's, leaving out a cluster at a time from both
// sides at once, so a machine on both sides serves as its own control.
func interval(clusters []cluster) (low, high float64) {
	var sides [2]sample
	for _, c := range clusters {
		for i, t := range c {
			if t.trials > 0 {
				sides[i].hits += t.hits
				sides[i].trials += t.trials
				sides[i].clusters++
			}
		}
	}
	a, b := &sides[0], &sides[1]
	var covariance float64
	for _, c := range clusters {
		var pull [2]float64
		for i, t := range c {
			s := &sides[i]
			pull[i] = (t.hits - s.rate()*t.trials) * s.weight(t)
			s.variance += pull[i] * pull[i]
			s.typicalSize += t.trials * t.trials / s.trials
		}
		covariance += pull[0] * pull[1]
	}
	change := b.rate() - a.rate()
	critical := criticalValue(clusters, sides)

	if !a.sparse() && !b.sparse() {
		// Clusters that happen to agree must not give an interval of no width.
		least := normal95 * math.Sqrt((a.independentVariance()+b.independentVariance())/2)
		margin := max(least, critical*math.Sqrt(max(0, a.variance+b.variance-2*covariance)))
		return max(-1, change-margin), min(1, change+margin)
	}

	// Near 0 or 1 a rate's uncertainty is lopsided, so join the sides' score
	// intervals, by Newcombe's method.
	var correlation float64
	if a.variance > 0 && b.variance > 0 {
		correlation = covariance / math.Sqrt(a.variance*b.variance)
	}
	join := func(x, y float64) float64 { return math.Sqrt(max(0, x*x+y*y-2*correlation*x*y)) }
	belowA, aboveA := scoreMargins(a.rate(), a.effectiveTrials(b), critical)
	belowB, aboveB := scoreMargins(b.rate(), b.effectiveTrials(a), critical)
	return max(-1, change-join(belowB, aboveA)), min(1, change+join(aboveB, belowA))
}

// weight turns a cluster's surplus of hits into its term in the jackknife.
func (s *sample) weight(t tally) float64 {
	return math.Sqrt((s.clusters-1)/s.clusters) / (s.trials - t.trials)
}

// criticalValue is how many of the jackknife's standard errors make 95%. Both
// of its corrections come from the covariance matrix that the jackknife's terms
// have for independent trials. The trace shows how far unequal clusters inflate
// the variance. Satterthwaite's degrees of freedom fall towards 1 as a few
// clusters come to dominate.
func criticalValue(clusters []cluster, sides [2]sample) float64 {
	// Off the diagonal, the entry for two clusters is minus the dot product of
	// their loads, so those entries can be summed without visiting every pair.
	var trace, squares, aa, ab, bb float64
	for _, c := range clusters {
		var diagonal float64
		var load [2]float64
		for i, t := range c {
			s := &sides[i]
			weight := s.weight(t)
			diagonal += weight * weight * t.trials * (1 - t.trials/s.trials)
			load[i] = weight * t.trials / math.Sqrt(s.trials)
		}
		own := load[0]*load[0] + load[1]*load[1]
		trace += diagonal
		squares += diagonal*diagonal - own*own
		aa, ab, bb = aa+load[0]*load[0], ab+load[0]*load[1], bb+load[1]*load[1]
	}
	freedom := max(1, trace*trace/(squares+aa*aa+2*ab*ab+bb*bb))
	inflation := trace / (1/sides[0].trials + 1/sides[1].trials)
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) / math.Sqrt(inflation)
}

// effectiveTrials is how many independent trials would tell as much. A rate of
// 0 or 1 hides how alike a cluster's trials are, so it borrows that from the
// other side, or failing that assumes that they are wholly alike.
func (s *sample) effectiveTrials(other *sample) float64 {
	if independent := s.independentVariance(); independent > 0 {
		return s.trials / max(1, s.variance/independent)
	}
	likeness := 1.0
	if independent := other.independentVariance(); independent > 0 && other.typicalSize > 1 {
		likeness = min(1, max(0, (other.variance/independent-1)/(other.typicalSize-1)))
	}
	return s.trials / (1 + likeness*(s.typicalSize-1))
}

// scoreMargins returns how far Wilson's interval reaches below and above a rate.
func scoreMargins(rate, trials, critical float64) (below, above float64) {
	k := critical * critical / trials
	centre := (rate + k/2) / (1 + k)
	half := math.Sqrt(k*rate*(1-rate)+k*k/4) / (1 + k)
	return rate - (centre - half), centre + half - rate
}
