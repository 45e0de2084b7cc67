package guard

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// This file handles what the person says. Only their own words loosen the guard.

// byPerson reports whether the payload holds a prompt that is neither the agent's,
// a subagent's nor one that the model scheduled.
func (v *visit) byPerson() bool {
	if !v.actions.prompted || v.actions.thread != "" {
		return false
	}
	return !slices.Contains(v.recalled.Scheduled, v.memory.digest(v.actions.prompt))
}

// byHand returns the part of the prompt that the person typed, and did not paste.
func (v *visit) byHand() string {
	switch {
	case !v.byPerson():
		return ""
	case v.sender.Hooks.ByHand == nil:
		return v.actions.prompt
	}
	return v.sender.Hooks.ByHand(v.payload)
}

// noteScheduled remembers a prompt that the model will have sent in the person's name.
func (v *visit) noteScheduled() {
	if v.sender.Hooks.Scheduled == nil || !v.lookout.Guarding() {
		return
	}
	if prompt := v.sender.Hooks.Scheduled(v.payload); prompt != "" {
		v.remember(note{Scheduled: []string{v.memory.digest(prompt)}})
	}
}

// hearPrompt starts a turn.
func (v *visit) hearPrompt() {
	if v.lifted() {
		return
	}
	typed := v.byHand()
	v.allow(typed)
	if !v.byPerson() {
		return
	}

	// A typed skill's own hook may have come first, so its run goes on.
	next := turn{Edited: v.lookout.AskedToChange(typed)}
	for _, run := range v.recalled.Turn.Runs {
		if strings.HasPrefix(strings.ToLower(strings.Join(strings.Fields(typed), " "))+" ", "/"+run.Skill+" ") {
			next.Runs = append(next.Runs, run)
		}
	}

	// Note the turn, unless nothing will ask about it.
	last := v.recalled.Turn
	place := session.FirstPrompt
	if v.recalled.NewTurn {
		place = session.LaterPrompt
	}
	if len(next.Edited)+len(last.Edited)+len(last.Runs) > 0 || v.lookout.Reminding() && !v.recalled.NewTurn {
		v.remember(note{NewTurn: true, Turn: next, Unlocked: next.Edited})
	}
	if len(next.Edited) == 0 {
		v.remind(place)
	}
}

// allow notes the rival that the person allows for the session.
func (v *visit) allow(typed string) {
	if !v.lookout.Guarding() || !session.IsAllowance(v.actions.prompt) && !session.IsAllowance(typed) {
		return
	}
	rivals := v.lookout.AskedToAllow(typed, v.recalled.Met)
	for _, rival := range rivals {
		v.allowRival(rival)
	}
	switch {
	case !session.IsAllowance(typed):
		v.forUser = append(v.forUser, notTypedWords)
	case len(rivals) == 0:
		v.forUser = append(v.forUser, noSuchRivalWords)
	}
}

func (v *visit) allowRival(rival session.Rival) {
	if !v.isAllowed(&rival.Copy) && !v.remember(note{Allowed: []string{session.Handle(&rival.Copy)}}) {
		return
	}
	v.forUser = appendNew(v.forUser, allowedWords(&rival.Copy))
	v.forModel = appendNew(v.forModel, allowedWords(&rival.Copy))
	v.decide(session.Decision{Action: session.Allow, Contest: rival.Contest, Rival: rival.Copy})
}

// remind tells the model which skill is meant, unless the person has chosen one.
func (v *visit) remind(place session.PromptPlace) {
	prompt := v.actions.prompt
	if !v.lookout.Reminding() || v.typesSkill() {
		return
	}
	for _, reminder := range v.lookout.Reminders(prompt, place) {
		declared := v.lookout.Policy.ContestOf(reminder.Contest)
		isChosen := func(handle string) bool {
			return declared.IsRival(handle) || handle == session.Handle(&reminder.Intended)
		}
		if slices.ContainsFunc(v.recalled.Allowed, isChosen) {
			continue
		}
		v.forModel = append(v.forModel, reminderWords(&reminder))
		v.decide(session.Decision{Action: session.Remind, Contest: reminder.Contest})
	}
}

// typesSkill reports whether the prompt calls a skill or a command, and is no path such as /tmp/notes.
func (v *visit) typesSkill() bool {
	first, _, _ := strings.Cut(strings.TrimSpace(v.actions.prompt), " ")
	return strings.LastIndexByte(first, '/') == 0 || slices.ContainsFunc(v.actions.loads, v.lookout.Finds)
}

// addTyped adds the typed skills that the parser didn't give.
func (v *visit) addTyped() {
	if v.sender.Hooks.Typed == nil {
		return
	}
	for _, name := range v.sender.Hooks.Typed(v.payload) {
		if !slices.ContainsFunc(v.actions.loads, func(l agent.Load) bool { return l.Name == name }) {
			v.actions.loads = append(v.actions.loads, agent.Load{Via: schema.ViaUser, Name: name, IfInstalled: true})
		}
	}
}

// isChosen reports whether the person typed the rival's own name. The name of the
// intended skill doesn't say which copy they mean.
func (v *visit) isChosen(use *session.RivalUse) bool {
	handle := session.Handle(&use.Rival)
	if use.Via != schema.ViaUser || handle == session.Handle(&use.Intended) {
		return false
	}
	for line := range intent.TypedLines(v.byHand()) {
		if strings.Contains(strings.ToLower(line), strings.ToLower(use.Rival.Name)) {
			return true
		}
	}
	return false
}
