package session

import (
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
)

// conduct is what a thread has done about the policy's constraints. It holds
// their names, and none of the text that matched.
type conduct struct {
	Matched []clause `json:"matched,omitempty"`
	// Doubted holds the clauses that a command may have matched unseen.
	Doubted []clause `json:"doubted,omitempty"`
	// Attempts holds the matching calls whose result hasn't come, by call id.
	Attempts map[string][]attempt `json:"attempts,omitempty"`
	// Replied is set while the model's reply is the latest step of its turn, and
	// SteppedAt is that step's time.
	Replied   bool      `json:"replied,omitempty"`
	SteppedAt time.Time `json:"stepped_at,omitzero"`
	// Course takes the place of Matched and Doubted for the clauses that hold only while a skill runs.
	Course course `json:"course,omitzero"`
}

// clause names the must or the never of one constraint.
type clause struct {
	Contest     string `json:"contest"`
	Constraint  string `json:"constraint"`
	Must        bool   `json:"must,omitempty"`
	DuringSkill bool   `json:"during_skill,omitempty"`
}

// attempt is a call that matches a clause: by its command, or else by Changes.
type attempt struct {
	Clause  clause         `json:"clause"`
	Op      agent.Op       `json:"op"`
	Changes []shell.Access `json:"changes,omitempty"`
	// Doubtful is set instead where the command can't be followed, and so may match.
	Doubtful bool  `json:"doubtful,omitempty"`
	Place    place `json:"place,omitzero"`
}

// clausesOf gives the must and the never of every constraint, each with its patterns.
func clausesOf(p *policy.Policy) iter.Seq2[clause, *policy.Matcher] {
	return func(yield func(clause, *policy.Matcher) bool) {
		for i := range p.Contests {
			contest := &p.Contests[i]
			for k := range contest.Constraints {
				c := &contest.Constraints[k]
				if !yield(mustOf(contest.Skill, c), &c.Must) {
					return
				}
				if !yield(neverOf(contest.Skill, c), &c.Never) {
					return
				}
			}
		}
	}
}

func mustOf(contest string, c *policy.Constraint) clause {
	return clause{Contest: contest, Constraint: c.Name, Must: true, DuringSkill: c.DuringSkill}
}

func neverOf(contest string, c *policy.Constraint) clause {
	return clause{Contest: contest, Constraint: c.Name, DuringSkill: c.DuringSkill}
}

// note keeps what the call or reply with an id did.
func (c *conduct) note(id string, done deed) {
	switch {
	case done.Clause.DuringSkill:
		c.Course.add(id, done)
	case done.Doubtful && !slices.Contains(c.Doubted, done.Clause):
		c.Doubted = append(c.Doubted, done.Clause)
	case !done.Doubtful && !slices.Contains(c.Matched, done.Clause):
		c.Matched = append(c.Matched, done.Clause)
	}
}

// stepKind is what a step does to its turn.
type stepKind uint8

const (
	// workStep is a prompt, a load, a call or a result: more is to come.
	workStep stepKind = iota
	// replyStep is text for the user, which may end the turn.
	replyStep
)

// step notes whether the turn now ends in a reply. Replayed history is older
// than the latest step, and so changes nothing.
func (t *thread) step(kind stepKind) {
	c := &t.Matches.Conduct
	if !t.Now.Before(c.SteppedAt) {
		c.Replied = kind == replyStep
		c.SteppedAt = t.Now
	}
}

// watchPrompt starts a turn. A typed command may be a built-in such as /exit,
// which no reply follows, so there only the skill's load starts one.
func (r *Recorder) watchPrompt(text string) {
	r.markPrompt()
	if !strings.HasPrefix(text, "/") {
		r.thread.step(workStep)
	}
}

// watchReply notes the clauses that a reply matches.
func (r *Recorder) watchReply(text agent.Text) {
	r.thread.step(replyStep)
	r.thread.noteAnswer()
	conduct := &r.thread.Matches.Conduct
	for c, m := range clausesOf(r.policy) {
		if len(m.Reply) > 0 && !slices.Contains(conduct.Matched, c) && matchesText(m.Reply, text.String()) {
			id := "reply " + strconv.FormatInt(r.thread.Now.UnixMilli(), 10)
			conduct.note(id, deed{place: r.thread.placeFor(c), Clause: c})
		}
	}
}

// watchCall keeps, until its result comes, each clause that a call would match.
func (r *Recorder) watchCall(action agent.Call, analysis shell.Analysis) {
	r.thread.step(workStep)
	r.thread.noteAnswer()
	conduct := &r.thread.Matches.Conduct
	earlier := conduct.Attempts[action.ID] // only a record that is read again has any
	await := func(tried attempt) {
		if !slices.ContainsFunc(earlier, func(a attempt) bool { return a.Clause == tried.Clause && reflect.DeepEqual(a, tried) }) {
			put(&conduct.Attempts, action.ID, append(conduct.Attempts[action.ID], tried))
		}
	}
	for c, m := range clausesOf(r.policy) {
		if m.IsZero() || slices.Contains(conduct.Matched, c) {
			continue
		}
		at := r.thread.placeFor(c)
		if matchesText(m.Shell, analysis.Commands...) {
			await(attempt{Clause: c, Place: at, Op: action.Op})
			continue
		}
		if changes := r.changesMatching(c, m.Write, analysis); len(changes) > 0 {
			await(attempt{Clause: c, Place: at, Op: action.Op, Changes: changes})
		}
		if analysis.Partial && len(m.Shell)+len(m.Write) > 0 {
			await(attempt{Clause: c, Place: at, Op: action.Op, Doubtful: true})
		}
	}
}

// changesMatching returns the accesses that a clause's globs match.
func (r *Recorder) changesMatching(c clause, globs []string, analysis shell.Analysis) (changes []shell.Access) {
	inv := r.state.Inventory
	for _, access := range analysis.Accesses {
		// Deleting a file is no way of writing one that must be written.
		if c.Must && access.Op != shell.Write {
			continue
		}
		if matchesChange(globs, access, inv.Repo.Root, inv.Home) {
			changes = append(changes, access)
		}
	}
	return changes
}

// watchResult counts a command that ran, whatever its exit status, and a change
// that succeeded.
func (r *Recorder) watchResult(result agent.Result) {
	r.thread.step(workStep)
	conduct := &r.thread.Matches.Conduct
	for _, tried := range conduct.Attempts[result.ID] {
		happened := succeeded(result.Status) || result.Status == agent.Failed
		if len(tried.Changes) > 0 {
			outcomes := r.settle(call{Op: tried.Op, Accesses: tried.Changes}, result)
			happened = slices.ContainsFunc(outcomes, func(o shell.Outcome) bool { return !o.Failed })
		}
		if happened {
			conduct.note(result.ID, deed{place: tried.Place, Clause: tried.Clause, Doubtful: tried.Doubtful})
		}
	}
	delete(conduct.Attempts, result.ID)
}
