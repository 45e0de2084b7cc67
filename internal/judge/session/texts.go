package session

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Prompt implements agent.Sink. It keeps only which contests the text asks for.
func (r *Recorder) Prompt(text string) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	r.watchPrompt(text)
	asked, lower := &r.thread.Matches.Asked, strings.ToLower(text)
	ask := func(name string, when []*regexp.Regexp) {
		if name = strings.ToLower(name); slices.Contains(*asked, name) {
			return
		}
		if slices.ContainsFunc(when, func(p *regexp.Regexp) bool { return p.MatchString(text) }) || len(when) == 0 && holdsWords(lower, name) {
			*asked = append(*asked, name)
		}
	}
	declared := map[string]bool{}
	for _, contest := range r.policy.Contests {
		declared[strings.ToLower(contest.Skill)] = true
		ask(contest.Skill, contest.When)
	}
	inv := r.state.Inventory
	for i := range inv.Copies {
		if c := &inv.Copies[i]; len(inv.WithKey(c.Key)) > 1 && !declared[strings.ToLower(c.Name)] {
			ask(c.Name, nil)
		}
	}
}

// Reply implements agent.Sink. It keeps only which members of contests the
// latest reply names, and which constraints any reply matches.
func (r *Recorder) Reply(text agent.Text) {
	if r.thread == nil || r.threadID != "" {
		return
	}
	if r.watchReply(text); r.thread.Now.Before(r.thread.Matches.ReplyAt) {
		return
	}
	r.thread.Matches.ReplyAt, r.thread.Matches.Named, r.reply = r.thread.Now, nil, text.String()
}

// findNamed looks through the latest reply. Most are soon followed by another,
// so this waits until the thread is left or the skills that it knows change.
func (r *Recorder) findNamed() {
	if r.reply == "" {
		return
	}
	m, lower := &r.thread.Matches, strings.ToLower(r.reply)
	r.reply = ""
	consider := func(c *skills.Copy) {
		if !r.mayContend(c) || slices.Contains(m.Named, c.Name) {
			return
		}
		if holdsWhole(lower, strings.ToLower(c.Name), isNameRune) {
			m.Named = append(m.Named, c.Name)
		}
	}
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

func (r *Recorder) mayContend(c *skills.Copy) bool {
	for i := range r.policy.Contests {
		if contest := &r.policy.Contests[i]; goesBy(c, contest.Skill) || contest.IsRival(c.Name) || contest.IsRival(c.Key) {
			return true
		}
	}
	return len(r.state.Inventory.WithKey(c.Key)) > 1
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isNameRune keeps "checkpoint-2" from naming "checkpoint".
func isNameRune(r rune) bool { return isWordRune(r) || r == '-' || r == '_' }

// holdsWords reports whether every word of name stands in text as a whole word.
func holdsWords(text, name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return !isWordRune(r) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !holdsWhole(text, word, isWordRune) })
}

func holdsWhole(text, word string, continues func(rune) bool) bool {
	// Scripts that are written without spaces have no word boundaries to find.
	joins := func(r rune) bool {
		return continues(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(word):])
		if !joins(before) && !joins(after) {
			return true
		}
		from += i + 1
	}
	return false
}
