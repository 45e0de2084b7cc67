// Package datadir locates the folder for skilltail's own state.
package datadir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Resolve returns the absolute path of the chosen folder, or of the system's
// usual one if chosen is empty. It does not create it.
func Resolve(chosen string) (string, error) {
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	for _, base := range []string{os.Getenv("XDG_DATA_HOME"), os.Getenv("LOCALAPPDATA")} {
		if filepath.IsAbs(base) {
			return filepath.Join(base, "skilltail"), nil
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for skilltail's data: %w; pass --data DIR", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "skilltail"), nil
	}
	return filepath.Join(home, ".local", "share", "skilltail"), nil
}
