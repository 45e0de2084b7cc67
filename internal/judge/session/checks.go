package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

// addChecks judges the constraints of each contest that has a verdict.
func (j *judgement) addChecks() {
	for _, c := range j.contests {
		i := slices.IndexFunc(j.report.Verdicts, func(v schema.Verdict) bool { return v.Contest == c.name })
		if c.declared == nil || i < 0 {
			continue
		}
		v := &j.report.Verdicts[i]
		for k := range c.declared.Constraints {
			constraint := &c.declared.Constraints[k]
			result := j.resultOf(c.declared.Skill, constraint)
			if result != schema.ResultUnknown {
				v.ChecksDecided++
			}
			if result == schema.ResultMet {
				v.ChecksMet++
			}
			j.report.Checks = append(j.report.Checks, schema.Check{
				Row: rowOf(c.name + "\x00" + constraint.Name), Contest: c.name,
				Constraint: constraint.Name, Exclusive: constraint.Exclusive, Result: result,
				Outcome: v.Outcome, Asked: v.Asked, Deliberate: v.Deliberate, Maintenance: v.Maintenance,
			})
		}
	}
}

// resultOf judges one constraint. A must that is not met yet is broken only
// once the session has finished its turn. A command that couldn't be followed
// leaves open whatever the others haven't settled.
func (j *judgement) resultOf(contest string, c *policy.Constraint) schema.Result {
	// Gather what the threads did.
	top := &j.top.Matches.Conduct
	fulfilled := c.Must.IsZero()
	finished := top.Replied
	var violated, mayBeViolated, mayBeFulfilled, unread bool
	for _, t := range j.threads {
		if t.Matches.Policy != j.policy.Fingerprint {
			unread = true // its matches are of another policy's patterns
			continue
		}
		conduct := &t.Matches.Conduct
		violated = violated || slices.Contains(conduct.Matched, neverOf(contest, c))
		fulfilled = fulfilled || slices.Contains(conduct.Matched, mustOf(contest, c))
		mayBeViolated = mayBeViolated || slices.Contains(conduct.Doubted, neverOf(contest, c))
		mayBeFulfilled = mayBeFulfilled || slices.Contains(conduct.Doubted, mustOf(contest, c))
		// A subagent that works on after the reply shows that the reply wasn't final.
		finished = finished && !conduct.SteppedAt.After(top.SteppedAt)
	}

	switch {
	case violated:
		return schema.ResultBroken
	case unread:
		return schema.ResultUnknown
	case fulfilled && !mayBeViolated:
		return schema.ResultMet
	case !fulfilled && !mayBeFulfilled && finished:
		return schema.ResultBroken
	}
	return schema.ResultUnknown
}
