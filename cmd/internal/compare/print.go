package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
)

// notes returns what a reader must know to judge the figures.
func (c *Comparison) notes() (notes []string) {
	note := func(applies func(Measure) bool, text string) {
		var names []string
		for _, m := range c.Measures {
			if applies(m) {
				names = append(names, m.Name)
			}
		}
		if names != nil {
			notes = append(notes, "For "+strings.Join(names, ", ")+": "+text)
		}
	}
	if first := c.Measures[0]; first.A.Of == 0 || first.B.Of == 0 {
		notes = append(notes, `A side has no session that asked for a contested skill. "skilltail report compare" lists the sides that do.`)
	} else if slices.ContainsFunc(c.Measures, func(m Measure) bool { return m.A.Of+m.B.Of == 0 }) {
		notes = append(notes, "No constraint was decided. Fidelity needs a contest with constraints in .skilltail.yaml.")
	}
	note(func(m Measure) bool { return m.ClusteredBy == byMachine }, "intervals are clustered by machine.")
	note(func(m Measure) bool { return m.ClusteredBy == byDay },
		fmt.Sprintf("a side has under %d machines, so intervals are clustered by machine and day, and speak only for these machines.", minClusters))
	note(func(m Measure) bool { return m.Finding == tooFewSessions },
		fmt.Sprintf("too few sessions for an interval, which needs %d on each side.", minSessions))
	note(func(m Measure) bool { return m.Finding == tooFewDays },
		fmt.Sprintf("too few days for an interval, which needs %d machines or days of work on each side.", minClusters))
	if c.By == "guard" {
		notes = append(notes, "Only sessions with a rival installed count, in the contests and agents that had any guard.")
	}
	if c.By == "reminder" {
		notes = append(notes, "Only the contests and agents that had any reminder count, and no session in which the person typed the skill.")
	}
	return append(notes, caution)
}

// Print writes the comparison to out. A CSV has no place for the notes, which
// then go to aside.
func (c *Comparison) Print(format output.Format, out, aside io.Writer) error {
	var err error
	switch format {
	case output.JSON:
		return output.WriteJSON(out, c)
	case output.CSV:
		err = c.records().Write(out, format)
	default:
		err, aside = c.printTables(out), out
	}
	if err == nil {
		_, err = fmt.Fprintln(aside, strings.Join(c.Notes, "\n"))
	}
	return err
}

func (c *Comparison) printTables(w io.Writer) error {
	sizes := &output.Grid{Columns: []string{"side", c.By, "sessions", "machines"}}
	first := c.Measures[0]
	sizes.Add("A", c.A, first.A.Sessions, first.A.Machines)
	sizes.Add("B", c.B, first.B.Sessions, first.B.Machines)

	changes := &output.Grid{Columns: []string{"measure", "A", "B", "change", "95% interval", "finding"}}
	for _, m := range c.Measures {
		change, bounds := "-", "-"
		if m.Change != nil {
			change = fmt.Sprintf("%+.1f points", *m.Change)
		}
		if m.Low != nil {
			bounds = fmt.Sprintf("%+.1f to %+.1f", *m.Low, *m.High)
		}
		changes.Add(m.Name, m.A.text(), m.B.text(), change, bounds, m.Finding)
	}
	for _, grid := range []*output.Grid{sizes, changes} {
		if err := grid.Write(w, output.Table); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(w); err != nil {
			return err
		}
	}
	return nil
}

func (r Rate) text() string {
	if r.Rate == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100**r.Rate, r.Count, r.Of)
}

func (c *Comparison) records() *output.Grid {
	cell := func(number *float64) any {
		if number == nil {
			return nil
		}
		return *number
	}
	grid := &output.Grid{Columns: []string{
		"measure",
		"a", "a_rate", "a_count", "a_of", "a_sessions", "a_machines",
		"b", "b_rate", "b_count", "b_of", "b_sessions", "b_machines",
		"change_points", "low_points", "high_points", "clustered_by", "finding",
	}}
	for _, m := range c.Measures {
		grid.Add(m.Name,
			c.A, cell(m.A.Rate), m.A.Count, m.A.Of, m.A.Sessions, m.A.Machines,
			c.B, cell(m.B.Rate), m.B.Count, m.B.Of, m.B.Sessions, m.B.Machines,
			cell(m.Change), cell(m.Low), cell(m.High), m.ClusteredBy, m.Finding)
	}
	return grid
}
