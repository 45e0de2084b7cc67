package explain

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// Diff is what turns one copy into another.
type Diff struct {
	From  string     `json:"from"`
	To    string     `json:"to"`
	Files []FileDiff `json:"files"`
}

// FileDiff is one file that is not the same in both copies.
type FileDiff struct {
	File string `json:"file"`
	// Change is added, removed, changed, or unread for a file that could not be compared.
	Change string `json:"change"`
	// Unified is the diff of a changed text file, unsanitised.
	Unified string `json:"unified"`
}

// compareCopies gives one diff for each version other than the first copy's.
func compareCopies(machine *transcript.Machine, copies []Copy) []Diff {
	diffs, seen := []Diff{}, map[string]bool{}
	for i, c := range copies {
		if i > 0 && c.Dir != "" && (c.Version == "" || !seen[c.Version]) {
			diffs = append(diffs, compare(machine, copies[0].installed, c.installed))
		}
		seen[c.Version] = true
	}
	return diffs
}

func compare(machine *transcript.Machine, from, to *skills.Copy) Diff {
	diff := Diff{From: from.Dir, To: to.Dir, Files: []FileDiff{}}
	before, after := filesOf(machine.Skills, from), filesOf(machine.Skills, to)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		file := FileDiff{File: name, Change: "changed"}
		switch {
		case before[name] == "":
			file.Change = "added"
		case after[name] == "":
			file.Change = "removed"
		default:
			old, oldErr := machine.Host.Disk.ReadFile(before[name], skills.MaxSkillFileBytes)
			changed, changedErr := machine.Host.Disk.ReadFile(after[name], skills.MaxSkillFileBytes)
			oldText, changedText := disk.PlainText(old), disk.PlainText(changed)
			switch {
			case oldErr != nil || changedErr != nil:
				file.Change = "unread"
			case bytes.Equal(oldText, changedText):
				continue
			case !isText(oldText) || !isText(changedText):
			case name == skills.InstructionsFile || isOwn(machine.Host.Disk, from, before[name]) && isOwn(machine.Host.Disk, to, after[name]):
				file.Unified = udiff.Unified("a/"+name, "b/"+name, string(oldText), string(changedText))
			}
		}
		if name == skills.InstructionsFile {
			diff.Files = slices.Insert(diff.Files, 0, file)
		} else {
			diff.Files = append(diff.Files, file)
		}
	}
	return diff
}

// filesOf maps the names of a copy's files to their paths.
func filesOf(finder *skills.Finder, c *skills.Copy) map[string]string {
	if !c.HasFolder() {
		return map[string]string{skills.InstructionsFile: c.Real}
	}
	found := map[string]string{}
	_, files := finder.Document(c)
	for _, file := range files {
		name := file.Rel
		if strings.EqualFold(name, skills.InstructionsFile) {
			name = skills.InstructionsFile
		}
		found[name] = paths.Join(c.Real, file.Rel)
	}
	return found
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// isOwn is false for a dotfile, and for a link out of the skill. Either may
// hold secrets, and explanations get pasted into chats and tickets.
func isOwn(d disk.FS, c *skills.Copy, file string) bool {
	resolved, err := d.Real(file)
	rel, inside := paths.Within(c.Real, resolved)
	return err == nil && inside && !strings.Contains("/"+rel, "/.")
}
