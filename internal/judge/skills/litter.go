package skills

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/disk"
)

// isLitter reports whether a name is never a skill, nor part of one.
func isLitter(name string) bool {
	switch strings.ToLower(name) {
	case ".git", "node_modules", "__pycache__", ".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", ".directory":
		return true
	}
	return strings.HasPrefix(name, "._") || strings.HasSuffix(name, ":Zone.Identifier")
}

// isToolOutput reports whether an entry of a skill's folder dir is a virtual
// environment, a tool's cache or what a build made. A name that an author might
// choose too is not enough by itself.
func isToolOutput(d disk.FS, dir string, entry fs.DirEntry, siblings []fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	if entry.Type().IsRegular() {
		return name == ".coverage" || strings.HasSuffix(name, ".pyc") || strings.HasSuffix(name, ".tsbuildinfo")
	}
	switch name {
	case ".venv", "venv", ".tox", ".nox", ".eggs", "site-packages", "__pypackages__", ".ipynb_checkpoints",
		".mypy_cache", ".pytest_cache", ".ruff_cache", ".cache", ".gradle", ".next", ".turbo", ".parcel-cache":
		return true
	case "dist", "build", "target", "out":
		// With nothing to build it from, it is what the skill ships.
		if slices.ContainsFunc(siblings, isBuildInput) {
			return true
		}
	}
	if strings.HasSuffix(name, ".egg-info") {
		return true
	}
	// Under any other name, these files mark such a folder.
	inside, _ := d.ReadDir(dir + "/" + entry.Name()) // the listing notes a folder that can't be read
	return slices.ContainsFunc(inside, func(marker fs.DirEntry) bool {
		return slices.Contains([]string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"}, marker.Name())
	})
}

func isBuildInput(entry fs.DirEntry) bool {
	switch strings.ToLower(entry.Name()) {
	case "src", "package.json", "tsconfig.json", "pyproject.toml", "setup.py", "cargo.toml", "go.mod", "pom.xml",
		"build.gradle", "build.gradle.kts", "makefile", "cmakelists.txt":
		return true
	}
	return false
}
