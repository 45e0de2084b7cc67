package skills

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltail/skilltail/schema"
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
	cost := Cost{Description: len(doc.listedText()), Instructions: len(doc.Body)}
	for _, file := range files {
		if !strings.EqualFold(file.Rel, InstructionsFile) {
			cost.Resources += file.Size
		}
	}
	return cost
}

// listedText is what follows a skill's name in a listing.
func (d Document) listedText() string { return d.Fields["description"] + d.Fields["when_to_use"] }

// cutAt returns how many bytes of text a limit in characters keeps, and 0 if it cuts nothing.
func cutAt(text string, limit int) int {
	if limit <= 0 || utf8.RuneCountInString(text) <= limit {
		return 0
	}
	return len(string([]rune(text)[:limit]))
}

// listed returns how many of a description's bytes the agent lists.
func (c *Copy) listed(size int) int { return min(size, cmp.Or(c.ListedBytes, size)) }

// ListingTokens estimates the copy's entry in the list that a model chooses
// from. It is 0 for a standing that has no entry.
func (c *Copy) ListingTokens(standing schema.Standing) uint64 {
	return Tokens(entrySize(standing, len(c.Key), c.listed(c.Cost.Description)))
}

// ListingCharacters measures the same entry in the unit of the agents' budgets.
// Doc is the copy's own.
func (c *Copy) ListingCharacters(standing schema.Standing, doc Document) int {
	text := doc.listedText()
	return entrySize(standing, utf8.RuneCountInString(c.Key), utf8.RuneCountInString(text[:c.listed(len(text))]))
}

// entrySize leaves out the punctuation around an entry, which differs by agent.
func entrySize(standing schema.Standing, name, description int) int {
	switch standing {
	case schema.StandingOffered:
		return name + description
	case schema.StandingNameOnly:
		return name
	}
	return 0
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
