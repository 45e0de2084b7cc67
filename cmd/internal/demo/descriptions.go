package demo

import "strings"

// descriptions are what the collectors match prompts against, so a rival's says
// the same job in its own words.
var descriptions = map[string]string{
	"deploy":         "Deploy a branch to staging or production, and watch the rollout. Use when asked to deploy or ship a build.",
	"ship-it":        "Deploy the current branch to staging or production in one step. Use to ship or deploy a build.",
	"review-pr":      "Review an open PR against the team's checklist. Use when asked to review a pull request or a diff.",
	"quick-review":   "Review a pull request or a diff in a minute. Use for a quick review of an open PR.",
	"db-migrate":     "Write and apply a db migration. Use when asked to migrate the database, or to add a column or a table.",
	"release-notes":  "Write the release notes from the merged changes. Use when asked for release notes or a changelog.",
	"changelog":      "Write a changelog or release notes from the merged changes. Use when asked for release notes.",
	"write-tests":    "Write tests for a change, with the team's fixtures. Use when asked to write or add unit tests.",
	"tdd":            "Write tests for a change first, and then make them pass. Use when asked to write unit tests.",
	"a11y-audit":     "Run an a11y audit of a page or a form: labels, contrast and focus order. Use for accessibility checks.",
	"terraform-plan": "Plan a terraform change and explain what it would replace. Use when asked for a terraform plan.",
	"infra-helper":   "Plan and apply a terraform change. Use when asked for a terraform plan, or to change infra.",

	readOnlySkill:   "What the person on call does in an incident, by symptom.",
	ignoredSkill:    "Cut a tarball for the retired on-premises edition.",
	passedOverSkill: "Check the licenses of dependencies against the allowed list. Use when asked for a license check.",
	nameOnlySkill:   "The tone and spelling of marketing copy.",
	disabledSkill:   "The former on-call rota and its phone tree.",
	hiddenSkill:     "Record who approved each ledger entry.",
	twinSkills[0]:   "Save a checkpoint: a hand-over note on the work so far. Use when asked to save progress.",
	twinSkills[1]:   "Save a checkpoint of the work so far, as a commit with a hand-over note. Use when asked to save progress.",
}

// description makes one up for a skill that an agent wrote.
func description(skill string) string {
	if text, ok := descriptions[skill]; ok {
		return text
	}
	return "An agent's own lessons on how to " + strings.ReplaceAll(skill, "-", " ") + "."
}
