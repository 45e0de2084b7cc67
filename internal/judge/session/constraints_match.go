package session

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/shell"
)

// MatchesCall reports whether a tool call would run a command, or write or
// delete a file, that m matches. Write globs are relative to repoRoot, unless
// they start with ~/ or are absolute.
func MatchesCall(m *policy.Matcher, analysis shell.Analysis, repoRoot, home string) bool {
	isMatch := func(access shell.Access) bool { return matchesChange(m.Write, access, repoRoot, home) }
	return matchesText(m.Shell, analysis.Commands...) || slices.ContainsFunc(analysis.Accesses, isMatch)
}

func matchesText(patterns []*regexp.Regexp, texts ...string) bool {
	for _, pattern := range patterns {
		if slices.ContainsFunc(texts, pattern.MatchString) {
			return true
		}
	}
	return false
}

func matchesChange(globs []string, access shell.Access, repoRoot, home string) bool {
	return isChange(access.Op) && slices.ContainsFunc(globs, func(glob string) bool {
		base, pattern := splitGlob(glob, repoRoot, home)
		if base == "" {
			return false
		}
		file := strings.ToLower(access.Path)
		if rel, ok := paths.Within(base, file); ok && doublestar.MatchUnvalidated(pattern, rel) {
			return true
		}

		// Deleting a folder takes all that the glob names below it.
		fixed, _ := doublestar.SplitPattern(pattern)
		_, below := paths.Within(file, paths.Join(base, path.Clean(fixed)))
		return access.Op == shell.Delete && below
	})
}

// splitGlob returns the folder that a glob starts from, and the pattern below
// it. The folder is compared as a path, since its name may hold [ or *.
func splitGlob(glob, repoRoot, home string) (base, pattern string) {
	switch {
	case strings.HasPrefix(glob, "~/"):
		base = strings.ToLower(home)
		pattern = strings.TrimPrefix(glob, "~/")
	case paths.IsAbs(glob):
		base, pattern = doublestar.SplitPattern(glob)
	default:
		base = strings.ToLower(repoRoot)
		pattern = glob
	}
	if pattern == "" || strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	return base, pattern
}
