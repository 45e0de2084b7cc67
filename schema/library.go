package schema

import "time"

// Standing says whether and how an agent presents an installed copy.
type Standing string

// The standings. StandingNameOnly is listed without its description, and
// StandingUserOnly can be typed but is not listed.
const (
	StandingOffered    Standing = "offered"
	StandingNameOnly   Standing = "name-only"
	StandingUserOnly   Standing = "user-only"
	StandingDisabled   Standing = "disabled"
	StandingUnloadable Standing = "unloadable"
	StandingUntrusted  Standing = "untrusted"
	StandingShadowed   Standing = "shadowed"
)

// ScriptState compares a script with its skill as the machine first saw it.
type ScriptState string

// The states.
const (
	ScriptOriginal ScriptState = "original"
	ScriptNew      ScriptState = "new"
	ScriptChanged  ScriptState = "changed"
)

// Install is one state of one copy in a library, which is what one agent finds
// in one repository. It is sent when the state is first seen, and when it ends.
//
// The view ends a state where the next one of the same Slot begins, so a
// collector that has forgotten what it sent doubles nothing.
type Install struct {
	Row
	// Slot is the same for every state of one copy in one library. A row
	// without one stands alone.
	Slot     string   `json:"slot"`
	Agent    string   `json:"agent"`
	Repo     string   `json:"repo"`
	Skill    string   `json:"skill"`
	Dir      string   `json:"dir"`
	Scope    Scope    `json:"scope"`
	Version  string   `json:"version"`
	Standing Standing `json:"standing"`
	// The three counts are estimates: bytes / 4. ListingTokens is 0 unless listed.
	ListingTokens      uint64    `json:"listing_tokens"`
	InstructionsTokens uint64    `json:"instructions_tokens"`
	ResourceTokens     uint64    `json:"resource_tokens"`
	ModifiedAt         time.Time `json:"modified_at"`
	Since              time.Time `json:"since"`
	// Until is when the state was seen to have ended. It equals Since while
	// Current is set.
	Until   time.Time `json:"until"`
	Current bool      `json:"current"`
}

// Script is one digest of one script of an installed copy.
type Script struct {
	Row
	Skill string `json:"skill"`
	Dir   string `json:"dir"`
	Scope Scope  `json:"scope"`
	// Repo is empty for a copy that lies in no repository.
	Repo string `json:"repo"`
	// File is the script's path inside the skill.
	File        string      `json:"file"`
	FileVersion string      `json:"file_version"`
	Since       time.Time   `json:"since"`
	State       ScriptState `json:"state"`
}

func (r *Install) check(c *checker) {
	c.text("slot", r.Slot)
	c.required("agent", r.Agent)
	c.location("repo", r.Repo)
	c.required("skill", r.Skill)
	c.copy("", r.Dir, r.Scope, r.Version)
	oneOf(c, "standing", r.Standing, StandingOffered, StandingNameOnly, StandingUserOnly, StandingDisabled, StandingUnloadable, StandingUntrusted, StandingShadowed)
	c.time("modified_at", r.ModifiedAt)
	c.time("since", r.Since)
	c.time("until", r.Until)
}

func (r *Script) check(c *checker) {
	c.required("skill", r.Skill)
	c.copy("", r.Dir, r.Scope, "")
	c.location("repo", r.Repo)
	c.required("file", r.File)
	c.script(r.File, r.FileVersion)
	c.time("since", r.Since)
	oneOf(c, "state", r.State, ScriptOriginal, ScriptNew, ScriptChanged)
}

func (c *checker) script(file, version string) {
	c.location("file", file)
	c.text("file_version", version)
}
