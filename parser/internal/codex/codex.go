// Package codex holds all that is special to Codex.
package codex

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Codex.
var Agent = &agent.Agent{
	Name:       "codex",
	Title:      "Codex",
	ConfigDir:  configDir,
	Locations:  locations,
	Recognizes: recognizes,
	NewParser:  newParser,
	Layout:     layout,
	Switches:   switches,
	PluginsIn:  pluginsIn,
	Precedence: "No copy wins: all are listed for the model to choose from, and a typed $name that fits two loads neither.",
	Shapes: []agent.Shape{
		{Suffix: ".codex/skills/.system", Scope: schema.ScopeBundled},
		{Suffix: ".codex/plugins/cache/*/*/*/skills", Scope: schema.ScopePlugin},
		{Suffix: "etc/codex/skills", Scope: schema.ScopeManaged},
		{Suffix: ".codex/skills"},
		{Suffix: ".agents/skills"},
	},
	Hooks:          hooks,
	LoadsByReading: true,
}

func configDir(host agent.Host) string { return host.Dir("CODEX_HOME", ".codex") }

// locations may give one thread twice, while it is being archived or
// compressed. Its records carry their own ids, so nothing counts twice.
func locations(host agent.Host) []agent.Location {
	files := []agent.FilePattern{
		{Glob: "**/rollout-*.jsonl", Format: agent.Lines},
		{Glob: "**/rollout-*.jsonl.zst", Format: agent.ZstdLines},
	}
	return []agent.Location{
		{Dir: paths.Join(configDir(host), "sessions"), Files: files},
		{Dir: paths.Join(configDir(host), "archived_sessions"), Files: files},
	}
}

func recognizes(record jsonl.Value) bool {
	kind := record.Get("type")
	return record.Get("payload").IsObject() &&
		(kind.Is("session_meta") || kind.Is("turn_context") || kind.Is("response_item") || kind.Is("event_msg"))
}
