//go:build unix

package programs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestCompanionIsTheNearestThatCanRun(t *testing.T) {
	linked, installed, onPath := t.TempDir(), t.TempDir(), t.TempDir()
	installed, err := filepath.EvalSymlinks(installed)
	t.Setenv("PATH", onPath)
	self := linked + "/skilltail"
	err = errors.Join(err, os.WriteFile(installed+"/skilltail", nil, 0o700), os.Symlink(installed+"/skilltail", self))
	nearestFirst := []string{linked + "/helper", installed + "/helper", onPath + "/helper"}
	for _, file := range nearestFirst {
		err = errors.Join(err, os.WriteFile(file, nil, 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}

	for _, want := range nearestFirst {
		if got := Companion(self, "helper"); got != want {
			t.Errorf("found %q, want %q", got, want)
		}
		if err := os.Chmod(want, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := Companion(self, "helper"); got != "" {
		t.Errorf("found %q, though none can run", got)
	}
}
