package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

const deepen = "this clone is shallow, so run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"

// checkout is the top folder of a working tree, on this machine. Only git's
// plumbing is run in it, since `git diff` and `git status` rewrite the index.
type checkout string

func (c checkout) run(ctx context.Context, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	return failure(args[0], cmd.Run(), &stderr)
}

func (c checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", string(c)}, args...)...)
}

// failure adds git's own words to an error, if there is one.
func failure(subcommand string, err error, stderr *bytes.Buffer) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not on PATH; install it")
	}
	return fmt.Errorf("git %s: %w: %s", subcommand, err, safetext.Line(strings.Join(strings.Fields(stderr.String()), " ")))
}

func (c checkout) text(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := c.run(ctx, &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// fields returns what a command prints under -z.
func (c checkout) fields(ctx context.Context, args ...string) ([]string, error) {
	text, err := c.text(ctx, args...)
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 }), err
}

// forkPoint returns the newest commit that HEAD shares with a revision. What
// the revision's branch has done since is no part of the change.
func (c checkout) forkPoint(ctx context.Context, name string) (string, error) {
	state, err := c.text(ctx, "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return "", err
	}
	shallow, prefix, _ := strings.Cut(state, "\n")
	if prefix != "" {
		return "", errors.New("the project's .git is not a repository that git can read")
	}

	commit, err := c.text(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && shallow == "true":
		return "", errors.New("git knows no such commit; " + deepen)
	case err != nil:
		return "", errors.New("git knows no such commit; give a branch, tag or commit that has been fetched, such as origin/main")
	}

	shared, err := c.text(ctx, "merge-base", commit, "HEAD")
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case !exited || exit.ExitCode() != 1:
		return shared, err
	case shallow == "true":
		return "", errors.New("git can't tell where HEAD branched from it; " + deepen)
	}
	return "", errors.New("it shares no history with HEAD; give the branch that this one started from")
}
