package privacy

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skilltail/skilltail/internal/base/paths"
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// listItem runs to a comma that is not one of a glob's {a,b}.
	listItem     = lazyPattern(`(?:\{[^{}]*\}|[^,\n])+`)
	homeVariable = lazyPattern(`(?i)^(?:\$(?:env:)?(?:HOME|USERPROFILE)\b|\$\{(?:HOME|USERPROFILE)\}|%(?:HOME|USERPROFILE)%)`)
	anyVariable  = lazyPattern(`\$[A-Za-z_{(]|%[A-Za-z_]+%`)
	// runOn is a second pattern with no comma before it.
	runOn = lazyPattern(`;|\s(?:[~/]|[A-Za-z]:[/\\]|\w+\.\w+[/:]\w)`)
	// webPage is what a browser's address has after the repository.
	webPage = lazyPattern(`^([^/]+/[^/]+/.+?)/(?:-|tree|blob|pulls?|issues)(?:/.*)?$`)
)

// ParsePatterns returns the globs that an include or exclude setting stands
// for, or says what is wrong with it. A glob for folders starts with /, ~ or a drive.
func ParsePatterns(typed string) (globs []string, err error) {
	for _, item := range listItem().FindAllString(typed, -1) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		glob, err := parsePattern(item)
		if err != nil {
			return nil, err
		}
		globs = append(globs, glob)
	}
	if len(globs) == 0 {
		return nil, errNoPattern
	}
	return globs, nil
}

var errNoPattern = errors.New("write a repository's name or whole folder, or a glob, such as github.com/acme/* or ~/private")

// parsePattern's errors don't quote the pattern, which may be a URL with a password.
func parsePattern(typed string) (string, error) {
	// A shell that takes no quotes off leaves them in.
	if last := len(typed) - 1; last > 1 && typed[0] == typed[last] && (typed[0] == '"' || typed[0] == '\'') {
		typed = typed[1:last]
	}
	glob := folderForm(typed)
	if !isFolder(glob) {
		glob = nameForm(glob)
	}
	first, _, _ := strings.Cut(glob, "/")
	switch {
	case glob == "" || first == "." || first == "..":
		return "", errNoPattern
	case glob[0] == '-':
		return "", errors.New("a pattern starts with a dash; in a list, put a space after each dash")
	case glob[0] == '!':
		return "", errors.New("a pattern can't be negated; use include and exclude together")
	case glob[0] == '~' && first != "~":
		return "", errors.New("write ~/ for your home, or the whole folder")
	case anyVariable().MatchString(glob):
		return "", errors.New("only $HOME and %USERPROFILE% are expanded, at the start; write the whole folder")
	case runOn().MatchString(glob), !isFolder(glob) && strings.Contains(glob, "/") && strings.ContainsAny(glob, " \t"):
		return "", errors.New("put a comma between patterns, and no space in a remote's name")
	case strings.ContainsAny(glob, "\"“”‘„«"), strings.ContainsAny(glob[:1], "'^"), strings.Contains(glob, "|"),
		!doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("a pattern has a stray quote or bracket, or is a regular expression; %w", errNoPattern)
	}
	if strings.HasPrefix(glob, "//") {
		return "/" + path.Clean(glob), nil
	}
	return path.Clean(glob), nil
}

// folderForm gives every way to write a folder one form, and leaves a name as it is.
func folderForm(typed string) string {
	typed = homeVariable().ReplaceAllString(strings.TrimPrefix(typed, "file://"), "~")
	if paths.IsWindows(typed) || strings.HasPrefix(typed, `~\`) {
		typed = strings.ReplaceAll(typed, `\`, "/")
	}
	return strings.TrimSuffix(typed, "/.git")
}

func isFolder(glob string) bool {
	return paths.IsAbs(glob) || glob == "~" || strings.HasPrefix(glob, "~/")
}

// nameForm drops a URL's scheme, user, port and .git.
func nameForm(remote string) string {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		rest = strings.NewReplacer(":", "/", `\`, "/").Replace(remote)
	}
	if strings.ContainsAny(scheme[:min(len(scheme), 1)], "-!") || strings.ContainsAny(remote, " \t") {
		return remote // not a remote, and its fault must stay in sight
	}
	host, below, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	name := host + "/" + below
	if strings.HasPrefix(scheme, "http") && isURL {
		name, _, _ = strings.Cut(strings.ReplaceAll(name, "#", "?"), "?")
		name = webPage().ReplaceAllString(name, "$1")
	}
	return strings.TrimSuffix(strings.TrimRight(name, "/"), ".git")
}
