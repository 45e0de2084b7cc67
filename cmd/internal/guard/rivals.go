package guard

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

func (v *visit) isAllowed(rival *skills.Copy) bool {
	return slices.Contains(v.recalled.Allowed, session.Handle(rival))
}

// isPermitted reports whether the person has allowed the rival, or unlocked it for this use.
func (v *visit) isPermitted(use *session.RivalUse) bool {
	isUnlocked := use.OnlyReads && slices.Contains(v.recalled.Unlocked, strings.ToLower(use.Rival.Name))
	return isUnlocked || v.isAllowed(&use.Rival)
}

// repeatWarnings tells the model of the rivals that a finished call used under
// guard: warn. The call's decisions and faults were dealt with before it ran.
func (v *visit) repeatWarnings() {
	if !v.lookout.Guarding() || v.lifted() {
		return
	}
	var uses []session.RivalUse
	for _, call := range v.actions.calls {
		if call.Found {
			// As before it ran, a search counts by where it looked.
			call = agent.Call{Op: agent.Search, Paths: []string{call.Dir}}
		}
		analysis, _ := session.AnalyzeCall(call, v.shellEnv())
		uses = append(uses, v.lookout.Call(call, analysis)...)
	}
	for _, load := range v.actions.loads {
		uses = append(uses, v.lookout.Load(load)...)
	}
	for _, use := range uses {
		if use.Guard == policy.GuardWarn && !use.Undecided && !v.isPermitted(&use) {
			v.forModel = appendNew(v.forModel, rivalWords(&use))
		}
	}
}

func (v *visit) meetRivals(callID string, uses []session.RivalUse) {
	for _, use := range uses {
		switch {
		case v.isPermitted(&use):
		case use.Undecided:
			v.forUser = appendNew(v.forUser, undecidedWords(&use))
		case use.Guard == policy.GuardAsk && v.isChosen(&use):
			// Typing it has answered the question.
			v.allowRival(session.Rival{Contest: use.Contest, Copy: use.Rival})
		default:
			v.stepIn(callID, &use)
		}
	}
}

func (v *visit) stepIn(callID string, use *session.RivalUse) {
	action := v.actionFor(use.Guard)
	words := []string{rivalWords(use), howToAllowWords(use, action)}
	if use.OnlyReads {
		words = append(words, unlockWords(use))
	}
	switch action {
	case session.Deny:
		v.denials = appendNew(v.denials, words...)
	case session.Ask:
		v.questions = appendNew(v.questions, words...)
	default:
		v.forUser = appendNew(v.forUser, words[0])
		v.forModel = appendNew(v.forModel, words[0])
	}
	v.decide(session.Decision{CallID: callID, Action: action, Via: use.Via, Contest: use.Contest, Rival: use.Rival})
	v.noteMet(use)
}

// actionFor returns the nearest to a guard that the agent can do at this stage.
func (v *visit) actionFor(guard policy.Guard) string {
	switch {
	case guard == policy.GuardWarn || !v.stage.CanBlock():
		return session.Warn
	case guard == policy.GuardAsk && v.stage == agent.StageBeforeTool && v.sender.Hooks.CanAsk:
		return session.Ask
	}
	return session.Deny
}

// noteMet remembers a rival that no inventory holds, so that the person can allow it too.
func (v *visit) noteMet(use *session.RivalUse) {
	isKnown := slices.ContainsFunc(v.recalled.Met, func(met session.Rival) bool {
		return met.Contest == use.Contest && session.Handle(&met.Copy) == session.Handle(&use.Rival)
	})
	if !isKnown {
		rival := skills.Copy{Name: use.Rival.Name, Key: use.Rival.Key, Dir: use.Rival.Dir, Scope: use.Rival.Scope}
		v.remember(note{Met: []session.Rival{{Contest: use.Contest, Copy: rival}}})
	}
}
