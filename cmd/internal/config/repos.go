package config

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// Patterns is a flag's list of globs for repositories. One that starts with /,
// ~ or a drive matches a repository's folder; any other matches its name, such
// as github.com/acme/shop. Each also matches all below it, in any letter case.
type Patterns []string

// Set adds a pattern. A remote's URL stands for its name.
func (p *Patterns) Set(pattern string) error {
	pattern = strings.TrimSpace(pattern)
	if paths.IsWindows(pattern) || strings.HasPrefix(pattern, `~\`) {
		pattern = strings.ReplaceAll(pattern, `\`, "/")
	}
	if !isFolder(pattern) {
		pattern = remoteName(pattern)
	}
	if pattern == "" || !doublestar.ValidatePattern(pattern) || pattern[0] == '.' && strings.Trim(strings.Split(pattern, "/")[0], ".") == "" {
		return errors.New("write a repository's name or whole folder, or a glob, such as github.com/acme/* or ~/private")
	}
	*p = append(*p, path.Clean(pattern))
	return nil
}

func (p *Patterns) String() string { return strings.Join(*p, ",") }

// Type names the value in help texts.
func (p *Patterns) Type() string { return "PATTERN" }

// GetSlice returns the patterns.
func (p *Patterns) GetSlice() []string { return *p }

func isFolder(pattern string) bool {
	return paths.IsAbs(pattern) || pattern == "~" || strings.HasPrefix(pattern, "~/")
}

// remoteName drops a URL's scheme, user, port and .git.
func remoteName(remote string) string {
	_, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		rest = strings.Replace(remote, ":", "/", 1)
	}
	host, below, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return strings.TrimSuffix(strings.TrimRight(host+"/"+below, "/"), ".git")
}

func (p *Patterns) match(home, name, root string) bool {
	return slices.ContainsFunc(*p, func(pattern string) bool {
		subject, pattern := strings.ToLower(name), strings.ToLower(pattern)
		if isFolder(pattern) {
			subject = strings.ToLower(root)
		}
		if pattern[0] == '~' {
			below, ok := paths.Within(strings.ToLower(home), subject)
			if !ok {
				return false
			}
			subject = path.Join("~", below)
		}
		return doublestar.MatchUnvalidated(pattern, subject) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), subject)
	})
}

// Repos says which repositories' sessions are sent: those that are included, or
// all if none is, less those that are excluded.
type Repos struct{ Include, Exclude Patterns }

// Allows returns the test of a repository's name and root folder, or nil if
// there are no rules.
func (r Repos) Allows(home string) func(name, root string) bool {
	if len(r.Include)+len(r.Exclude) == 0 {
		return nil
	}
	return func(name, root string) bool {
		return (len(r.Include) == 0 || r.Include.match(home, name, root)) && !r.Exclude.match(home, name, root)
	}
}
