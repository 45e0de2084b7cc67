// Package schema defines what a collector sends and what ClickHouse stores:
// the events, their validation, the versioned envelope, the NATS subjects and
// the migrations. docs/events.md describes every field.
package schema

// Scope says where a copy of a skill is installed.
type Scope string

// The scopes. ScopeNested lies below the repository's root, wherever the
// session started, and ScopePlugin covers extensions too.
const (
	ScopeManaged  Scope = "managed"
	ScopePersonal Scope = "personal"
	ScopeProject  Scope = "project"
	ScopeNested   Scope = "nested"
	ScopePlugin   Scope = "plugin"
	ScopeBundled  Scope = "bundled"
	ScopeUnknown  Scope = "unknown"
)

// Via is the route by which a skill was reached.
type Via string

// The routes. ViaUser is a skill that a person typed.
const (
	ViaTool    Via = "tool"
	ViaUser    Via = "user"
	ViaRead    Via = "read"
	ViaShell   Via = "shell"
	ViaPreload Via = "preload"
)

// Part is the piece of a skill that was reached.
type Part string

// The parts. Reading a script's source is PartResource; running it is PartScript.
const (
	PartInstructions Part = "instructions"
	PartResource     Part = "resource"
	PartScript       Part = "script"
)

// Why is the cause of a failure.
type Why string

// The causes.
const (
	WhyError  Why = "error"
	WhyDenied Why = "denied"
)

// Outcome says which members of a contest a session used.
type Outcome string

// The outcomes. OutcomeSubstituted means rivals only.
const (
	OutcomeIntended    Outcome = "intended"
	OutcomeSubstituted Outcome = "substituted"
	OutcomeBoth        Outcome = "both"
	OutcomeNeither     Outcome = "neither"
)

// Side is one side of a contest. It is empty where neither was used.
type Side string

// The sides.
const (
	SideIntended Side = "intended"
	SideRival    Side = "rival"
)

// Evidence says how the installed skills of a session are known.
type Evidence string

// Observed skills were inventoried within five minutes of the session's start.
// Inferred ones come from the disk as it was later.
const (
	EvidenceObserved Evidence = "observed"
	EvidenceInferred Evidence = "inferred"
)

// Offer says how an agent presented a skill to its model.
type Offer string

// The offers. OfferBare is the name without its description. OfferHidden is a
// copy that is shadowed, disabled or otherwise off the list.
const (
	OfferWhole   Offer = "whole"
	OfferBare    Offer = "bare"
	OfferHidden  Offer = "hidden"
	OfferUnknown Offer = "unknown"
)

// Change is what a write did to a skill.
type Change string

// The changes. They describe the skill, not the file: deleting one resource is
// ChangeEdited.
const (
	ChangeCreated Change = "created"
	ChangeEdited  Change = "edited"
	ChangeDeleted Change = "deleted"
)

// Source says what a session was judged from.
type Source string

// The sources. Rows from a hook log are retracted once a transcript appears.
const (
	SourceTranscript Source = "transcript"
	SourceHookLog    Source = "hook-log"
)
