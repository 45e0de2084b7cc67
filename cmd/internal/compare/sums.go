package compare

// Sum is the parts of one rate, for one machine and UTC day.
type Sum struct {
	Machine string
	// Day counts from 1970.
	Day                 int64
	Count, Of, Sessions int64
}

// Between measures how any rate differs from side A to side B, as Run does for its own.
func Between(a, b []Sum) Measure {
	var rows [2][]machineDay
	for side, sums := range [2][]Sum{a, b} {
		for _, sum := range sums {
			row := machineDay{machine: sum.Machine, day: sum.Day, sessions: sum.Sessions, eligible: sum.Of, intended: sum.Count}
			rows[side] = append(rows[side], row)
		}
	}
	return measure("", rows, intendedUse)
}

// SpeaksForFewMachines reports whether the interval had to be clustered by
// machine and day, and so holds only for the machines that were seen.
func (m Measure) SpeaksForFewMachines() bool { return m.ClusteredBy == byDay }

// Method says, to a reader of Between's answers, how to take them.
const Method = "Intervals allow for one machine's sessions being alike. " + caution
