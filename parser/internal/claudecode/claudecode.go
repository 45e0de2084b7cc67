// Package claudecode holds all that is special to Claude Code.
package claudecode

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Claude Code.
var Agent = &agent.Agent{
	Name:       "claude-code",
	Title:      "Claude Code",
	ConfigDir:  configDir,
	Locations:  locations,
	Recognizes: recognizes,
	NewParser:  func(agent.Host, string) agent.Parser { return new(parser) },
	Layout:     layout,
	Switches:   switches,
	PluginsIn:  pluginsIn,
	Precedence: "Managed beats personal, personal beats project, then come command files, built-ins and synced skills; a plugin's skill has a name of its own.",
	Hooks:      hooks,
	// As on Haiku 4.5. A model with a context of a million tokens gets about 30,000.
	ListingBudget:  8000,
	BundledListing: bundledListing,
	PluginManifest: pluginManifest,
	OutputNotes: agent.Notes{
		Lines:    []string{"No matches found", "No files found", "(Bash completed with no output)"},
		Prefixes: []string{"Exit code ", "Shell cwd was reset to "},
	},
	Shapes: []agent.Shape{
		{Suffix: ".claude/skills"},
		{Suffix: ".claude/commands", Commands: true},
		{Suffix: "plugins/cache/*/*/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".claude/plugins/cache/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".claude/plugins/marketplaces/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".claude/plugins/marketplaces/*/*/skills", Scope: schema.ScopePlugin},
		{Suffix: ".claude/plugins/marketplaces/*/*/*/skills", Scope: schema.ScopePlugin},
		{Suffix: "bundled-skills/*/*", Scope: schema.ScopeBundled, Transient: true},
	},
}

func configDir(host agent.Host) string { return host.Dir("CLAUDE_CONFIG_DIR", ".claude") }

func locations(host agent.Host) []agent.Location {
	return []agent.Location{{Dir: paths.Join(configDir(host), "projects"), Files: []agent.FilePattern{
		{Glob: "*/agent-*.jsonl", Format: agent.Lines, Subagent: true},
		{Glob: "*/*.jsonl", Format: agent.Lines},
		{Glob: "*/*/subagents/**/agent-*.jsonl", Format: agent.Lines, Subagent: true},
	}}}
}

func recognizes(record jsonl.Value) bool {
	kind := record.Get("type")
	return record.Get("sessionId").IsString() &&
		((kind.Is("user") || kind.Is("assistant")) && record.Get("message", "content").Exists() || kind.Is("attachment") ||
			kind.Is("system") && record.Get("content").IsString())
}
