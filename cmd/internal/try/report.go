package try

import "github.com/skilltail/skilltail/schema"

// Report is what an installation would change. Its JSON is a lasting format:
// keys may be added, and none may change.
type Report struct {
	Source  string       `json:"source"`
	Project string       `json:"project"`
	Into    schema.Scope `json:"into"`
	// Skills are the source's, sorted by name.
	Skills  []*Skill      `json:"skills"`
	Agents  []AgentReport `json:"agents"`
	Shadows []Shadow      `json:"shadows"`
	// SameNames are the clashes of the agents that have no fixed winner.
	SameNames []Pair `json:"same_names"`
	// Replaced are the installed copies that would be overwritten or updated.
	Replaced []Pair `json:"replaced"`
	// Rivals has the likeliest first.
	Rivals []Rival `json:"rivals"`
	// Prompts is how many past prompts were matched, and Contested how many of
	// them a new skill would compete for. That is nil where there were none to match.
	Prompts   int  `json:"prompts"`
	Contested *int `json:"contested"`
	// Safe names the skills whose verdict is Safe.
	Safe []string `json:"safe"`
	// LeftOut holds the source's skill folders that no agent would get.
	LeftOut []string `json:"left_out"`
	// PluginsElsewhere names those that a marketplace only points to. They were not tried.
	PluginsElsewhere []string `json:"plugins_elsewhere"`

	home string
}

// Verdict is the worst that was found of a skill.
type Verdict string

// The verdicts, worst first.
const (
	// Clashes is for a skill that shares its name with another, or would overwrite it.
	Clashes Verdict = "clashes"
	// Installed is for one that every agent has already.
	Installed Verdict = "installed"
	// NotLoaded is for one that every agent would reject, or has turned off.
	NotLoaded Verdict = "not-loaded"
	// Competes is for one that has a rival, or fits past requests for another.
	Competes Verdict = "competes"
	// Safe is for the rest.
	Safe Verdict = "safe"
)

// Skill is one of the source's.
type Skill struct {
	Name string `json:"skill"`
	// Path is its place in the source.
	Path string `json:"path"`
	// Keys holds, by agent, the name that it would be known by, with any plugin's prefix.
	Keys    map[string]string `json:"keys"`
	Verdict Verdict           `json:"verdict"`
	// Requests is nil where there were no prompts to match.
	Requests *Requests `json:"requests"`

	clashes, loads, isNew bool
}

// Requests counts past prompts. It holds no word of them.
type Requests struct {
	// Fits counts those that ask for the skill's job, and Contested the ones among
	// them that are requests for an installed skill.
	Fits      int `json:"fits"`
	Contested int `json:"contested"`
	// From splits Contested by that skill's name. A prompt may ask for several.
	From map[string]int `json:"from"`
}

// AgentReport is how one agent would get the source: as Plugins, or as folders in Folder.
type AgentReport struct {
	Agent   string   `json:"agent"`
	Plugins []string `json:"plugins"`
	Folder  string   `json:"folder"`
	Skills  int      `json:"skills"`
	Listing Listing  `json:"listing"`

	title string
}

// Shadow is a copy that another of its name would hide. One of the two is new.
type Shadow struct {
	Skill string `json:"skill"`
	Agent string `json:"agent"`
	// Winner and Loser are folders, and empty for a built-in. A new plugin's is its path in the source.
	Winner  string `json:"winner"`
	Loser   string `json:"loser"`
	NewWins bool   `json:"new_wins"`
}

// Pair is a new skill, and the folder of the installed one that has its name.
type Pair struct {
	Skill     string `json:"skill"`
	Agent     string `json:"agent"`
	Installed string `json:"installed"`
}

// Rival is a new skill that may do the job of an installed one.
type Rival struct {
	New       string  `json:"new"`
	Installed string  `json:"installed"`
	Score     float64 `json:"score"`
	Reason    string  `json:"reason"`
	// NewKey and InstalledKey are the names with any plugin's prefix.
	NewKey       string `json:"new_key"`
	InstalledKey string `json:"installed_key"`
	InstalledDir string `json:"installed_dir"`

	skill *Skill
}
