package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/schema"
)

// addChecks judges the constraints of each contest that has a verdict.
func (j *judgement) addChecks() {
	j.deeds = map[*thread]map[clause][]deed{}
	verdicts := map[string]*schema.Verdict{}
	for i := range slices.Backward(j.report.Verdicts) {
		verdicts[j.report.Verdicts[i].Contest] = &j.report.Verdicts[i]
	}
	for _, c := range j.contests {
		v := verdicts[c.name]
		if c.declared == nil || v == nil {
			continue
		}
		for k := range c.declared.Constraints {
			constraint := &c.declared.Constraints[k]
			result := j.resultOf(c, constraint)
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

// signs says whether a clause matched, and whether something may have matched it unseen.
type signs struct{ matched, doubted bool }

func (s *signs) add(more signs) {
	s.matched = s.matched || more.matched
	s.doubted = s.doubted || more.doubted
}

// signsOf returns what a thread did about a clause. Runs are those of its contest's members.
func (j *judgement) signsOf(t *thread, c clause, runs *runIndex) signs {
	if c.DuringSkill {
		return runs.signsOf(t, j.deedsOf(t)[c])
	}
	conduct := &t.Matches.Conduct
	return signs{matched: slices.Contains(conduct.Matched, c), doubted: slices.Contains(conduct.Doubted, c)}
}

// resultOf judges one constraint. A must that is not met yet is broken only
// once the session has finished its turn. A command that couldn't be followed
// leaves open whatever the others haven't settled.
func (j *judgement) resultOf(of *contest, c *policy.Constraint) schema.Result {
	// A constraint on a skill's runs needs a run, and the prompts that end them.
	var runs []skillRun
	var during *runIndex
	if c.DuringSkill {
		runs = j.runsOf(of)
		if len(runs) == 0 || j.top.Matches.Policy != j.policy.Fingerprint {
			return schema.ResultUnknown
		}
		during = indexRuns(runs)
	}

	// Gather what the threads did.
	top := &j.top.Matches.Conduct
	finished := top.Replied
	must := signs{matched: c.Must.IsZero()}
	var never signs
	var unread bool
	for _, t := range j.threads {
		if t.Matches.Policy != j.policy.Fingerprint {
			unread = true // its matches are of another policy's patterns
			continue
		}
		never.add(j.signsOf(t, neverOf(of.declared.Skill, c), during))
		must.add(j.signsOf(t, mustOf(of.declared.Skill, c), during))
		// A subagent that works on after the reply shows that the reply wasn't final.
		finished = finished && !t.Matches.Conduct.SteppedAt.After(top.SteppedAt)
	}
	if len(runs) > 0 && runs[len(runs)-1].next != nil {
		finished = runs[len(runs)-1].next.AfterReply
	}

	switch {
	case never.matched:
		return schema.ResultBroken
	case unread:
		return schema.ResultUnknown
	case must.matched && !never.doubted:
		return schema.ResultMet
	case !must.matched && !must.doubted && finished:
		return schema.ResultBroken
	}
	return schema.ResultUnknown
}
