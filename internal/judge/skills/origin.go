package skills

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxClones bounds a chain of clones of local clones.
const maxClones = 4

// Origin is all that tells which repository a folder belongs to. Rules on what
// may be sent go by it. It holds paths, so it stays on the machine.
type Origin struct {
	// Known is set where the repository, or that there is none, is established.
	// Otherwise the rest is a guess.
	Known bool `json:"known,omitempty"`
	IsGit bool `json:"is_git,omitempty"`
	// Name is as in Repo.
	Name string `json:"name,omitempty"`
	// Folders holds the root, the start folder, and a worktree's main checkout,
	// each also with its links resolved. The root comes first.
	Folders []string `json:"folders,omitempty"`
	// Related holds the names of all its remotes, and the folders that it was cloned from.
	Related []string `json:"related,omitempty"`
}

// Origin returns what the disk tells of dir's repository now.
func (f *Finder) Origin(dir string) Origin { return f.origin(dir, maxClones) }

func (f *Finder) origin(dir string, clonesLeft int) Origin {
	if dir == "" {
		return Origin{}
	}
	repo, onDisk := f.Repo(dir), f.host.Disk
	o := Origin{IsGit: repo.IsGit, Name: repo.Name}
	o.addFolder(onDisk, repo.Root)
	o.addFolder(onDisk, dir)

	// A folder that is gone may have been a clone inside the repository above it.
	// Only the path of an agent's own worktree tells whose it was.
	checkout := repo.Root
	o.Known = onDisk.IsDir(dir)
	if _, err := onDisk.Stat(paths.Join(checkout, ".git")); err != nil && repo.IsGit {
		checkout, o.Known = worktreeOwner(checkout), true
	}
	if !repo.IsGit {
		// A link may lead into the middle of a repository.
		if target, err := onDisk.Real(dir); err == nil && target != dir && f.Repo(target).IsGit {
			linked := f.origin(target, clonesLeft)
			linked.Folders = slices.Concat(o.Folders, linked.Folders)
			return linked
		}
		return o
	}

	// A worktree outlives a main checkout that was moved, and then tells nothing.
	gitDir := f.gitDir(checkout)
	if path.Base(gitDir) == ".git" {
		o.addFolder(onDisk, paths.Parent(gitDir))
	}
	config, err := onDisk.ReadFile(gitDir+"/config", maxGitConfigBytes)
	if disk.IsMissing(err) {
		_, err = onDisk.Stat(gitDir + "/HEAD")
	}
	o.Known = o.Known && err == nil

	// Every remote counts, since a fork holds what its upstream does.
	for _, url := range f.remoteURLs(string(disk.PlainText(config))) {
		local := strings.TrimPrefix(url, "file://")
		switch name := RemoteName(url); {
		case name != "":
			o.Related = append(o.Related, name)
		case clonesLeft > 0 && (paths.IsAbs(local) || !strings.Contains(local, ":")):
			source := f.origin(paths.ResolveHome(checkout, f.host.Home, local), clonesLeft-1)
			o.Related = slices.Concat(o.Related, source.Related, source.Folders)
			o.Known = o.Known && (source.Known || strings.Contains(o.Name, "/"))
		default:
			o.Known = o.Known && strings.Contains(o.Name, "/")
		}
	}
	return o
}

func (o *Origin) addFolder(onDisk disk.FS, dir string) {
	target, _ := onDisk.Real(dir) // one that is gone has only its own path
	for _, folder := range []string{dir, cmp.Or(target, dir)} {
		if !slices.Contains(o.Folders, folder) {
			o.Folders = append(o.Folders, folder)
		}
	}
}

// remoteURLs returns each remote's URL, also as git's insteadOf spells it out.
func (f *Finder) remoteURLs(config string) (urls []string) {
	personal := string(f.host.ReadSettings(paths.Join(f.host.Home, ".gitconfig"))) + "\n" +
		string(f.host.ReadSettings(paths.Join(f.host.Dir("XDG_CONFIG_HOME", ".config"), "git/config")))
	for _, url := range gitSettings(config, "remote", "url") {
		urls = append(urls, url)
		for base, short := range gitSettings(personal+"\n"+config, "url", "insteadOf") {
			if rest, ok := strings.CutPrefix(url, short); ok {
				urls = append(urls, base+rest)
			}
		}
	}
	return urls
}

// Recorded returns the origin as a transcript corrects it, by the remote and the
// branch that the session started with. Either may be empty. The disk may have
// changed since, so the transcript wins.
func (o Origin) Recorded(remote, branch string) Origin {
	diskAgrees := o.Known && slices.Contains(o.Related, remote)
	switch {
	case remote != "" && !diskAgrees:
		o.Known, o.IsGit, o.Name = true, true, remote
		o.Related = append(slices.Clone(o.Related), remote)
	case !o.IsGit && branch != "" && branch != "HEAD":
		o.Known = false // the folder has lost its repository
	}
	return o
}
