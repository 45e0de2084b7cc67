package try

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// maxDepth is how far below the source a skill is looked for.
const maxDepth = 8

var (
	neverSearched = []string{".git", "node_modules", ".venv"}
	// sampleFolders hold skills that are not meant to be installed.
	sampleFolders = []string{"test", "tests", "testdata", "fixtures", "examples"}
)

// skillFolders returns every folder with a SKILL.md, as a path on the source's
// disk. The nearest come first, and hidden ones last.
func (s *Source) skillFolders(report fault.Reporter) (found []string) {
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		entries, err := s.disk.ReadDir(dir)
		if err != nil {
			report(fault.Fault{File: s.describe(dir), Cause: "skills can't be listed: " + disk.Cause(err).Error()})
		}
		if s.isSkill(dir, entries, report) {
			found = append(found, dir)
			if dir != "/" || s.isOneSkill {
				return
			}
		}
		for _, entry := range entries {
			child := path.Join(dir, entry.Name())
			switch {
			case slices.Contains(neverSearched, entry.Name()) || depth == maxDepth || s.isOneSkill:
			case entry.IsDir():
				walk(child, depth+1)
			case entry.Type()&fs.ModeSymlink != 0 && path.Ext(child) == "":
				s.canFollow(child, report) // what it leads to inside the source is found where it lies
			}
		}
	}
	walk("/", 0)
	rank := func(dir string) int { return strings.Count(dir, "/") + maxDepth*strings.Count(dir, "/.") }
	slices.SortStableFunc(found, func(a, b string) int { return rank(a) - rank(b) })
	return found
}

func (s *Source) isSkill(dir string, entries []fs.DirEntry, report fault.Reporter) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		isInstructions := !entry.IsDir() && strings.EqualFold(entry.Name(), skills.InstructionsFile)
		return isInstructions && s.canFollow(path.Join(dir, entry.Name()), report)
	})
}

func (s *Source) canFollow(file string, report fault.Reporter) bool {
	_, err := s.disk.Real(file)
	if err != nil {
		report(fault.Fault{File: s.describe(file), Cause: "the link leads nowhere inside the source, and is not followed"})
	}
	return err == nil
}

// describe names a file of the source in a message.
func (s *Source) describe(file string) string { return path.Join(s.name, file) }

// meantForInstalling leaves out templates and fixtures. It takes the first of these that
// there is: the source's own skill with those right below it, skills/, and all but samples.
func meantForInstalling(folders []string) []string {
	hasOwn := slices.Contains(folders, "/")
	inSkills := func(dir string) bool { return strings.HasPrefix(dir, "/skills/") }
	for _, isMeant := range []func(string) bool{
		func(dir string) bool { return hasOwn && (path.Dir(dir) == "/" || inSkills(dir)) },
		inSkills,
		func(dir string) bool { return !isSample(dir) },
	} {
		meant := slices.DeleteFunc(slices.Clone(folders), func(dir string) bool { return !isMeant(dir) })
		if len(meant) > 0 {
			return meant
		}
	}
	return folders
}

func isSample(dir string) bool {
	return slices.ContainsFunc(sampleFolders, func(name string) bool { return strings.Contains(dir, "/"+name+"/") })
}
