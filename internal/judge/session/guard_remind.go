package session

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Reminder is a contest whose job a prompt asks for.
type Reminder struct {
	Contest  string
	Intended skills.Copy
	// ByName is set where calling the intended copy's name would load it.
	ByName bool
}

// PromptPlace says where in its session a prompt comes.
type PromptPlace uint8

// The places. A later prompt must ask outright.
const (
	FirstPrompt PromptPlace = iota
	LaterPrompt
)

// Reminding reports whether any contest has reminders.
func (l *Lookout) Reminding() bool {
	return slices.ContainsFunc(l.Policy.Contests, func(c policy.Contest) bool { return c.Remind })
}

// Reminders returns the reminding contests that a prompt asks for, as a transcript's
// verdict would have it. It leaves out those whose skill the model may not choose.
func (l *Lookout) Reminders(prompt string, place PromptPlace) (reminders []Reminder) {
	for i := range l.Policy.Contests {
		declared := &l.Policy.Contests[i]
		if !declared.Remind || !l.asksFor(declared, prompt, place) {
			continue
		}
		c := declaredContest(declared, copiesOf(l.Inventory(skills.Focus{Names: []string{declared.Skill}})))
		if c != nil && mayBeChosen(c.intended) {
			reminders = append(reminders, Reminder{Contest: c.name, Intended: *c.intended, ByName: l.loadsByName(c)})
		}
	}
	return reminders
}

// asksFor reads no skill where patterns decide. Otherwise it reads the contest's
// members, and the rest only if the prompt may be a request for one of them.
func (l *Lookout) asksFor(declared *policy.Contest, prompt string, place PromptPlace) bool {
	if matchesText(declared.When, prompt) {
		return true
	}
	if len(declared.When) > 0 && len(declared.Examples) == 0 {
		return false
	}
	members := skills.Focus{Names: []string{declared.Skill}, Matching: declared.IsRival, ForMenu: true}
	fits := l.World.Menu(l.Inventory(members), l.Policy).readPlausible(prompt).Fits
	if !slices.ContainsFunc(fits, func(fit Fit) bool { return fit.Grade >= intent.Plausible }) {
		return false
	}

	// Another skill may fit better.
	everything := skills.Focus{Matching: func(string) bool { return true }, ForMenu: true}
	reading := l.World.Menu(l.Inventory(everything), l.Policy).readPlausible(prompt)
	if place == LaterPrompt {
		reading.doubtAsides()
	}
	return reading.AsksFor(declared)
}
