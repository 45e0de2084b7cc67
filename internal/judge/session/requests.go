package session

import (
	"cmp"
	"iter"
	"slices"

	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// addRequests gives each skill that was asked for its worst outcome.
func (j *judgement) addRequests() {
	j.contestFor = map[*skills.Copy]*contest{}
	type ranked struct {
		schema.Request
		// ask is a position. Of equal outcomes, the first ask's counts.
		ask int
	}
	worst := map[string]*ranked{}
	for i, t := range j.turns() {
		for _, r := range t.requests() {
			earlier := worst[r.copy.Dir]
			if earlier == nil || cmp.Or(severity(r.outcome)-severity(earlier.Outcome), earlier.ask-i) > 0 {
				worst[r.copy.Dir] = &ranked{t.rowFor(r), i}
			}
		}
	}
	for _, row := range worst {
		j.report.Requests = append(j.report.Requests, row.Request)
	}
	slices.SortFunc(j.report.Requests, func(a, b schema.Request) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
}

// request is how a want ended. Few become rows, which cost far more.
type request struct {
	want
	outcome schema.Outcome
	// instead is the other copy that ran, or nil.
	instead *skills.Copy
}

// severity puts a wrong skill below none, since its rules were followed in place of the team's.
func severity(outcome schema.Outcome) int {
	return slices.Index([]schema.Outcome{schema.OutcomeBoth, schema.OutcomeNeither, schema.OutcomeSubstituted}, outcome)
}

// requests returns the turn's.
func (t *turn) requests() (rows []request) {
	// A team's skill loses its request to another with its job. That one has no row of its own.
	var settled []*skills.Copy
	for _, w := range t.wants {
		instead := t.ranInstead(w)
		if instead == nil || t.isSettled(w, settled) {
			continue
		}
		row := request{w, schema.OutcomeSubstituted, &instead.Copy}
		if t.ranItself(w) {
			row.outcome = schema.OutcomeBoth
		} else if t.peerRan(w) {
			continue
		}
		rows = append(rows, row)
		settled = append(settled, w.copy, &instead.Copy)
	}

	// Any other that ran was the intended one. Of identical copies, the team's gets the row.
	for w := range byStanding(t.wants) {
		if t.ranItself(w) && !slices.ContainsFunc(settled, func(c *skills.Copy) bool { return t.sideOf(c, w.copy) == intended }) {
			rows = append(rows, request{want: w, outcome: schema.OutcomeIntended})
			settled = append(settled, w.copy)
		}
	}
	if len(rows) > 0 || !t.wentUnanswered() {
		return rows
	}
	for _, w := range unanswered(t.wants) {
		if !t.wasWritten(w.copy) {
			rows = append(rows, request{want: w, outcome: schema.OutcomeNeither})
		}
	}
	return rows
}

// isSettled keeps one request from being lost twice, by two team's skills with one job.
func (t *turn) isSettled(w want, settled []*skills.Copy) bool {
	return slices.ContainsFunc(settled, func(c *skills.Copy) bool {
		return standingOf(c) > 0 && (c.Name == w.copy.Name || slices.Contains(w.SameJob, idOf(c)))
	})
}

// answers returns the uses that can answer a want. What was only in the context
// was not chosen for this prompt, so it can't bear out a doubtful one.
func (t *turn) answers(w want) []*event {
	if !w.Sure || len(t.recalled) == 0 {
		return t.ran
	}
	return slices.Concat(t.ran, t.recalled)
}

// sideOf says what a copy is to a requested one, by their names and the policy.
func (j *judgement) sideOf(requested, other *skills.Copy) role {
	c := j.contestFor[requested]
	if c == nil {
		c = &contest{intended: requested}
		if found := j.contestIndex.intending(requested); len(found) > 0 {
			c = found[0]
		}
		j.contestFor[requested] = c
	}
	return c.roleOf(other)
}

func (t *turn) ranItself(w want) bool {
	return slices.ContainsFunc(t.answers(w), func(e *event) bool { return t.sideOf(w.copy, &e.Copy) == intended })
}

// hasSameJob reports whether another copy would do what was asked of a want.
func (t *turn) hasSameJob(w want, other *skills.Copy) bool {
	if side := t.sideOf(w.copy, other); side != outsider {
		return side == rival
	}
	return slices.Contains(w.SameJob, idOf(other)) && !t.policy.Dismisses(w.copy.Name, other.Name)
}

// ranInstead returns the first use of someone else's skill with a team's skill's
// job, or nil. A skill that the person typed was chosen, and one that the
// session wrote to was being worked on.
func (t *turn) ranInstead(w want) *event {
	if standingOf(w.copy) == 0 || t.wasWritten(w.copy) {
		return nil
	}
	for _, e := range t.answers(w) {
		isOthers := standingOf(&e.Copy) == 0 && e.Copy.Scope != schema.ScopeUnknown
		if isOthers && t.hasSameJob(w, &e.Copy) && !t.wasChosenOver(w, &e.Copy) && !t.wasWritten(&e.Copy) {
			return e
		}
	}
	return nil
}

// wasChosenOver reports whether the person typed the other copy by a name of its own.
func (t *turn) wasChosenOver(w want, other *skills.Copy) bool {
	return slices.ContainsFunc(t.answers(w), func(e *event) bool { return e.Copy.Is(other) && e.wasTypedOver(w.copy) })
}

// peerRan reports whether another of the team's skills did the job.
func (t *turn) peerRan(w want) bool {
	return slices.ContainsFunc(t.answers(w), func(e *event) bool { return standingOf(&e.Copy) > 0 && t.hasSameJob(w, &e.Copy) })
}

// wentUnanswered reports whether the model had its turn, and no skill that fits ran.
func (t *turn) wentUnanswered() bool {
	if !t.ask.Answered && !t.ask.Until.IsZero() {
		return false // the person interrupted, and typed something else
	}
	isWanted := func(e *event) bool {
		return slices.ContainsFunc(t.wants, func(w want) bool {
			return t.sideOf(w.copy, &e.Copy) != outsider || slices.Contains(w.SameJob, idOf(&e.Copy))
		})
	}
	mayFit := func(e *event) bool {
		listed := t.inv.At(e.Copy.Dir)
		isUnknown := listed == nil || !mayBeChosen(listed) // so its text was never matched
		return isUnknown || e.Via == schema.ViaUser || slices.Contains(t.ask.Related, listed.Dir) || isWanted(e)
	}
	return !slices.ContainsFunc(t.ran, mayFit) && !slices.ContainsFunc(t.recalled, isWanted)
}

// unanswered returns the wants that are requests where nothing ran: the sure
// ones of the highest standing, and of those with one name only the first.
func unanswered(wants []want) (requested []want) {
	for w := range byStanding(wants) {
		isOutranked := len(requested) > 0 && standingOf(requested[0].copy) > standingOf(w.copy)
		isRepeated := slices.ContainsFunc(requested, func(first want) bool { return first.copy.Name == w.copy.Name })
		if w.Sure && !isOutranked && !isRepeated {
			requested = append(requested, w)
		}
	}
	return requested
}

// byStanding puts the team's first, and otherwise keeps the order of fit.
func byStanding(wants []want) iter.Seq[want] {
	return func(yield func(want) bool) {
		for standing := highestStanding; standing >= 0; standing-- {
			for _, w := range wants {
				if standingOf(w.copy) == standing && !yield(w) {
					return
				}
			}
		}
	}
}

func (t *turn) rowFor(r request) schema.Request {
	w := r.want
	row := schema.Request{
		Row: rowOf(w.copy.Dir), At: t.ask.At, Outcome: r.outcome, Offered: t.offerOf(w.copy),
		Skill: w.copy.Name, Dir: w.copy.Dir, Scope: w.copy.Scope, AlsoFit: []string{},
	}
	if r.instead != nil {
		row.Instead = r.instead.Name
		row.InsteadDir = r.instead.Dir
		row.InsteadScope = r.instead.Scope
	}
	for _, other := range t.wants {
		isPeer := standingOf(other.copy) == standingOf(w.copy) || standingOf(other.copy) > 0 && standingOf(w.copy) > 0
		fitsToo := t.hasSameJob(other, w.copy) || other.Sure && w.Sure
		if isPeer && fitsToo && other.copy.Name != w.copy.Name && !t.policy.Dismisses(w.copy.Name, other.copy.Name) {
			row.AlsoFit = append(row.AlsoFit, other.copy.Name)
		}
	}
	slices.Sort(row.AlsoFit)
	row.AlsoFit = slices.Compact(row.AlsoFit)
	return row
}
