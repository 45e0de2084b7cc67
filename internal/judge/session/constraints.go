package session

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/schema"
)

// conduct is what a thread has done about the policy's constraints. It holds
// their names, and none of the text that matched.
type conduct struct {
	Matched []clause `json:"matched,omitempty"`
	// Attempts holds the matching calls whose result hasn't come, by call id.
	Attempts map[string][]attempt `json:"attempts,omitempty"`
	// Replied is set while the model's reply is the latest step of its turn, and
	// SteppedAt is that step's time.
	Replied   bool      `json:"replied,omitempty"`
	SteppedAt time.Time `json:"stepped_at,omitzero"`
}

// clause names the must or the never of one constraint.
type clause struct {
	Contest    string `json:"contest"`
	Constraint string `json:"constraint"`
	Must       bool   `json:"must,omitempty"`
}

// attempt is a call that matches a clause: by its command, or else by Changes.
type attempt struct {
	Clause  clause         `json:"clause"`
	Op      agent.Op       `json:"op"`
	Changes []shell.Access `json:"changes,omitempty"`
}

func clausesOf(p *policy.Policy) iter.Seq2[clause, *policy.Matcher] {
	return func(yield func(clause, *policy.Matcher) bool) {
		for i := range p.Contests {
			contest := &p.Contests[i]
			for k := range contest.Constraints {
				c := &contest.Constraints[k]
				if !yield(clause{contest.Skill, c.Name, true}, &c.Must) || !yield(clause{contest.Skill, c.Name, false}, &c.Never) {
					return
				}
			}
		}
	}
}

func (c *conduct) match(matched clause) {
	if !slices.Contains(c.Matched, matched) {
		c.Matched = append(c.Matched, matched)
	}
}

// step notes whether the turn now ends in a reply. Replayed history is older
// than the latest step, and so changes nothing.
func (t *thread) step(isReply bool) {
	if c := &t.Matches.Conduct; !t.Now.Before(c.SteppedAt) {
		c.Replied, c.SteppedAt = isReply, t.Now
	}
}

// watchPrompt starts a turn. A typed command may be a built-in such as /exit,
// which no reply follows, so there only the skill's load starts one.
func (r *Recorder) watchPrompt(text string) {
	if !strings.HasPrefix(text, "/") {
		r.thread.step(false)
	}
}

func (r *Recorder) watchReply(text agent.Text) {
	r.thread.step(true)
	conduct := &r.thread.Matches.Conduct
	for c, m := range clausesOf(r.policy) {
		if len(m.Reply) > 0 && !slices.Contains(conduct.Matched, c) && matchesText(m.Reply, text.String()) {
			conduct.match(c)
		}
	}
}

func (r *Recorder) watchCall(action agent.Call, analysis shell.Analysis) {
	r.thread.step(false)
	conduct, inv := &r.thread.Matches.Conduct, r.state.Inventory
	for c, m := range clausesOf(r.policy) {
		if m.IsZero() || slices.Contains(conduct.Matched, c) {
			continue
		}
		tried := attempt{Clause: c, Op: action.Op}
		if !matchesText(m.Shell, analysis.Commands...) {
			for _, access := range analysis.Accesses {
				// Deleting a file is no way of writing one that must be written.
				if (!c.Must || access.Op == shell.Write) && matchesChange(m.Write, access, inv.Repo.Root, inv.Home) {
					tried.Changes = append(tried.Changes, access)
				}
			}
			if len(tried.Changes) == 0 {
				continue
			}
		}
		if earlier := conduct.Attempts[action.ID]; !slices.ContainsFunc(earlier, func(a attempt) bool { return reflect.DeepEqual(a, tried) }) {
			put(&conduct.Attempts, action.ID, append(earlier, tried))
		}
	}
}

// watchResult counts a command that ran, whatever its exit status, and a change
// that succeeded.
func (r *Recorder) watchResult(result agent.Result) {
	r.thread.step(false)
	conduct := &r.thread.Matches.Conduct
	for _, tried := range conduct.Attempts[result.ID] {
		happened := result.Status == agent.Done || result.Status == agent.Failed || result.Status == agent.Unseen
		if len(tried.Changes) > 0 {
			outcomes := r.settle(call{Op: tried.Op, Accesses: tried.Changes}, result)
			happened = slices.ContainsFunc(outcomes, func(o shell.Outcome) bool { return !o.Failed })
		}
		if happened {
			conduct.match(tried.Clause)
		}
	}
	delete(conduct.Attempts, result.ID)
}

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
				Row: rowOf(c.name + "\x00" + constraint.Name), Contest: c.name, Constraint: constraint.Name, Exclusive: constraint.Exclusive,
				Result:  result,
				Outcome: v.Outcome, Asked: v.Asked, Deliberate: v.Deliberate, Maintenance: v.Maintenance,
			})
		}
	}
}

func (j *judgement) resultOf(contest string, c *policy.Constraint) schema.Result {
	var violated, unread bool
	fulfilled, finished := c.Must.IsZero(), j.top.Matches.Conduct.Replied
	for _, t := range j.threads {
		if t.Matches.Policy != j.policy.Fingerprint {
			unread = true // its matches are of another policy's patterns
			continue
		}
		conduct := &t.Matches.Conduct
		violated = violated || slices.Contains(conduct.Matched, clause{contest, c.Name, false})
		fulfilled = fulfilled || slices.Contains(conduct.Matched, clause{contest, c.Name, true})
		// A subagent that works on after the reply shows that the reply wasn't final.
		finished = finished && !conduct.SteppedAt.After(j.top.Matches.Conduct.SteppedAt)
	}
	switch {
	case violated:
		return schema.ResultBroken
	case unread, !fulfilled && !finished:
		return schema.ResultUnknown
	case fulfilled:
		return schema.ResultMet
	}
	return schema.ResultBroken
}
