package session

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Prompt implements agent.Sink. It keeps only which contests the text asks for.
func (r *Recorder) Prompt(text string) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	r.watchPrompt(text)

	// A prompt asks for a contest by one of its patterns or, if it has none, by the words of its name.
	m := &r.thread.Matches
	lower := strings.ToLower(text)
	consider := func(name string, when []*regexp.Regexp) {
		name = strings.ToLower(name)
		if slices.Contains(m.Asked, name) {
			return
		}
		if matchesText(when, text) || len(when) == 0 && holdsWords(lower, name) {
			m.Asked = append(m.Asked, name)
		}
	}

	// Try the policy's contests, and then each name that has several copies.
	declared := map[string]bool{}
	for _, contest := range r.policy.Contests {
		declared[strings.ToLower(contest.Skill)] = true
		consider(contest.Skill, contest.When)
	}
	inv := r.state.Inventory
	for i := range inv.Copies {
		c := &inv.Copies[i]
		if len(inv.WithKey(c.Key)) > 1 && !declared[strings.ToLower(c.Name)] {
			consider(c.Name, nil)
		}
	}
}

// Reply implements agent.Sink. It keeps only which members of contests the
// latest reply names, and which constraints any reply matches.
func (r *Recorder) Reply(text agent.Text) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	r.watchReply(text)
	m := &r.thread.Matches
	if r.thread.Now.Before(m.ReplyAt) {
		return // replayed history
	}
	m.ReplyAt = r.thread.Now
	m.Named = nil
	r.reply = text.String()
}

// findNamed looks through the latest reply. Most are soon followed by another,
// so this waits until the thread is left or the skills that it knows change.
func (r *Recorder) findNamed() {
	if r.reply == "" {
		return
	}
	m := &r.thread.Matches
	lower := strings.ToLower(r.reply)
	r.reply = ""
	consider := func(c *skills.Copy) {
		if !r.mayContend(c) || slices.Contains(m.Named, c.Name) {
			return
		}
		if holdsWhole(lower, strings.ToLower(c.Name), isNameRune) {
			m.Named = append(m.Named, c.Name)
		}
	}

	// Try the installed copies, and those that the thread reached outside the inventory.
	for i := range r.state.Inventory.Copies {
		consider(&r.state.Inventory.Copies[i])
	}
	for _, l := range r.thread.Loads {
		if l.Copy != nil && l.Copy.Key == "" {
			consider(l.Copy)
		}
	}
	for _, t := range r.thread.Touches {
		if t.Copy.Key == "" {
			consider(&t.Copy)
		}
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
