package try

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// remote is a place in a git repository.
type remote struct {
	url string
	// page is what follows /tree/ in a web link: a branch, tag or commit, and then
	// a path. Only the repository can tell where one ends, since both may hold slashes.
	page string
}

var (
	schemes = []string{"https", "http", "ssh", "git", "file"}
	// A host has two letters or more, so that C:\skills is none.
	scpLike      = regexp.MustCompile(`^(\w[\w.-]*@)?\w[\w.-]+:[^-:]`)
	remoteHelper = regexp.MustCompile(`^[\w+.-]*::`)
	// webLink fits GitHub's /OWNER/REPO/tree/ and GitLab's /GROUP/REPO/-/tree/.
	webLink = regexp.MustCompile(`^(?:(/.+?)/-|(/[^/]+/[^/]+))/(?:tree|blob)/(.+)$`)
	urlUser = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`)
)

// withoutUser takes names, passwords and tokens out of the web addresses in a text.
func withoutUser(text string) string { return urlUser.ReplaceAllString(text, "$1") }

// parseRemote refuses what git could take for an option or for a program to run.
// It takes no OWNER/REPO, so that a mistyped folder never reaches the network.
func parseRemote(typed string) (remote, error) {
	if strings.HasPrefix(typed, "github.com/") {
		typed = "https://" + typed
	}
	switch {
	case strings.HasPrefix(typed, "-"):
		return remote{}, errors.New("a URL can't start with a dash")
	case remoteHelper.MatchString(typed):
		return remote{}, errors.New("a URL with :: makes git run a program, and is refused; give an https or ssh URL")
	case strings.ContainsFunc(typed, unicode.IsControl):
		return remote{}, errors.New("a URL can't hold a control character")
	case strings.Contains(typed, "://"):
		return parseURL(strings.TrimPrefix(typed, "git+"))
	case scpLike.MatchString(typed):
		return remote{url: typed}, nil
	}
	return remote{}, errors.New("no such folder; give a folder, or a whole git URL such as https://github.com/OWNER/REPO")
}

func parseURL(typed string) (remote, error) {
	parsed, err := url.Parse(typed)
	switch {
	case err != nil:
		return remote{}, errors.New("the URL is malformed") // the cause would quote a password
	case !slices.Contains(schemes, parsed.Scheme):
		return remote{}, errors.New("a git URL must start with one of " + strings.Join(schemes, ", "))
	case strings.HasPrefix(parsed.Host, "-") || strings.HasPrefix(parsed.User.Username(), "-"):
		return remote{}, errors.New("a host or a user can't start with a dash")
	case !strings.HasPrefix(parsed.Scheme, "http"):
		return remote{url: typed}, nil
	}
	repository := url.URL{Scheme: parsed.Scheme, User: parsed.User, Host: parsed.Host, Path: strings.TrimRight(parsed.Path, "/")}
	var page string
	if parts := webLink.FindStringSubmatch(repository.Path); parts != nil {
		repository.Path = parts[1] + parts[2]
		page = parts[3]
	}
	return remote{url: repository.String(), page: page}, nil
}

// folderName is what a clone would be called.
func (r remote) folderName() string {
	trimmed := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(r.url, "/"), ".git"), "/")
	name := path.Base(trimmed[strings.LastIndexAny(trimmed, `/:\`)+1:])
	if strings.Trim(name, ".") == "" {
		return "repository"
	}
	return name
}
