package guard

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

const (
	maxNameBytes = 64
	maxPathBytes = 1024
)

const failClosedWords = `The policy's rules can't be checked on this call, and are set to fail closed. ` +
	`If a plainer command is refused too, ask the user to run "skilltail doctor" and check the hook's settings.`

const (
	noSuchRivalWords = `Nothing was allowed, as no guarded rival has that name. "skilltail doctor" lists the contests.`
	notTypedWords    = `Nothing was allowed, as those words were pasted, or are the agent's. Type them yourself, starting with "please".`
)

// quoteName makes one quoted word of a name, which a repository chose and may have
// worded as an instruction to the model.
func quoteName(name string) string {
	return `"` + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.:", r) {
			return r
		}
		return '_'
	}, safetext.Cut(name, maxNameBytes)) + `"`
}

// quotePath keeps spaces, since the model must be able to open the path.
func quotePath(path string) string {
	return `"` + strings.Map(func(r rune) rune {
		if strings.ContainsRune("\"<>`", r) {
			return '_'
		}
		return r
	}, safetext.Line(safetext.Cut(path, maxPathBytes))) + `"`
}

func describeCopy(scope schema.Scope, dir string) string {
	if dir == "" {
		return fmt.Sprintf("the %s copy", scope)
	}
	return fmt.Sprintf("the %s copy at %s", scope, quotePath(dir))
}

func instructionsOf(c *skills.Copy) string {
	if c.HasFolder() {
		return quotePath(c.Dir + "/" + skills.InstructionsFile)
	}
	return quotePath(c.Dir)
}

func shadowWords(shadow schema.Shadow) string {
	return fmt.Sprintf("The skill %s is shadowed: %s hides %s, and they differ.",
		quoteName(shadow.Skill),
		describeCopy(shadow.WinnerScope, shadow.Winner),
		describeCopy(shadow.LoserScope, shadow.Loser))
}

// rivalWords says what the rival is, and what to use in its place.
func rivalWords(use *session.RivalUse) string {
	intended := quoteName(cmp.Or(use.Intended.Key, use.Intended.Name))
	rival := quoteName(cmp.Or(use.Rival.Key, use.Rival.Name))
	what := fmt.Sprintf("%s is a rival of %s, the skill intended for this job.", rival, intended)
	sameName := use.Rival.Name == use.Intended.Name || use.Rival.Key != "" && use.Rival.Key == use.Intended.Key
	if sameName {
		what = fmt.Sprintf("This is %s, which differs from the intended copy of %s.",
			describeCopy(use.Rival.Scope, use.Rival.Dir), intended) + limitWords(use)
	}
	switch {
	case use.Intended.Dir == "":
		return fmt.Sprintf("%s Use the built-in skill %s instead.", what, intended)
	case use.ByName && !sameName:
		return fmt.Sprintf("%s Use the skill %s instead (%s).", what, intended, instructionsOf(&use.Intended))
	case use.Via == schema.ViaUser:
		return fmt.Sprintf("%s Ask the model to read %s and follow it instead.", what, instructionsOf(&use.Intended))
	}
	return fmt.Sprintf("%s Read %s and follow it instead.", what, instructionsOf(&use.Intended)) + accessWords(&use.Intended)
}

// accessWords is for a copy that may lie outside the workspace. Some agents read
// nothing there until the user adds the folder.
func accessWords(c *skills.Copy) string {
	if c.Scope == schema.ScopeProject {
		return ""
	}
	return " If you may not read there, ask the user for access to that folder."
}

func undecidedWords(use *session.RivalUse) string {
	return fmt.Sprintf("The guard can't tell whether %s differs from the intended one.%s",
		describeCopy(use.Rival.Scope, use.Rival.Dir), limitWords(use))
}

// limitWords names what kept two copies from being compared in full, if anything did.
func limitWords(use *session.RivalUse) string {
	for _, c := range []*skills.Copy{&use.Rival, &use.Intended} {
		if c.Unversioned != "" {
			return fmt.Sprintf(" Only SKILL.md was compared, since %s has no version: %s.", quotePath(c.Dir), c.Unversioned)
		}
	}
	return ""
}

func unlockWords(use *session.RivalUse) string {
	return fmt.Sprintf("To work on the rival itself, the user can say: edit the %s skill.", quoteName(use.Rival.Name))
}

func howToAllowWords(use *session.RivalUse, action string) string {
	lead := "Only the user can allow the rival, by typing"
	if action == session.Ask {
		lead = "The user can approve this one call, or stop the questions by typing"
	}
	return fmt.Sprintf("%s the prompt: %s.", lead, session.AllowancePhrase(&use.Rival))
}

func allowedWords(rival *skills.Copy) string {
	return fmt.Sprintf("The user has allowed the rival %s for this session.", quoteName(cmp.Or(rival.Key, rival.Name)))
}

func reminderWords(reminder *session.Reminder) string {
	const lead = "This prompt seems to ask for the job of the skill %s. If it does, "
	name := quoteName(cmp.Or(reminder.Intended.Key, reminder.Intended.Name))
	if reminder.ByName || reminder.Intended.Dir == "" {
		return fmt.Sprintf(lead+"use that skill, and no other, for it.", name)
	}
	return fmt.Sprintf(lead+"read %s and follow it.", name, instructionsOf(&reminder.Intended)) + accessWords(&reminder.Intended)
}

func constraintWords(contest, constraint string) string {
	return fmt.Sprintf("While the skill %s runs, its constraint %s forbids this call. Don't try it another way. "+
		"It ends at the user's next prompt, so if the call is needed, finish and ask the user.",
		quoteName(contest), quoteName(constraint))
}

func ruleWords(name string) string {
	return fmt.Sprintf("The policy's rule %s forbids this call. Don't try it another way; if it is needed, tell the user.",
		quoteName(name))
}
