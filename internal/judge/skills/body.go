package skills

import (
	"hash/maphash"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/base/disk"
)

// This file recognises a skill by its body, where a transcript holds nothing else of it.

// minBodyBytes is the least text that tells a skill from chance.
const minBodyBytes = 20

var (
	lineSeed = maphash.MakeSeed()
	// placeholder is where an agent puts what was typed after a skill's name.
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(ARGUMENTS|\d)`) })
)

// bodyLine stands for a line that is not blank, so that no text is kept.
type bodyLine struct {
	hash uint64
	// size is 0 for a line with a placeholder, which may become any text.
	size int
}

func hashLine(line string) uint64 { return maphash.String(lineSeed, strings.TrimSpace(line)) }

func (f *Finder) bodyOf(c *Copy) []bodyLine {
	if c.Dir == "" {
		return nil
	}
	folder := f.readFolder(c.Dir)
	if folder == nil {
		return nil
	}
	return folder.body.get("", func() (lines []bodyLine) {
		// A file that can't be read was reported when the folder was.
		data, _ := f.host.Disk.ReadFile(folder.instructions, MaxSkillFileBytes)
		_, _, body, _ := splitFrontmatter(string(disk.PlainText(data)))
		for line := range strings.Lines(body) {
			line = strings.TrimSpace(line)
			if strings.Contains(line, "$") && placeholder().MatchString(line) {
				lines = append(lines, bodyLine{})
			} else if line != "" {
				lines = append(lines, bodyLine{hash: hashLine(line), size: len(line)})
			}
		}
		return lines
	})
}

// Opening returns the copy with the longest body that text starts with, or nil,
// and the text that is not the body's.
func (f *Finder) Opening(inv *Inventory, text string) (opening *Copy, rest string) {
	longest := minBodyBytes - 1
	for i := range inv.Copies {
		c := &inv.Copies[i]
		size, after := cutBody(text, f.bodyOf(c))
		if size > longest && c.Loadable() {
			opening = c
			longest = size
			rest = after
		}
	}
	return opening, strings.TrimSpace(rest)
}

// cutBody returns a size of 0 unless text starts with all of the body.
func cutBody(text string, body []bodyLine) (size int, rest string) {
	for _, want := range body {
		var line string
		line, text, _ = strings.Cut(strings.TrimSpace(text), "\n")
		if want.size > 0 && hashLine(line) != want.hash {
			return 0, ""
		}
		size += want.size
	}
	return size, text
}

// Quoted returns the copies of which text holds most of the body. Hooks trim what
// they inject, so it needn't be all. Each line speaks for one copy only, since
// the skills of a pack often share a long preamble.
func (f *Finder) Quoted(inv *Inventory, text string) (quoted []*Copy) {
	unclaimed := map[uint64]bool{}
	for line := range strings.Lines(text) {
		unclaimed[hashLine(line)] = true
	}
	for {
		best := f.bestQuoted(inv, unclaimed)
		if best == nil {
			return quoted
		}
		quoted = append(quoted, best)
		for _, line := range f.bodyOf(best) {
			delete(unclaimed, line.hash)
		}
	}
}

// bestQuoted weighs the bytes of a body that are among the lines against those
// that aren't. Among equals a frontmatter's name decides, and then precedence.
func (f *Finder) bestQuoted(inv *Inventory, lines map[uint64]bool) (best *Copy) {
	bestLead := 0
	for i := range inv.Copies {
		c := &inv.Copies[i]
		var held, lacking int
		for _, line := range f.bodyOf(c) {
			if lines[line.hash] {
				held += line.size
			} else {
				lacking += line.size
			}
		}
		lead := held - lacking
		if lead > 0 && lines[hashLine("name: "+c.Name)] {
			lead++
		}
		if held >= minBodyBytes && lead > bestLead {
			best = c
			bestLead = lead
		}
	}
	return best
}
