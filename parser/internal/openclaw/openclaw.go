// Package openclaw holds all that is special to OpenClaw.
//
// Each of an installation's agents keeps its sessions in one SQLite database,
// and earlier releases kept a file for each. The records are of pi's family.
package openclaw

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes OpenClaw.
var Agent = &agent.Agent{
	Name:       "openclaw",
	Title:      "OpenClaw",
	ConfigDir:  stateDir,
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     layout,
	Switches:   switches,
	Precedence: "The workspace's skills wins, then its .agents/skills, ~/.agents/skills, ~/.openclaw/skills, " +
		"the workshop's, the bundled ones, and last plugins and extra folders.",
	LoadsByReading: true,
	OutputNotes: agent.Notes{
		Lines:    []string{"(no output)"},
		Prefixes: []string{"(Command exited with code "},
	},
	Shapes: []agent.Shape{
		{Suffix: ".openclaw/workspace/skills", Scope: schema.ScopeProject},
		{Suffix: ".openclaw/skills", Scope: schema.ScopePersonal},
		{Suffix: ".openclaw/agents/*/agent/workshop-skills", Scope: schema.ScopePersonal},
		{Suffix: ".openclaw/plugin-skills", Scope: schema.ScopePlugin},
		{Suffix: "node_modules/openclaw/skills", Scope: schema.ScopeBundled},
		{Suffix: "node_modules/openclaw/custodian-skills", Scope: schema.ScopeBundled},
		{Suffix: ".agents/skills"},
	},
}
