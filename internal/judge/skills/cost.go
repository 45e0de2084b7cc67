package skills

import (
	"path"
	"slices"
	"strings"
)

// bytesPerToken is the usual rule of thumb for English text.
const bytesPerToken = 4

// Tokens estimates how many tokens a text of so many bytes has.
func Tokens[N int | int64](size N) uint64 { return uint64(max(size, 0)) / bytesPerToken }

// Cost is a copy's size in bytes at each level at which it can reach a model.
type Cost struct {
	Description int `json:"description,omitempty"`
	// Instructions is the body of SKILL.md, and Resources all the other files.
	Instructions int   `json:"instructions,omitempty"`
	Resources    int64 `json:"resources,omitempty"`
}

func costOf(doc Document, files []File) Cost {
	cost := Cost{Description: len(doc.Fields["description"]) + len(doc.Fields["when_to_use"]), Instructions: len(doc.Body)}
	for _, file := range files {
		if !strings.EqualFold(file.Rel, InstructionsFile) {
			cost.Resources += file.Size
		}
	}
	return cost
}

// ListingTokens estimates the copy's entry in the list that a model chooses from.
func (c *Copy) ListingTokens(described bool) uint64 {
	if described {
		return Tokens(len(c.Key) + c.Cost.Description)
	}
	return Tokens(len(c.Key))
}

// Scripts returns the copy's files that have a script's extension or start with
// #!, and could be read.
func (f *Finder) Scripts(c *Copy) (scripts []File) {
	if c.Dir == "" {
		return nil
	}
	if folder := f.readFolder(c.Dir); folder != nil {
		for _, file := range folder.files {
			if file.Version != "" && (file.shebang || hasScriptExtension(file.Rel)) {
				scripts = append(scripts, file)
			}
		}
	}
	return scripts
}

func hasScriptExtension(name string) bool {
	return slices.Contains([]string{
		".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".r", ".ps1", ".bat", ".cmd",
	}, strings.ToLower(path.Ext(name)))
}
