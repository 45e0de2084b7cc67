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
	return matchesText(m.Shell, analysis.Commands...) ||
		slices.ContainsFunc(analysis.Accesses, func(access shell.Access) bool { return matchesChange(m.Write, access, repoRoot, home) })
}

func matchesText(patterns []*regexp.Regexp, texts ...string) bool {
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return slices.ContainsFunc(texts, p.MatchString) })
}

func matchesChange(globs []string, access shell.Access, repoRoot, home string) bool {
	return isChange(access.Op) && slices.ContainsFunc(globs, func(glob string) bool {
		// The folders are compared as paths, since their names may hold [ or *.
		var base string
		if rest, inHome := strings.CutPrefix(glob, "~/"); inHome {
			base, glob = strings.ToLower(home), rest
		} else if paths.IsAbs(glob) {
			base, glob = doublestar.SplitPattern(glob)
		} else {
			base = strings.ToLower(repoRoot)
		}
		if base == "" {
			return false
		}
		if strings.HasSuffix(glob, "/") || glob == "" {
			glob += "**"
		}
		file := strings.ToLower(access.Path)
		if rel, ok := paths.Within(base, file); ok && doublestar.MatchUnvalidated(glob, rel) {
			return true
		}
		// Deleting a folder takes all that the glob names below it.
		fixed, _ := doublestar.SplitPattern(glob)
		_, below := paths.Within(file, paths.Join(base, path.Clean(fixed)))
		return access.Op == shell.Delete && below
	})
}
