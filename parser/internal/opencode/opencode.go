// Package opencode holds all that is special to OpenCode.
//
// OpenCode has three stores with the same sessions, messages and parts: a SQLite
// database, export files, and the JSON files of releases before the database.
// They share their ids, so what is in several of them counts once.
//
// OpenCode 2 writes to other tables of the same database. A session there is a
// list of entries, and a model request is one entry with all its parts.
package opencode

import (
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes OpenCode.
var Agent = &agent.Agent{
	Name:               "opencode",
	Title:              "OpenCode",
	ConfigDir:          configDir,
	Locations:          locations,
	Recognizes:         isExport,
	NewParser:          func(host agent.Host, file string) agent.Parser { return &documentParser{host: host, file: file} },
	ReadDatabase:       readDatabase,
	RecognizesDatabase: func(file string) bool { return sqlitedb.HasTable(file, "part", "session_message") },
	Layout:             layout,
	Switches:           switches,
	Hooks:              hooks,
	Precedence:         "There is no fixed winner: all copies are read at once, and the last to arrive hides the others.",
	OutputNotes:        agent.Notes{Lines: []string{"No files found", "No matches found", "(no output)"}},
	Shapes: []agent.Shape{
		{Suffix: ".opencode/skills"},
		{Suffix: ".opencode/skill"},
		{Suffix: ".config/opencode/skills", Scope: schema.ScopePersonal},
		{Suffix: ".config/opencode/skill", Scope: schema.ScopePersonal},
		{Suffix: ".agents/skills"},
		{Suffix: ".claude/skills"},
		{Suffix: ".cache/opencode/node_modules/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".cache/opencode/node_modules/*/*/skills", Scope: schema.ScopePlugin},
	},
}

func locations(host agent.Host) []agent.Location {
	data := paths.Join(host.Dir("XDG_DATA_HOME", ".local/share"), "opencode")
	standard := agent.Location{Dir: data, Files: []agent.FilePattern{
		{Glob: "opencode.db", Format: agent.Database},
		{Glob: "opencode-*.db", Format: agent.Database},
		{Glob: "storage/session/*/*.json", Format: agent.Document},
	}}
	chosen := host.Getenv("OPENCODE_DB")
	if chosen == "" || chosen == ":memory:" {
		return []agent.Location{standard}
	}
	file := paths.Resolve(data, chosen)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)
	pattern := agent.FilePattern{Glob: literal.Replace(path.Base(file)), Format: agent.Database}
	if paths.Parent(file) == data {
		standard.Files = append(standard.Files, pattern)
		return []agent.Location{standard}
	}
	return []agent.Location{standard, {Dir: paths.Parent(file), Files: []agent.FilePattern{pattern}}}
}
