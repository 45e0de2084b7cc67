// Package openclaw holds all that is special to OpenClaw.
//
// Each of an installation's agents keeps its sessions in one SQLite database,
// and earlier releases kept a file for each. The records are of pi's family.
package openclaw

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes OpenClaw.
var Agent = &agent.Agent{
	Name:               "openclaw",
	Title:              "OpenClaw",
	ConfigDir:          stateDir,
	Locations:          locations,
	Recognizes:         isOwn,
	NewParser:          func(agent.Host, string) agent.Parser { return new(session) },
	ReadDatabase:       readDatabase,
	RecognizesDatabase: func(file string) bool { return sqlitedb.HasTable(file, "transcript_events", "auth_profile_store") },
	Layout:             layout,
	Switches:           switches,
	Hooks:              hooks,
	Precedence: "The workspace's skills folder wins, then come its .agents/skills, ~/.agents/skills, ~/.openclaw/skills, " +
		"the workshop, bundled skills, plugins and extra folders.",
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

// locations leaves out the other files that lie among the sessions: trajectories,
// checkpoints and archives repeat what has been counted.
func locations(host agent.Host) []agent.Location {
	const uuid = "????????-????-????-????-????????????"
	files := []agent.FilePattern{
		{Glob: "*/agent/openclaw-agent.sqlite", Format: agent.Database},
		{Glob: "*/sessions/" + uuid + ".jsonl", Format: agent.Lines},
	}
	// A Telegram topic's file ends in its number. A * would match those other files too.
	const maxDigits = 10
	for digits := 1; digits <= maxDigits; digits++ {
		glob := "*/sessions/" + uuid + "-topic-" + strings.Repeat("[0-9]", digits) + ".jsonl"
		files = append(files, agent.FilePattern{Glob: glob, Format: agent.Lines})
	}
	return []agent.Location{{Dir: paths.Join(stateDir(host), "agents"), Files: files}}
}

// isOwn knows a header by its format, which is later than pi's, or by its folder.
func isOwn(record jsonl.Value) bool {
	const ownFormat = 4
	if cwd := record.Get("cwd"); record.Get("type").Is("session") && cwd.IsString() {
		return record.Get("version").Int() == ownFormat || strings.Contains(paths.Clean(cwd.Str()), "/.openclaw/workspace")
	}
	return record.Get("message", "__openclaw").IsObject()
}
