// Package doctor examines the skills that agents find from one folder:
// which copies hide others, which skills may do the same job, and which break
// the Agent Skills specification. Given a history, it also says which
// skills go unused, and why.
package doctor

import (
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Report is the result of an examination. Its paths lie on the examined host.
type Report struct {
	// Dir is the examined folder, and Repo the root of its repository.
	Dir  string `json:"dir"`
	Repo string `json:"repo"`
	Home string `json:"-"`
	// Agents are those that were examined.
	Agents []string `json:"agents"`
	// Skills are sorted by name. Bundled skills are left out.
	Skills []Skill `json:"skills"`
	// Rivals are suggestions, the likeliest first. They are never findings.
	Rivals []Rival `json:"rivals"`
	// Findings are sorted by severity, the gravest first.
	Findings []Finding `json:"findings"`
	Listings []Listing `json:"listings"`
	// History is nil until AddHistory, which also fills each skill's Usage.
	History *History `json:"history,omitempty"`
	// Base is nil until KeepNewSince.
	Base *Base `json:"base,omitempty"`
	// TidyArguments make the suggested `skilltail tidy` look where this report did. They are safe for a shell.
	TidyArguments []string `json:"-"`

	disk disk.FS
	// rivalsGiven suggests rivals again, knowing the requests that each folder fitted.
	rivalsGiven func(requests map[string][]string) []Rival
	// leftOut counts the skills that only other agents find.
	leftOut int
}

// Skill is one folder, however many agents and links lead to it.
type Skill struct {
	Name string `json:"skill"`
	Dir  string `json:"dir"`
	// Links are the other paths by which agents find the same folder.
	Links []string `json:"links,omitempty"`
	// File is SKILL.md, or a command's file.
	File string `json:"file"`
	// DeclaredName is the frontmatter's name, or else the folder's.
	DeclaredName string       `json:"declared_name"`
	Description  string       `json:"description"`
	Scope        schema.Scope `json:"scope"`
	Version      string       `json:"version"`
	// BodyTokens is an estimate, from the length of the instructions.
	BodyTokens int `json:"body_tokens"`
	// Agents are those that search the place where the skill lies.
	Agents []Availability `json:"agents"`
	// Body is the instructions without their frontmatter.
	Body string `json:"-"`
	// Project is set for a skill that only the history led to: its repository's root.
	Project string `json:"project,omitempty"`
	Usage

	copy *skills.Copy
	// repo is where the skill was found from.
	repo skills.Repo
}

// Availability is what one agent makes of a skill.
type Availability struct {
	Agent string `json:"agent"`
	// Key is the name that the agent knows it by.
	Key      string         `json:"key"`
	Standing agent.Standing `json:"standing,omitempty"`
	// Hidden is set where the agent prefers another copy.
	Hidden bool `json:"hidden,omitempty"`

	// presented is the standing that a collector would report.
	presented schema.Standing
}

// loads reports whether the agent accepts the skill's file, whether or not
// another copy hides it.
func (a Availability) loads() bool {
	return !slices.Contains([]agent.Standing{agent.Disabled, agent.Unloadable, agent.Untrusted}, a.Standing)
}

// Rival is two skills that may do the same job.
type Rival struct {
	// A and B are folders. If only one is the team's, it is A.
	A     string `json:"a"`
	B     string `json:"b"`
	AName string `json:"a_skill"`
	BName string `json:"b_skill"`
	// Score lies between 0 and 1. It ranks, and is not a probability.
	Score  float64 `json:"score"`
	Reason string  `json:"reason"`
	// Requests counts the past requests that fitted both. It is 0 until AddHistory.
	Requests int `json:"requests,omitempty"`
	// Declared is set where a contest in the policy already covers the pair.
	Declared bool `json:"declared"`
}

// Severity is how much a finding matters.
type Severity string

// The severities, which are also SARIF's levels.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

func (s Severity) rank() int { return slices.Index([]Severity{Note, Warning, Error}, s) }

// Finding is one thing to mend. Its texts may quote a skill's files.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	// Skill and Dir are empty where the finding is about no one skill. For a
	// shadow they are the hidden copy's, and Other is the copy that hides it.
	Skill string `json:"skill"`
	Dir   string `json:"dir"`
	Other string `json:"other,omitempty"`
	File  string `json:"file"`
	// Line is 0 where the finding is about the whole file.
	Line    int    `json:"line"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Agents are those in which a clash or an overflow happens.
	Agents []string `json:"agents,omitempty"`
	// LoadedBy and RejectedBy say which agents still load a faulty skill.
	LoadedBy   []string `json:"loaded_by,omitempty"`
	RejectedBy []string `json:"rejected_by,omitempty"`

	// copies are the folders in a clash that may have more than two.
	copies []string
}

// Listing is the names and descriptions that an agent puts before its model.
type Listing struct {
	Agent      string `json:"agent"`
	Skills     int    `json:"skills"`
	Characters int    `json:"characters"`
	// Budget is in characters, and 0 where none is known.
	Budget int `json:"budget"`
	// BuiltIn is how much of the budget the agent's own skills take, beside Characters.
	BuiltIn int `json:"characters_built_in"`
}
