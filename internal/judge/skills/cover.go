package skills

import (
	"slices"
	"strings"
)

// A folder's cover is what a prompt is matched against: its real path, its
// frontmatter and its profile. In the cache, that can usually be checked by two
// files' stamps, however many files the skill has.

// readCover is readFolder, but may leave out all that is not the cover.
func (f *Finder) readCover(path string) *folder {
	if f.cache == nil {
		return f.readFolder(path)
	}
	if cover := f.cachedCover(path); cover != nil {
		return cover
	}
	if cover := f.cachedCover(f.realDir(path)); cover != nil {
		return cover
	}
	return f.readFolder(path)
}

// cachedName returns the frontmatter's name, or "" if the cache can't tell one.
func (f *Finder) cachedName(dir string) string {
	if cover := f.cachedCover(dir); cover != nil {
		return cover.declaredName()
	}
	return ""
}

// cover returns a folder that has nothing else.
func (found *folder) cover() *folder {
	cover := newFolder(found.real)
	cover.instructions, cover.linkedFile, cover.source = found.instructions, found.linkedFile, found.source
	cover.fields, cover.strictYAML = found.fields, found.strictYAML
	cover.files = slices.DeleteFunc(slices.Clone(found.files), func(file File) bool { return !isEval(file) })
	cover.marks = found.coverMarks()
	return cover
}

// coverMarks returns the marks that the cover rests on. Links and trigger tests
// make it depend on the whole listing. The folder's own mark shows if tests appear.
func (found *folder) coverMarks() []mark {
	evals := found.real + "/" + evalsFolder
	if slices.ContainsFunc(found.marks, func(m mark) bool { return m.isLink || strings.HasPrefix(m.path, evals) }) {
		return found.marks
	}
	return slices.DeleteFunc(slices.Clone(found.marks), func(m mark) bool { return m.path != found.real && m.path != found.instructions })
}
