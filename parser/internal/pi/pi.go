// Package pi holds all that is special to pi.
package pi

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes pi.
var Agent = &agent.Agent{
	Name:       "pi",
	Title:      "pi",
	ConfigDir:  configDir,
	Locations:  locations,
	Recognizes: recognizes,
	NewParser:  newParser,
	Layout:     layout,
	Switches:   switches,
	Hooks:      hooks,
	PluginsIn:  pluginsIn,
	Precedence: "A trusted project's copy beats a personal one, and that beats a package's; " +
		"on each level, a path in settings beats .pi, and .pi beats .agents.",
	LoadsByReading: true,
	OutputNotes: agent.Notes{
		Lines:    []string{"(no output)", "No matches found", "Script completed", "Script failed", "Output:"},
		Prefixes: append([]string{"[Showing lines ", "[Showing last ", "Wall time "}, shellEndings...),
	},
	Shapes: []agent.Shape{
		{Suffix: ".pi/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: ".pi/agent/skills", Scope: schema.ScopePersonal},
		{Suffix: ".pi/agent/npm/node_modules/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".pi/agent/npm/node_modules/*/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".pi/agent/git/*/*/*/skills", Scope: schema.ScopePlugin},
	},
}

func configDir(host agent.Host) string { return host.Dir("PI_CODING_AGENT_DIR", ".pi/agent") }

func locations(host agent.Host) []agent.Location {
	// The usual folder has one for each project, and a chosen one holds the files themselves.
	usual := agent.Location{Dir: paths.Join(configDir(host), "sessions"), Files: []agent.FilePattern{
		{Glob: "*/*.jsonl", Format: agent.Lines},
		{Glob: "*_*.jsonl", Format: agent.Lines},
	}}
	chosen := host.Getenv("PI_CODING_AGENT_SESSION_DIR")
	if chosen == "" {
		chosen = host.ReadJSON(paths.Join(configDir(host), settingsFile)).Get("sessionDir").Str()
	}

	// A relative folder lies in each project, and those are unknown.
	if !paths.IsAbs(chosen) && !strings.HasPrefix(chosen, "~") {
		return []agent.Location{usual}
	}
	chosen = paths.ResolveHome(host.Home, host.Home, chosen)
	if chosen == usual.Dir || paths.Parent(chosen) == usual.Dir {
		return []agent.Location{usual}
	}
	return []agent.Location{usual, {Dir: chosen, Files: usual.Files[1:]}}
}

// recognizes knows a header, and a message in case the header is lost. OpenClaw's
// are alike, but for a later format and longer ids.
func recognizes(record jsonl.Value) bool {
	const lastFormat, entryIDLength = 3, 8
	if record.Get("type").Is("session") {
		return record.Get("id").IsString() && record.Get("cwd").IsString() && record.Get("version").Int() <= lastFormat
	}
	return record.Get("type").Is("message") && record.Get("message", "role").IsString() &&
		record.Get("parentId").IsString() && len(record.Get("id").Str()) == entryIDLength
}
