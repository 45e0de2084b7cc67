package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// remedies returns what to do, as sentences that are safe for a terminal.
func (e *Explanation) remedies(history []session.Report) []string {
	name := safetext.Line(e.Skill)
	if len(e.Copies) == 0 {
		return []string{fmt.Sprintf("No agent finds %s from here. Install it, or name the project that has it: skilltail explain SKILL DIR.", name)}
	}
	remedies := []string{}
	add := func(remedy string) {
		if remedy != "" && !slices.Contains(remedies, remedy) {
			remedies = append(remedies, remedy)
		}
	}
	unguarded := false
	for _, view := range e.Agents {
		for _, entry := range view.Copies {
			add(e.remedyFor(&view, entry))
		}
		if len(view.Copies) == 0 && e.Copies[0].Dir != "" && latestIn(history, view.Agent, e.repoRoot) != nil {
			add(e.remedyForUnfound(&view))
		}
		unguarded = unguarded || slices.ContainsFunc(view.Contests, func(c Contest) bool { return len(c.Rivals) > 0 && c.Guard != "deny" })
	}
	for _, c := range e.Copies {
		if c.Description == "" && c.installed.HasFolder() {
			add(fmt.Sprintf("Give %s a description: the model chooses skills by it.", e.short(c.Dir)))
		}
	}
	if len(e.History.substitutes) > 0 {
		add(fmt.Sprintf("The model chose %s instead. With `skilltail tidy`, declare the contest, dismiss the pair or turn one off; "+
			"or make the descriptions say when each applies.", safetext.Line(strings.Join(e.History.substitutes, ", "))))
	}
	if e.History.unanswered > 0 {
		add(fmt.Sprintf("In %s a prompt asked for the job and no skill for it ran. Put the words that people ask with into the description.", output.Plural(e.History.unanswered, "session")))
	}
	for _, remedy := range e.requestRemedies() {
		add(remedy)
	}
	if unguarded {
		add("To have rivals refused, set `guard: deny` on the contest in .skilltail.yaml (`skilltail init` starts one), and run `skilltail hook install`.")
	}
	if len(remedies) == 0 && !e.History.chosen {
		add(fmt.Sprintf("No copy stands in the way of %s, and no session used it. `skilltail doctor` looks for rivals under other names.", name))
	}
	return remedies
}

func (e *Explanation) remedyFor(view *View, entry Entry) string {
	dir, shadow := e.short(entry.Dir), entry.HiddenBy
	switch {
	case entry.State == State(agent.Untrusted):
		return fmt.Sprintf("Trust this folder in %s, which skips %s until you do.", view.title, dir)
	case shadow != nil && shadow.Silent:
		return fmt.Sprintf("Turn off %s with `skilltail tidy`, or rename it: %s loads it in place of the intended %s.", e.short(shadow.Winner), view.title, dir)
	case shadow != nil && !shadow.Identical && entry.Dir != "" && !e.Copies[0].Intended:
		return fmt.Sprintf("If %s is the one you want in %s, turn off %s with `skilltail tidy`, or rename either.", dir, view.title, e.short(shadow.Winner))
	case entry.contested && (len(e.Diffs) > 0 || view.inventory.Clash == agent.AllListed):
		return fmt.Sprintf("Keep one copy named %s where %s looks, as it prefers none of them. Turn the others off with `skilltail tidy`, or rename them.", safetext.Line(entry.KnownAs), view.title)
	case entry.State == Bare:
		return fmt.Sprintf("%s left the description out of its listing. Shorten descriptions, or turn dead weight off with `skilltail tidy`; `skilltail doctor` shows the listing's size.", view.title)
	case e.Copies[0].Intended && !e.copyOf(entry.installed).Intended:
		return "" // a rival that is held back needs no mending
	}
	switch agent.Standing(entry.State) {
	case agent.Disabled:
		return fmt.Sprintf("Enable %s in the settings of %s, or run `skilltail tidy --undo` if tidy turned it off.", dir, view.title)
	case agent.Unloadable:
		return fmt.Sprintf("%s can't load %s. `skilltail doctor` names the fault.", view.title, dir)
	case agent.UserOnly:
		return fmt.Sprintf("In %s, %s runs only when you type its name. To let the model choose it, lift that in its frontmatter or the agent's settings.", view.title, dir)
	case agent.NameOnly:
		return fmt.Sprintf("The settings of %s list %s by name only. Remove that setting, so that the model sees its description.", view.title, dir)
	}
	return ""
}

// remedyForUnfound names a root of the scope that the first copy has.
func (e *Explanation) remedyForUnfound(view *View) string {
	scope := schema.ScopePersonal
	if e.Copies[0].installed.InRepository() {
		scope = schema.ScopeProject
	}
	for _, root := range view.inventory.Roots {
		if root.Scope == scope {
			return fmt.Sprintf("%s is used here, but doesn't look where the skill lies. Link or copy it into %s.", view.title, e.short(root.Dir))
		}
	}
	return ""
}
