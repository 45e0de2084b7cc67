// Package kimifamily holds what Kimi Code has kept of its predecessor, Kimi CLI.
package kimifamily

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/harness"
)

// InstructionsFile is the file that makes a folder a skill.
const InstructionsFile = "SKILL.md"

// Wording is what either program writes in a person's name.
var Wording = harness.Wording{
	Tags:     []string{"system-reminder", "system"},
	Openings: []string{"[Imported context from "},
}

// Text returns a content's text, whether it is a string or a list of parts.
func Text(content jsonl.Value) string {
	if content.IsString() {
		return content.Str()
	}
	return strings.Join(Texts(content), "\n")
}

// Texts returns those of a list of parts that are text.
func Texts(parts jsonl.Value) (texts []string) {
	for part := range parts.Items() {
		if part.Get("type").Is("text") {
			texts = append(texts, part.Get("text").Str())
		}
	}
	return texts
}

// WithFlatSkills follows each root with the lone NAME.md files at its top, each
// of which is a skill too unless a skill's folder beside it has that name.
func WithFlatSkills(host agent.Host, roots []agent.Root) (all []agent.Root) {
	for _, root := range roots {
		all = append(all, root)
		if root.Name != "" {
			continue // the root is itself the skill
		}
		entries, _ := host.Disk.ReadDir(root.Dir) // whoever lists the root reports its faults
		for _, entry := range entries {
			name, isMarkdown := strings.CutSuffix(entry.Name(), ".md")
			if !isMarkdown || entry.IsDir() || entry.Name() == InstructionsFile || IsSkill(host, paths.Join(root.Dir, name)) {
				continue
			}
			file := paths.Join(root.Dir, entry.Name())
			all = append(all, agent.Root{Dir: file, Scope: root.Scope, Base: root.Base, MayBeSkill: true, Commands: true})
		}
	}
	return all
}

// IsSkill reports whether a folder holds a skill's instructions.
func IsSkill(host agent.Host, dir string) bool {
	_, err := host.Disk.Stat(paths.Join(dir, InstructionsFile))
	return err == nil
}
