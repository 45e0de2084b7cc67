package pi

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// filter picks skills by their paths. A plain entry is a glob that they must
// match, !GLOB leaves some out, +PATH takes one back, and -PATH outranks all.
type filter struct {
	// base is where relative entries start.
	base, home string
	entries    []string
}

func isOverride(entry string) bool { return strings.IndexAny(entry, "!+-") == 0 }

func isPattern(entry string) bool { return isOverride(entry) || strings.ContainsAny(entry, "*?") }

// admits reports whether the skill in a folder, or in a lone file, passes.
func (f filter) admits(skill string) bool {
	if len(f.entries) == 0 {
		return true
	}
	files := []string{skill, paths.Join(skill, "SKILL.md")}
	matched := map[string]bool{}
	for _, entry := range f.entries {
		sign := ""
		if isOverride(entry) {
			sign = entry[:1]
		}
		matches := func(file string) bool { return f.matches(sign, entry[len(sign):], file) }
		matched[sign] = matched[sign] || slices.ContainsFunc(files, matches)
	}
	included, restricts := matched[""]
	return !matched["-"] && (matched["+"] || !matched["!"] && (included || !restricts))
}

func (f filter) matches(sign, entry, file string) bool {
	if sign == "+" || sign == "-" {
		return paths.ResolveHome(f.base, f.home, entry) == file
	}
	if paths.IsAbs(entry) || strings.HasPrefix(entry, "~") || strings.HasPrefix(entry, "../") {
		return doublestar.MatchUnvalidated(paths.ResolveHome(f.base, f.home, entry), file)
	}
	rel, below := paths.Within(f.base, file)
	return below && doublestar.MatchUnvalidated(entry, rel) ||
		doublestar.MatchUnvalidated(entry, path.Base(file)) || doublestar.MatchUnvalidated(entry, file)
}
