// Package gemini holds all that is special to Gemini CLI.
package gemini

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// builtinRoot ends the path of the folder with the skills that the program ships.
const builtinRoot = "bundle/builtin"

// Agent describes Gemini CLI.
var Agent = &agent.Agent{
	Name:        "gemini-cli",
	Title:       "Gemini CLI",
	ConfigDir:   configDir,
	Locations:   locations,
	Recognizes:  recognizes,
	NewParser:   func(host agent.Host, path string) agent.Parser { return &parser{host: host, file: path} },
	Layout:      layout,
	Switches:    switches,
	PluginsIn:   pluginsIn,
	Precedence:  "In a trusted folder project beats personal, then come extensions and built-ins; .agents beats .gemini.",
	OutputNotes: agent.Notes{Lines: []string{"(empty)"}, Prefixes: []string{"No matches found"}},
	Shapes: []agent.Shape{
		{Suffix: ".gemini/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: ".gemini/extensions/*/skills", Scope: schema.ScopePlugin},
		{Suffix: "gemini-cli/" + builtinRoot, Scope: schema.ScopeBundled, Transient: true},
	},
	Hooks: hooks,
}

// homeDir is what the program takes for ~.
func homeDir(host agent.Host) string { return paths.Clean(host.Dir("GEMINI_CLI_HOME", ".")) }

func configDir(host agent.Host) string { return paths.Join(homeDir(host), ".gemini") }

func locations(host agent.Host) []agent.Location {
	files := []agent.FilePattern{
		{Glob: "*/chats/*.jsonl", Format: agent.Lines},
		{Glob: "*/chats/*.json", Format: agent.Document},
		{Glob: "*/chats/*/*.jsonl", Format: agent.Lines, Subagent: true},
		{Glob: "*/chats/*/*.json", Format: agent.Document, Subagent: true},
	}
	return []agent.Location{
		{Dir: paths.Join(configDir(host), "tmp"), Files: files},
		{Dir: paths.Join(homeDir(host), ".cache/.gemini/tmp"), Files: files}, // under the macOS sandbox
	}
}

func recognizes(record jsonl.Value) bool {
	// Early releases of Qwen Code, a fork, wrote the same header.
	for message := range record.Get("messages").Items() {
		if message.Get("type").Is("qwen") {
			return false
		}
	}
	return record.Get("sessionId").IsString() && record.Get("projectHash").IsString() ||
		record.Get("type").Is("gemini") && record.Get("id").IsString()
}
