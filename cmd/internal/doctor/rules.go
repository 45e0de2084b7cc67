package doctor

import "slices"

// Rule names a kind of finding.
type Rule string

// The rules.
const (
	SilentShadow       Rule = "silent-shadow"
	Shadow             Rule = "shadow"
	SameName           Rule = "same-name"
	ResolvesApart      Rule = "resolves-differently"
	Unreadable         Rule = "unreadable"
	NoVersion          Rule = "no-version"
	Frontmatter        Rule = "frontmatter"
	FileName           Rule = "file-name"
	NotLoaded          Rule = "not-loaded"
	NameMissing        Rule = "name-missing"
	NameFormat         Rule = "name-format"
	NameMismatch       Rule = "name-mismatch"
	DescriptionMissing Rule = "description-missing"
	FieldTooLong       Rule = "field-too-long"
	BodyTooLong        Rule = "body-too-long"
	MissingFile        Rule = "missing-file"
	GenericName        Rule = "generic-name"
	ListingOverBudget  Rule = "listing-over-budget"
)

type ruleInfo struct {
	rule            Rule
	severity        Severity
	summary, remedy string
}

var rules = []ruleInfo{
	{SilentShadow, Error, "A differing copy hides the intended one", "Turn off the copy that wins with `skilltail tidy`, or rename it."},
	{Shadow, Warning, "One copy hides a differing one", "Turn off one copy with `skilltail tidy`, or rename it."},
	{SameName, Warning, "Differing copies share a name, and none is sure to win", "Turn off all copies but one with `skilltail tidy`, or rename them."},
	{ResolvesApart, Warning, "A name means different skills in different agents", "Keep one copy, and make the others links to it."},
	{Unreadable, Error, "A skill, folder or policy can't be read", "Mend the file, or its permissions."},
	{NoVersion, Warning, "A skill's folder can't be digested", "Move large or unreadable files out of the folder."},
	{Frontmatter, Error, "The frontmatter is missing or malformed", "Start the file, in UTF-8, with name and description between two --- lines; quote values that hold punctuation."},
	{FileName, Error, "SKILL.md is in another letter case", "Rename the file to SKILL.md."},
	{NotLoaded, Error, "An agent refuses a skill that meets the specification", "Make SKILL.md a plain file, not a link, and check what the agent asks of its frontmatter."},
	{NameMissing, Error, "The frontmatter has no name", "Add the folder's name as name."},
	{NameFormat, Warning, "The name breaks the specification's format", "Use at most 64 lower-case letters, digits and single inner hyphens."},
	{NameMismatch, Warning, "The name is not the folder's", "Make them equal: some agents go by the folder, and others by the frontmatter."},
	{DescriptionMissing, Error, "The frontmatter has no description", "Add a description that says what the skill does and when to use it."},
	{FieldTooLong, Warning, "A field is longer than the specification allows", "Shorten it, and move the detail into the body."},
	{BodyTooLong, Note, "The instructions are over about 5,000 tokens", "Move detail into files that the instructions point to."},
	{MissingFile, Warning, "The instructions point to a file that is not there", "Add the file, or mend the path."},
	{GenericName, Note, "The name says little, and is likely to clash", "Add what the skill works on to its name."},
	{ListingOverBudget, Warning, "The skills' descriptions don't fit the agent's budget", "Shorten descriptions, or remove skills that you don't use."},
}

// isStyle reports whether the rule is about how a skill is written, and not about whether it works.
func (r Rule) isStyle() bool {
	return slices.Contains([]Rule{NameFormat, NameMismatch, FieldTooLong, BodyTooLong, GenericName}, r)
}

// about returns a finding of the rule, with no place yet.
func (r Rule) about(message string) Finding {
	finding := Finding{Rule: r, Message: message}
	for _, info := range rules {
		if info.rule == r {
			finding.Severity, finding.Remedy = info.severity, info.remedy
		}
	}
	return finding
}

// in returns a finding of the rule at a line of a skill's file.
func (r Rule) in(s *Skill, line int, message string) Finding {
	finding := r.about(message)
	finding.Skill, finding.Dir, finding.File, finding.Line = s.Name, s.Dir, s.File, line
	return finding
}
