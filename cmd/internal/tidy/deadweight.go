package tidy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/output"
)

// minSessions is how many sessions must have passed a skill over before it is dead weight.
const minSessions = 10

// deadWeight returns the person's skills that a model is offered and never
// uses, with those first that cost the listing most.
func (l *Library) deadWeight() (unused []*doctor.Skill) {
	for i := range l.report.Skills {
		s := &l.report.Skills[i]
		if s.Uses == 0 && s.Sessions >= minSessions && !isTeams(s) && len(choosers(s)) > 0 {
			unused = append(unused, s)
		}
	}
	slices.SortStableFunc(unused, func(a, b *doctor.Skill) int { return len(b.Description) - len(a.Description) })
	return unused
}

// bulkRemedies holds all the skills back at once.
func (l *Library) bulkRemedies(chosen []*doctor.Skill) []remedy {
	all := func(effect agent.Standing) func(*change) error {
		return func(c *change) error {
			for _, s := range chosen {
				if err := c.holdBack(s, choosers(s), effect); err != nil {
					return err
				}
			}
			return nil
		}
	}
	count := output.Plural(len(chosen), "skill")
	return slices.Concat(l.offer("Run "+count+" only when typed", all(agent.UserOnly)), l.offer("Turn off "+count, all(agent.Disabled)))
}

// pick returns the skills that an answer such as "all" or "1-4, 7" names.
func pick(answer string, listed []*doctor.Skill) (chosen []*doctor.Skill, err error) {
	if answer == "all" || answer == "a" {
		return listed, nil
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(answer, ",", " ")) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errors.Join(errFirst, errLast) != nil || first < 1 || last < first || last > len(listed) {
			return nil, fmt.Errorf("%q is no number or range from 1 to %d", word, len(listed))
		}
		for _, s := range listed[first-1 : last] {
			if !slices.Contains(chosen, s) {
				chosen = append(chosen, s)
			}
		}
	}
	return chosen, nil
}
