package skills

import (
	"cmp"
	"iter"
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// Repo is the repository that a session ran in.
type Repo struct {
	// Root is the start folder where there is no repository.
	Root string `json:"root"`
	// Name is the remote without credentials, such as "github.com/acme/shop",
	// or else the root folder's name.
	Name  string `json:"name"`
	IsGit bool   `json:"is_git"`
}

// Repo returns the repository that holds dir.
func (f *Finder) Repo(dir string) Repo {
	return f.repos.get(dir, func() Repo {
		repo := Repo{Root: dir}
		for at := dir; at != ""; at = paths.Parent(at) {
			if _, err := f.host.Disk.Stat(paths.Join(at, ".git")); err == nil {
				repo = Repo{Root: at, IsGit: true, Name: RemoteName(remoteURL(f.gitConfig(at)))}
				break
			}
			if owner := worktreeOwner(at); owner != "" && f.host.Disk.IsDir(paths.Join(owner, ".git")) {
				repo = f.Repo(owner)
				repo.Root = at
				break
			}
		}
		switch {
		case repo.Name != "" || repo.Root == "":
		case repo.Root == f.homeOf(dir) || repo.Root == paths.HomeOf(dir):
			repo.Name = "~" // the folder's name would be the user's
		default:
			repo.Name = strings.Trim(path.Base(repo.Root), "/:")
		}
		return repo
	})
}

// worktreeOwner returns REPO for REPO/.AGENT/worktrees/NAME, or "". Agents remove
// such a worktree when its work is done, and then only the path tells that the
// session never saw REPO's own skills.
func worktreeOwner(dir string) string {
	parent := paths.Parent(dir)
	if hidden := paths.Parent(parent); hidden != "" && path.Base(parent) == "worktrees" && strings.HasPrefix(path.Base(hidden), ".") {
		return paths.Parent(hidden)
	}
	return ""
}

const maxGitConfigBytes = 16 << 20

func (f *Finder) gitConfig(root string) string {
	return string(f.host.ReadSettings(f.gitDir(root) + "/config"))
}

// gitDir follows a worktree's or submodule's .git file.
func (f *Finder) gitDir(root string) string {
	firstLine := func(file string) string {
		line, _, _ := strings.Cut(string(f.host.ReadSettings(file)), "\n")
		return strings.TrimSpace(line)
	}
	gitDir := paths.Join(root, ".git")
	if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
		gitDir = paths.Resolve(root, target)
		if common := firstLine(gitDir + "/commondir"); common != "" {
			gitDir = paths.Resolve(gitDir, common)
		}
	}
	return gitDir
}

// remoteURL returns the URL of origin, or else of the first remote.
func remoteURL(config string) (first string) {
	for remote, url := range gitSettings(config, "remote", "url") {
		if strings.EqualFold(remote, "origin") {
			return url
		}
		first = cmp.Or(first, url)
	}
	return first
}

// gitSettings yields a key's values in the sections of one kind, each after its section's name.
func gitSettings(config, kind, key string) iter.Seq2[string, string] {
	return func(yield func(section, value string) bool) {
		var currentKind, section string
		for line := range strings.Lines(config) {
			line = strings.TrimSpace(line)
			if header, ok := strings.CutPrefix(line, "["); ok {
				header, line, _ = strings.Cut(header, "]")
				currentKind, section, _ = strings.Cut(header, " ")
			}
			name, value, _ := strings.Cut(line, "=")
			if !strings.EqualFold(currentKind, kind) || !strings.EqualFold(strings.TrimSpace(name), key) {
				continue
			}
			if !yield(strings.Trim(section, `" `), strings.Trim(strings.TrimSpace(value), `"`)) {
				return
			}
		}
	}
}

// RemoteName gives the SSH and HTTPS forms of a remote one name, host/path. It
// is empty for a local path, and for anything that might hold a secret.
func RemoteName(url string) string {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	if scheme == "file" || paths.IsAbs(rest) || strings.Contains(url, "::") {
		return ""
	}
	// A password may hold any character, so all up to the last @ goes. If a
	// query began before that, what follows could be part of the query.
	credentials := rest[:strings.LastIndexByte(rest, '@')+1]
	if strings.ContainsAny(credentials, "?#") {
		return ""
	}
	rest = rest[len(credentials):]
	if i := strings.IndexAny(rest, "?#; \t"); i >= 0 {
		rest = rest[:i]
	}
	host, repo, ok := strings.Cut(rest, "/")
	if hasScheme {
		host, _, _ = strings.Cut(host, ":")
	} else if host, repo, ok = strings.Cut(rest, ":"); strings.Contains(host, "/") {
		return ""
	}
	if !ok || host == "" {
		return ""
	}
	return strings.ToLower(host) + "/" + strings.TrimSuffix(strings.Trim(repo, "/"), ".git")
}
