package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// Request says what to compare.
type Request struct {
	// By is period, version, model, agent, rival, guard or reminder.
	By string
	// A and B name the baseline and the other side. Either may be empty where
	// there is only one choice.
	A, B string
	// At is where period B starts.
	At        time.Time
	Selection catalog.Selection
}

// Validate reports the first fault that shows without a database.
func (r Request) Validate() error {
	if !slices.Contains([]string{"period", "version", "model", "agent", "rival", "guard", "reminder"}, r.By) {
		return errors.New("say what to compare: --by period, version, model, agent, rival, guard or reminder")
	}
	from, to := r.Selection.From, r.Selection.To
	switch period := r.By == "period"; {
	case period && (r.At.IsZero() || r.A != "" || r.B != ""):
		return errors.New("--by period takes the time of the change, such as --at 2026-12-01 or --at 7d, and no --a or --b")
	case period && (!from.Before(r.At) || !to.IsZero() && !r.At.Before(to)):
		return errors.New("--at must lie after --since and before --until")
	case !period && !r.At.IsZero():
		return errors.New("--at goes only with --by period; narrow other comparisons with --since and --until")
	case r.By == "version" && len(r.Selection.Values["skill"]) != 1:
		return errors.New("versions belong to one skill: name it with --skill")
	}
	if words := fixedSides(r.By); words != nil {
		for _, name := range []string{r.A, r.B} {
			if name != "" && !slices.Contains(words, name) {
				return fmt.Errorf("--by %s has no side %q: use one of %s", r.By, name, strings.Join(words, ", "))
			}
		}
	}
	return r.Selection.Validate()
}

// fixedSides lists the sides that don't depend on the data, the defaults first.
func fixedSides(by string) []string {
	return map[string][]string{
		"rival":    {"without", "with"},
		"reminder": {"without", "with"},
		"guard":    {"off", "on", "warn", "ask", "deny"},
	}[by]
}

// machineDay is one row of catalog.ComparisonSums.
type machineDay struct {
	side, machine                                      string
	day                                                int64
	sessions, eligible, intended, substituted, neither int64
	checkedSessions, decided, met                      int64
}

func fetch(ctx context.Context, db catalog.Database, by string, selection catalog.Selection) ([]machineDay, error) {
	result, err := catalog.ComparisonSums(by).Run(ctx, db, selection, catalog.Axis{})
	if err != nil {
		return nil, err
	}
	days := make([]machineDay, len(result.Rows.Rows))
	for i, row := range result.Rows.Rows {
		d := &days[i]
		d.side, d.machine = row[0].(string), row[1].(string)
		for j, field := range []*int64{&d.day, &d.sessions, &d.eligible, &d.intended, &d.substituted, &d.neither, &d.checkedSessions, &d.decided, &d.met} {
			*field = row[2+j].(int64)
		}
	}
	return days, nil
}

// split returns the names and the rows of sides A and B.
func (r Request) split(ctx context.Context, db catalog.Database) (names [2]string, rows [2][]machineDay, err error) {
	if r.By == "period" {
		before, after := r.Selection, r.Selection
		before.To, after.From = r.At, r.At
		if rows[0], err = fetch(ctx, db, r.By, before); err == nil {
			rows[1], err = fetch(ctx, db, r.By, after)
		}
		at := r.At.Format(time.RFC3339)
		return [2]string{"before " + at, "from " + at}, rows, err
	}
	all, err := fetch(ctx, db, r.By, r.Selection)
	if err != nil {
		return names, rows, err
	}
	if names, err = r.name(all); err != nil {
		return names, rows, err
	}
	if r.covers(names[0], names[1]) || r.covers(names[1], names[0]) {
		return names, rows, fmt.Errorf("the sides %q and %q share sessions: choose others with --a and --b", names[0], names[1])
	}
	for _, row := range all {
		for i, name := range names {
			if r.covers(name, row.side) {
				rows[i] = append(rows[i], row)
			}
		}
	}
	return names, rows, nil
}

func (r Request) covers(name, side string) bool {
	return name == side || r.By == "guard" && name == "on" && slices.Contains([]string{"warn", "ask", "deny"}, side)
}

// name spells out both sides. A side without sessions is no error, so that a
// script can ask before the data is in.
func (r Request) name(rows []machineDay) ([2]string, error) {
	names := [2]string{r.A, r.B}
	var known []string
	if fixed := fixedSides(r.By); fixed != nil {
		known = fixed[:2]
	} else {
		known = sidesIn(rows)
	}
	for i, name := range names {
		if r.By != "version" || name == "" {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(known), func(version string) bool { return !strings.HasPrefix(version, name) })
		if len(matches) > 1 {
			return names, fmt.Errorf("several versions start with %q: use one of %q", name, matches)
		}
		if len(matches) == 1 {
			names[i] = matches[0]
		}
	}
	free := slices.DeleteFunc(slices.Clone(known), func(side string) bool { return r.covers(side, names[0]) || r.covers(side, names[1]) })
	open := 0
	for i := range names {
		if names[i] == "" {
			if open++; open <= len(free) {
				names[i] = free[open-1]
			}
		}
	}
	switch {
	case open > 0 && len(free) > open:
		return names, fmt.Errorf("choose two %ss with --a and --b, from %q", r.By, known)
	case len(free) < open:
		return names, fmt.Errorf("too few sessions: a comparison needs two %ss, and those that asked for a contested skill have %q", r.By, known)
	}
	return names, nil
}

// sidesIn returns the distinct sides, in order of first appearance.
func sidesIn(rows []machineDay) (sides []string) {
	for _, row := range rows {
		if !slices.Contains(sides, row.side) {
			sides = append(sides, row.side)
		}
	}
	return sides
}
