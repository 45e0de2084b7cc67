package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/words"
)

// Prompt implements agent.Sink. It keeps only which skills and contests the text asks for.
func (r *Recorder) Prompt(text string) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	r.watchPrompt(text)
	inv := r.state.Inventory
	reading := r.World.Menu(inv, r.policy).Read(text)
	if !reading.isBuiltInCommand() && !r.thread.notePrompt() {
		reading.doubtAsides()
	}
	r.noteAsk(&reading)
	r.claimLoads()
	r.shareWithListener(text, &reading)

	// A declared contest is asked for as its patterns or the matcher say.
	m := &r.thread.Matches
	declared := map[string]bool{}
	for i := range r.policy.Contests {
		contest := &r.policy.Contests[i]
		declared[strings.ToLower(contest.Skill)] = true
		if reading.AsksFor(contest) {
			m.noteAsked(contest.Skill)
		}
	}

	// A name that has several copies is asked for by its words.
	if len(inv.Namesakes()) == 0 {
		return
	}
	ownWords := words.Lower(reading.ownWords())
	for _, c := range inv.Namesakes() {
		if declared[strings.ToLower(c.Name)] {
			continue
		}
		if holdsWords(ownWords, strings.ToLower(c.Name)) || reading.callsFor(c) {
			m.noteAsked(c.Name)
		}
	}
}

func (m *matches) noteAsked(contest string) {
	contest = strings.ToLower(contest)
	if !slices.Contains(m.Asked, contest) {
		m.Asked = append(m.Asked, contest)
	}
}

// Reply implements agent.Sink. It keeps only which members of contests the
// latest reply names, and which constraints any reply matches.
func (r *Recorder) Reply(text agent.Text) {
	if r.noteReply(text) {
		r.reply.text = text.String()
	}
}

// ReplyString implements agent.Sink.
func (r *Recorder) ReplyString(text jsonl.Value) {
	if r.noteReply(text.Str) && text.IsString() {
		r.reply.json = append(r.reply.json, text.Raw()...)
	}
}

// noteReply reports whether the reply must be kept for findNamed.
func (r *Recorder) noteReply(text agent.Text) bool {
	if r.thread == nil || r.threadID != "" {
		return false
	}
	r.watchReply(text)
	m := &r.thread.Matches
	if r.thread.Now.Before(m.ReplyAt) {
		return false // replayed history
	}
	m.ReplyAt = r.thread.Now
	m.Named = nil
	r.reply.drop()
	return len(r.policy.Contests) > 0 || len(r.state.Inventory.Namesakes()) > 0 // or else no copy may contend
}

// heldReply is a text, or a JSON string that is not decoded yet, or neither.
type heldReply struct {
	text string
	json []byte
}

func (h *heldReply) drop() { h.text, h.json = "", h.json[:0] }

// findNamed looks through the latest reply. Most are soon followed by another,
// so this waits until the thread is left or the skills that it knows change.
func (r *Recorder) findNamed() {
	lower := words.Lower(cmp.Or(r.reply.text, jsonl.Parse(r.reply.json).Str()))
	r.reply.drop()
	if lower == "" {
		return
	}
	m := &r.thread.Matches
	consider := func(c *skills.Copy) {
		if holdsWhole(lower, strings.ToLower(c.Name), isNameRune) && !slices.Contains(m.Named, c.Name) && r.mayContend(c) {
			m.Named = append(m.Named, c.Name)
		}
	}

	// Try the installed copies, and those that the thread reached outside the inventory.
	installed := r.state.Inventory.Namesakes() // no others contend, unless a policy says so
	if len(r.policy.Contests) > 0 {
		installed = copiesOf(r.state.Inventory)
	}
	for _, c := range installed {
		consider(c)
	}
	for _, c := range r.standouts().outsiders {
		consider(c)
	}
	slices.Sort(m.Named)
}

// mayContend reports whether a copy could be on either side of any contest.
func (r *Recorder) mayContend(c *skills.Copy) bool {
	for i := range r.policy.Contests {
		contest := &r.policy.Contests[i]
		if goesBy(c, contest.Skill) || contest.IsRival(c.Name) || contest.IsRival(c.Key) {
			return true
		}
	}
	return len(r.state.Inventory.WithKey(c.Key)) > 1
}
