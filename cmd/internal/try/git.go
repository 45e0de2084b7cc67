package try

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// verbatim outranks the repository's own attributes, so no filter is run on its files.
const verbatim = "* -filter -text -ident -working-tree-encoding\n"

// maxComplaintBytes bounds how much of git's message is passed on.
const maxComplaintBytes = 600

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// repositoryVariables would point git at another repository, as they do inside a git hook.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
}

// fetch puts one commit's files below the empty folder temporary, and returns
// the folder or file that the URL names.
func (r remote) fetch(ctx context.Context, temporary string) (string, error) {
	g := git{dir: filepath.Join(temporary, "git")}
	files := filepath.Join(temporary, "files", r.folderName())

	// Make a repository that has no hooks and no filters.
	if err := errors.Join(os.MkdirAll(files, 0o700), os.MkdirAll(filepath.Join(g.dir, "info"), 0o700)); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(g.dir, "info", "attributes"), []byte(verbatim), 0o600); err != nil {
		return "", err
	}
	if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}

	// Fetch the commit, and write its files out.
	ref, inside, err := r.locate(ctx, g)
	if err != nil {
		return "", err
	}
	if _, err := g.run(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", r.url, ref); err != nil {
		return "", err
	}
	if _, err := g.run(ctx, "--work-tree="+files, "read-tree", "--reset", "-u", "--no-recurse-submodules", "FETCH_HEAD"); err != nil {
		return "", err
	}

	// Follow the path without leaving the files.
	fetched, err := disk.Rooted(files)
	if err != nil {
		return "", err
	}
	local, err := fetched.Local("/" + inside)
	if err != nil {
		return "", fmt.Errorf("the repository has no %q at %s", inside, safetext.Line(ref))
	}
	return local, nil
}

// locate splits a web link's page into a ref and a path. The longest ref that fits counts.
func (r remote) locate(ctx context.Context, g git) (ref, inside string, err error) {
	first, rest, _ := strings.Cut(r.page, "/")
	switch {
	case first == "" || first == "HEAD":
		return "HEAD", rest, nil
	case commitID.MatchString(first):
		return first, rest, nil
	}
	listed, err := g.run(ctx, "ls-remote", "--heads", "--tags", "--", r.url)
	if err != nil {
		return "", "", err
	}
	refs := strings.Fields(listed)
	parts := strings.Split(r.page, "/")
	for n := len(parts); n > 0; n-- {
		for _, kind := range []string{"refs/heads/", "refs/tags/"} {
			ref = kind + strings.Join(parts[:n], "/")
			if slices.Contains(refs, ref) {
				return ref, strings.Join(parts[n:], "/"), nil
			}
		}
	}
	return "", "", fmt.Errorf("the repository has no branch or tag %q", first)
}

// git runs the person's own git, with their credentials, on a bare repository.
type git struct{ dir string }

func (g git) run(ctx context.Context, args ...string) (string, error) {
	options := []string{
		"--git-dir=" + g.dir,
		"-c", "core.hooksPath=" + filepath.Join(g.dir, "no-hooks"),
		"-c", "core.fsmonitor=false",
		"-c", "core.sparseCheckout=false",
		"-c", "protocol.ext.allow=never",
		"-c", "maintenance.auto=false",
		"-c", "gc.auto=0",
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(repositoryVariables, name)
	})
	cmd.WaitDelay = time.Second // ssh may outlive git, and hold its output open
	out, err := cmd.Output()
	failed, hasFailed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", errors.New("interrupted")
	case hasFailed:
		complaint := strings.Join(strings.Fields(withoutUser(string(failed.Stderr))), " ")
		return "", fmt.Errorf("git can't fetch it: %s", safetext.Line(safetext.Cut(complaint, maxComplaintBytes)))
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is needed for a URL, and is not installed; or download it, and give the folder")
	case errors.Is(err, exec.ErrWaitDelay):
		return string(out), nil
	}
	return string(out), err
}
