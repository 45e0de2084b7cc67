// Package copilot holds all that is special to GitHub Copilot CLI.
package copilot

import (
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Copilot CLI.
var Agent = &agent.Agent{
	Name:        "copilot-cli",
	Title:       "Copilot CLI",
	ConfigDir:   configDir,
	Locations:   locations,
	Recognizes:  recognizes,
	NewParser:   func(_ agent.Host, file string) agent.Parser { return &parser{Session: sessionOf(file)} },
	Layout:      layout,
	Switches:    switches,
	PluginsIn:   pluginsIn,
	Precedence:  "Project (.github, then .agents, then .claude) beats personal, personal beats plugins, and then come built-ins and command files.",
	OutputNotes: agent.Notes{Lines: []string{"No matches found."}},
	Shapes: []agent.Shape{
		{Suffix: ".github/skills"},
		{Suffix: ".copilot/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: "installed-plugins/*/*/skills", Scope: schema.ScopePlugin},
	},
	Hooks: hooks,
}

func configDir(host agent.Host) string { return host.Dir("COPILOT_HOME", ".copilot") }

func locations(host agent.Host) []agent.Location {
	return []agent.Location{{
		Dir:   paths.Join(configDir(host), "session-state"),
		Files: []agent.FilePattern{{Glob: "*/events.jsonl", Format: agent.Lines}},
	}}
}

// sessionOf returns the session id in a transcript's path, or "". It stands in
// where the one record that has the id is lost.
func sessionOf(file string) string {
	dir := path.Dir(strings.ReplaceAll(file, "\\", "/"))
	if path.Base(path.Dir(dir)) != "session-state" {
		return ""
	}
	return path.Base(dir)
}

func recognizes(record jsonl.Value) bool {
	if !record.Get("data").IsObject() || !record.Get("id").IsString() {
		return false
	}
	switch record.Get("type").Str() {
	case "session.start", "user.message", "assistant.message", "tool.execution_start", "tool.execution_complete", "skill.invoked":
		return true
	}
	return false
}
