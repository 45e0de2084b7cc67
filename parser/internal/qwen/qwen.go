// Package qwen holds all that is special to Qwen Code.
package qwen

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Qwen Code.
var Agent = &agent.Agent{
	Name:        "qwen-code",
	Title:       "Qwen Code",
	ConfigDir:   configDir,
	Locations:   locations,
	Recognizes:  recognizes,
	NewParser:   func(agent.Host, string) agent.Parser { return new(parser) },
	Layout:      layout,
	Switches:    switches,
	PluginsIn:   pluginsIn,
	Precedence:  "Project beats personal, and personal beats bundled; .qwen beats .agents; an extension's skill has a name of its own.",
	OutputNotes: agent.Notes{Lines: []string{"(empty)"}, Prefixes: []string{"No matches found"}},
	Shapes: []agent.Shape{
		{Suffix: ".qwen/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: ".qwen/extensions/*/skills", Scope: schema.ScopePlugin},
		{Suffix: "qwen-code/bundled", Scope: schema.ScopeBundled, Transient: true},
	},
	Hooks: hooks,
}

func configDir(host agent.Host) string { return host.Dir("QWEN_HOME", ".qwen") }

func locations(host agent.Host) []agent.Location {
	dir := configDir(host)
	if host.Getenv("QWEN_RUNTIME_DIR") != "" {
		dir = host.Dir("QWEN_RUNTIME_DIR", "")
	}
	return []agent.Location{{Dir: paths.Join(dir, "projects"), Files: []agent.FilePattern{
		{Glob: "*/chats/*.jsonl", Format: agent.Lines},
		{Glob: "*/subagents/*/agent-*.jsonl", Format: agent.Lines, Subagent: true},
	}}}
}

func recognizes(record jsonl.Value) bool {
	return record.Get("sessionId").IsString() && record.Get("uuid").IsString() &&
		(record.Get("message", "parts").IsArray() || record.Get("systemPayload").Exists())
}
