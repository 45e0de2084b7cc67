package agent

import "github.com/skilltail/skilltail/schema"

// Switch is an agent's own reversible way to hold a skill back. It only describes an edit.
type Switch struct {
	// Setting is what the agent calls it.
	Setting string
	// Effect is Disabled or UserOnly.
	Effect Standing
	// ByName is set where it also reaches every other copy that has the skill's key.
	ByName bool
	Form   SwitchForm
	// File is empty for SetFrontmatter, which edits the skill's own.
	File  string
	Keys  []string
	Value string
}

// SwitchForm is how a switch is written.
type SwitchForm uint8

// The forms.
const (
	// SetJSON gives the member at Keys the string Value.
	SetJSON SwitchForm = iota + 1
	// ListInJSON adds the string Value to the list at Keys.
	ListInJSON
	// AppendTOML adds the lines in Value to the file's end.
	AppendTOML
	// SetFrontmatter gives the key Setting the YAML in Value.
	SetFrontmatter
)

// DisableModelInvocation returns the switch in a skill's frontmatter that several agents heed.
func DisableModelInvocation() Switch {
	return Switch{Setting: "disable-model-invocation", Effect: UserOnly, Form: SetFrontmatter, Value: "true"}
}

// InRepository reports whether the skill's scope is project or nested.
func (s Installed) InRepository() bool {
	return s.Scope == schema.ScopeProject || s.Scope == schema.ScopeNested
}
