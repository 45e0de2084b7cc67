package schema

import "time"

// Context is what all the rows of one session share. Together with the
// collector's id, which comes from the subject, Agent, Session and StartedAt
// identify the session.
type Context struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	// StartedAt is the time of the top-level transcript's first own record.
	StartedAt time.Time `json:"started_at"`
	// Machine is a keyed pseudonym, unless a name is configured.
	Machine string `json:"machine"`
	Team    string `json:"team"`
	// Repo is the repository's remote without credentials, else its folder's name.
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	// Model is the first model that answered in the top-level session.
	Model    string   `json:"model"`
	Evidence Evidence `json:"evidence"`
}

// Row is the part that every event has. Its ID is unique among the events of
// one kind in one session, and is the same whenever the transcript is reread.
type Row struct {
	ID string `json:"id"`
}

// Session is one top-level session with its subagents. Its Row.ID is the
// agent's own session id.
type Session struct {
	Row
	Cwd          string    `json:"cwd"`
	EndedAt      time.Time `json:"ended_at"`
	AgentVersion string    `json:"agent_version"`
	Source       Source    `json:"source"`
	// InputTokens includes CachedTokens. All three are the agent's own counts.
	InputTokens  uint64 `json:"input_tokens"`
	CachedTokens uint64 `json:"cached_tokens"`
	OutputTokens uint64 `json:"output_tokens"`
	// SkillsOffered counts the installed skills that were listed for the model,
	// and ListingTokens estimates what their entries cost.
	SkillsOffered uint64 `json:"skills_offered"`
	ListingTokens uint64 `json:"listing_tokens"`
	// Bare and Unlisted name the installed skills that the model got without a
	// description, or not at all.
	Bare     []string `json:"bare"`
	Unlisted []string `json:"unlisted"`
}

// Use says that a skill's content reached the model, or that its script ran.
// There is one per tool call, skill and part.
type Use struct {
	Row
	At    time.Time `json:"at"`
	Skill string    `json:"skill"`
	Dir   string    `json:"dir"`
	Scope Scope     `json:"scope"`
	// Version is a digest of the folder's files, and empty where it isn't known.
	Version  string `json:"version"`
	Via      Via    `json:"via"`
	Part     Part   `json:"part"`
	Subagent bool   `json:"subagent"`
	// Rewound is set where the user took the turn back afterwards.
	Rewound bool `json:"rewound"`
	// Target is where Dir leads if it is a link, and otherwise empty.
	Target string `json:"target"`
	// OtherRelease is set where a plugin's skill ran from another release than
	// the one that was installed.
	OtherRelease bool `json:"other_release"`
	// Tokens estimates what reached the model: the instructions, or the files read.
	Tokens uint64 `json:"tokens"`
	// File is the path inside the skill of the first script that the call ran,
	// and FileVersion its digest then, where that is known.
	File        string `json:"file"`
	FileVersion string `json:"file_version"`
	// Changed is set where the skill is known to have changed since the session began.
	Changed bool `json:"changed"`
	// ForEdit is set for a read after which the session wrote to the skill, with
	// no load or script run of it in between. Where an agent loads by reading,
	// its first read of the instructions is a load.
	ForEdit bool `json:"for_edit"`
	// Incidental is set where a search that was not aimed at the skill showed
	// lines of it. Such a use decides no verdict, request or dead weight.
	// Its key is left out when false, so that an upgrade sends no other use again.
	Incidental bool `json:"incidental,omitempty"`
}

// Failure is a load, read or run of a skill that failed or was denied. On the
// wire Skill and Dir are empty unless such a skill is installed, because a
// failed call's name is free text.
type Failure struct {
	Row
	At       time.Time `json:"at"`
	Skill    string    `json:"skill"`
	Dir      string    `json:"dir"`
	Via      Via       `json:"via"`
	Part     Part      `json:"part"`
	Why      Why       `json:"why"`
	Subagent bool      `json:"subagent"`
	// File and FileVersion are as in Use, and empty unless the script exists.
	File        string `json:"file"`
	FileVersion string `json:"file_version"`
}

// Write says that the agent created, changed or deleted files of a skill.
// There is one per tool call and skill.
type Write struct {
	Row
	At       time.Time `json:"at"`
	Skill    string    `json:"skill"`
	Dir      string    `json:"dir"`
	Scope    Scope     `json:"scope"`
	Change   Change    `json:"change"`
	Subagent bool      `json:"subagent"`
}

// Shadow says that at a session's start the agent preferred one copy of a name
// and hid another.
type Shadow struct {
	Row
	Skill         string `json:"skill"`
	Winner        string `json:"winner"`
	WinnerScope   Scope  `json:"winner_scope"`
	WinnerVersion string `json:"winner_version"`
	Loser         string `json:"loser"`
	LoserScope    Scope  `json:"loser_scope"`
	LoserVersion  string `json:"loser_version"`
	// Silent is set where the loser is the intended copy and the winner is
	// known to differ from it. Only silent shadows alert.
	Silent bool `json:"silent"`
	// Identical is set where both versions are known and equal.
	Identical bool `json:"identical"`
	// Confirmed is set where the transcript shows the winner being loaded.
	// Otherwise the winner is predicted from the agent's precedence.
	Confirmed bool `json:"confirmed"`
	// LoserRead is set where the session used the hidden copy anyway.
	LoserRead bool `json:"loser_read"`
}

// Verdict is the result of one contest in one session.
type Verdict struct {
	Row
	Contest string  `json:"contest"`
	Outcome Outcome `json:"outcome"`
	First   Side    `json:"first"`
	// Declared is set for a contest from a policy, as against an automatic one.
	Declared bool `json:"declared"`
	// Asked is set where a person's prompt asked for the contest's job.
	Asked bool `json:"asked"`
	// Deliberate is set where the person typed a rival's own, different name.
	Deliberate bool `json:"deliberate"`
	// Maintenance is set where the session wrote to a member of the contest.
	Maintenance bool `json:"maintenance"`
	// EditedFirst is set where a file was edited before any member was used.
	EditedFirst bool `json:"edited_first"`
	// Named is set where the final reply named a member that was used.
	Named bool `json:"named"`
	// Offered says how the intended copy was presented to the model.
	Offered         Offer  `json:"offered"`
	IntendedDir     string `json:"intended_dir"`
	IntendedScope   Scope  `json:"intended_scope"`
	IntendedVersion string `json:"intended_version"`
	// RivalInstalled is set where a rival was there to be chosen, used or not.
	RivalInstalled bool `json:"rival_installed"`
	// Rival names the first rival that was used. It and the three fields after
	// it are empty where none was.
	Rival        string `json:"rival"`
	RivalDir     string `json:"rival_dir"`
	RivalScope   Scope  `json:"rival_scope"`
	RivalVersion string `json:"rival_version"`
	// Guard is what the hook enforced for the contest in this session.
	Guard Guard `json:"guard"`
	// ChecksDecided counts the contest's checks that were met or broken in this
	// session, and ChecksMet the former. They spare comparisons a join.
	ChecksDecided uint16 `json:"checks_decided"`
	ChecksMet     uint16 `json:"checks_met"`
}

// Rows holds events of one session, by kind. Each field's JSON name is also
// the name of its view in ClickHouse.
type Rows struct {
	Sessions  []Session  `json:"sessions,omitempty"`
	Uses      []Use      `json:"uses,omitempty"`
	Failures  []Failure  `json:"failures,omitempty"`
	Writes    []Write    `json:"writes,omitempty"`
	Shadows   []Shadow   `json:"shadows,omitempty"`
	Verdicts  []Verdict  `json:"verdicts,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	Checks    []Check    `json:"checks,omitempty"`
	Requests  []Request  `json:"requests,omitempty"`
}

// Update carries new, revised or retracted rows of one session.
type Update struct {
	Context
	// Revision orders the versions of a row: the highest holds. Its top bit is
	// set for observed evidence, so an inferred row never replaces an observed
	// one.
	Revision uint64 `json:"revision"`
	// Retracted says that these rows no longer hold. They then carry only their
	// ID, and for a verdict its Contest.
	Retracted bool `json:"retracted,omitempty"`
	Rows
}
