package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	markerFile = "SIMULATED"
	markerText = "This folder belongs to \"skilltail demo\". Its data is simulated, and is deleted when the demo stops.\n"
	// runDir holds all that a run writes, so that nothing else is ever deleted.
	runDir = "simulation"
)

// MarkFolder creates a folder and marks it as a demo's. It refuses one that
// holds anything else.
func MarkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; pass another --data DIR", err)
	}
	if _, err := os.Stat(filepath.Join(dir, markerFile)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and simulated data must not mix with real data; pass a new --data DIR, or none", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%w; pass another --data DIR", err)
	}
	return os.WriteFile(filepath.Join(dir, markerFile), []byte(markerText), 0o600)
}

// FreshRun deletes what the last run left in a marked folder, which the caller
// has locked, and returns where this run may write.
func FreshRun(dir string) (string, error) {
	run := filepath.Join(dir, runDir)
	if err := os.RemoveAll(run); err != nil {
		return "", err
	}
	return run, os.Mkdir(run, 0o700)
}
