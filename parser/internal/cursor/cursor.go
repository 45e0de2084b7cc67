// Package cursor holds all that is special to Cursor. Its format is not
// documented, and is known here only from transcripts that people have published.
package cursor

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// Agent describes Cursor.
var Agent = &agent.Agent{
	Name:  "cursor",
	Title: "Cursor",
	Unverified: "Its transcripts hold no results, so a read that failed or was denied counts as a use, " +
		"and no recorded session confirms that every use is found.",
	ConfigDir:      configDir,
	Locations:      locations,
	Recognizes:     recognizes,
	NewParser:      newParser,
	Layout:         layout,
	Precedence:     "Cursor doesn't say which of two copies it prefers, so either may be used.",
	LoadsByReading: true,
	Shapes: []agent.Shape{
		{Suffix: ".cursor/skills"},
		{Suffix: ".agents/skills"},
		{Suffix: ".cursor/skills-cursor", Scope: schema.ScopeBundled},
		{Suffix: ".cursor/plugins/cache/*/*/*/skills", Scope: schema.ScopePlugin},
	},
	Hooks: hooks,
}

func configDir(host agent.Host) string { return paths.Join(host.Home, ".cursor") }

func locations(host agent.Host) []agent.Location {
	const transcripts = "*/" + transcriptsFolder
	return []agent.Location{{Dir: paths.Join(configDir(host), "projects"), Files: []agent.FilePattern{
		{Glob: transcripts + "/*.jsonl", Format: agent.Lines},
		{Glob: transcripts + "/*/*.jsonl", Format: agent.Lines},
		{Glob: transcripts + "/*/" + subagentsFolder + "/*.jsonl", Format: agent.Lines, Subagent: true},
	}}}
}

// recognizes knows a message by its having a role beside it and no type.
func recognizes(record jsonl.Value) bool {
	role := record.Get("role")
	return (role.Is("user") || role.Is("assistant")) && !record.Get("type").Exists() &&
		record.Get("message", "content").IsArray() && !record.Get("message", "role").Exists()
}

// layout names no winner, as none is known. Nor does anything tell which of the cached plugins are on.
func layout(host agent.Host, place agent.Place) agent.Layout {
	shared := []string{".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"}
	l := agent.Layout{Clash: agent.AllListed, Standing: standing}
	if place.Cwd != "" {
		for _, rel := range shared {
			l.Roots = append(l.Roots, agent.ProjectRoot(place.Cwd, rel))
		}
	}
	for _, rel := range shared {
		l.Roots = append(l.Roots, agent.Root{Dir: paths.Join(host.Home, rel), Scope: schema.ScopePersonal})
	}
	return l
}

func standing(skill agent.Installed) agent.Standing {
	if strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true") {
		return agent.UserOnly
	}
	return agent.Offered
}
