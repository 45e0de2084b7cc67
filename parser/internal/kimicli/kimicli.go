// Package kimicli holds all that is special to Kimi CLI, the Python program that Kimi Code replaces.
package kimicli

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Kimi CLI.
var Agent = &agent.Agent{
	Name:       "kimi-cli",
	Title:      "Kimi CLI",
	Unverified: "Its format was read from the source of version 1.49.0, and never checked against a real session.",
	ConfigDir:  configDir,
	Locations:  locations,
	Recognizes: recognizes,
	NewParser:  newParser,
	Layout:     layout,
	Precedence: "Project beats personal, then come extra folders, plugins and built-in skills; " +
		".kimi beats .claude, then .codex, then .agents.",
	LoadsByReading: true,
	Shapes: []agent.Shape{
		{Suffix: ".kimi/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: "site-packages/kimi_cli/skills", Scope: schema.ScopeBundled, Transient: true},
	},
}

func configDir(host agent.Host) string { return host.Dir("KIMI_SHARE_DIR", ".kimi") }

func locations(host agent.Host) []agent.Location {
	return []agent.Location{{Dir: paths.Join(configDir(host), "sessions"), Files: []agent.FilePattern{
		{Glob: "*/*/wire.jsonl", Format: agent.Lines},
		{Glob: "*/*/subagents/*/wire.jsonl", Format: agent.Lines, Subagent: true},
	}}}
}

// recognizes passes over the first line, which is much like Kimi Code's.
func recognizes(record jsonl.Value) bool {
	return record.Get("timestamp").Int() > 0 && record.Get("message", "type").IsString() && record.Get("message", "payload").IsObject()
}
