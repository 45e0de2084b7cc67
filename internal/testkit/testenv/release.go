package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// FirstRelease is the commit of the oldest release that must keep working.
const FirstRelease = "21c75b5"

// Released returns the path of cmd/skilltail as a release's commit builds it. It
// is built once, and kept in the user's cache. In a checkout that lacks the commit
// the test is skipped, or fails if CI is set.
func Released(t testing.TB, commit string) string {
	t.Helper()
	Slow(t, "builds an earlier release")
	if runtime.GOOS == "windows" {
		t.Skip("the release is unpacked with tar")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cache, err := os.UserCacheDir()
	must(err)
	program := filepath.Join(cache, "skilltail", "release-"+commit, "skilltail")
	if _, err := os.Stat(program); err == nil {
		return program
	}

	// Unpack the release's source.
	archive, err := exec.Command("git", "-C", ModuleDir(t), "archive", commit).Output()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("this checkout lacks the release's commit %s: %v", commit, err)
	} else if err != nil {
		t.Fatalf("git archive %s: %v; fetch the whole history", commit, err)
	}
	source := t.TempDir()
	inSource := func(cmd *exec.Cmd) {
		t.Helper()
		cmd.Dir, cmd.Env = source, environ
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	unpack := exec.Command("tar", "-xf", "-")
	unpack.Stdin = bytes.NewReader(archive)
	inSource(unpack)

	// Build beside the final name, so that no other test finds half a program.
	must(os.MkdirAll(filepath.Dir(program), 0o700))
	draft, err := os.MkdirTemp(filepath.Dir(program), "draft-")
	must(err)
	defer os.RemoveAll(draft)
	inSource(exec.Command("go", "build", "-buildvcs=false", "-o", draft, "./cmd/skilltail"))
	must(os.Rename(filepath.Join(draft, "skilltail"), program))
	return program
}
