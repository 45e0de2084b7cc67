// Package programs finds skilltail's installed programs, for commands that write
// their paths into settings.
package programs

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Self returns the running program's absolute path. It prefers the name on the
// PATH and then the one that started it, as either may be a package manager's
// link that outlives an upgrade.
func Self() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, name := range []string{"skilltail", os.Args[0]} {
		if found, err := exec.LookPath(name); err == nil && sameFile(found, executable) {
			return filepath.Abs(found)
		}
	}
	return executable, nil
}

// Companion returns the absolute path of the named program, or "" if it is not
// installed. It looks beside self, then beside the file that self links to, and
// then on the PATH.
func Companion(self, name string) string {
	candidates := []string{filepath.Join(filepath.Dir(self), name)}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		candidates = append(candidates, filepath.Join(filepath.Dir(target), name))
	}
	for _, candidate := range append(candidates, name) {
		if found, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(found) {
			return found
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
