// Package kimicode holds all that is special to Kimi Code.
package kimicode

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Kimi Code.
var Agent = &agent.Agent{
	Name:       "kimi-code",
	Title:      "Kimi Code",
	ConfigDir:  configDir,
	Locations:  locations,
	Recognizes: recognizes,
	NewParser:  newParser,
	Layout:     layout,
	Switches:   switches,
	PluginsIn:  pluginsIn,
	Precedence: "Project beats personal, then come extra folders, plugins and built-in skills; .kimi-code beats .agents.",
	OutputNotes: agent.Notes{
		Lines: []string{"Command executed successfully.", "No matches found", "No non-sensitive matches found", interrupted},
		Prefixes: []string{
			exitedBadly, timedOut, "Process exited with code ", "Results truncated to ", "Filtered ",
		},
	},
	Shapes: []agent.Shape{
		{Suffix: ".kimi-code/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: ".kimi-code/plugins/managed/*/skills", Scope: schema.ScopePlugin},
	},
	Hooks: hooks,
}

func configDir(host agent.Host) string { return host.Dir("KIMI_CODE_HOME", ".kimi-code") }

func configFile(host agent.Host) string { return paths.Join(configDir(host), "config.toml") }

func locations(host agent.Host) []agent.Location {
	return []agent.Location{{Dir: paths.Join(configDir(host), "sessions"), Files: []agent.FilePattern{
		{Glob: "*/*/agents/" + mainAgent + "/wire.jsonl", Format: agent.Lines},
		{Glob: "*/*/agents/*/wire.jsonl", Format: agent.Lines, Subagent: true},
	}}}
}

// recognizes goes by shape, as Kimi CLI's log has the same name and opens much alike.
func recognizes(record jsonl.Value) bool {
	switch record.Get("type").Str() {
	case "metadata":
		return record.Get("protocol_version").IsString() && record.Get("created_at").Int() > 0
	case "profile.bind", "context.append_message", "context.append_loop_event":
		return true
	}
	return false
}
