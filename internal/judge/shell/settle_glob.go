package shell

import (
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// readHeaded settles a read by a wildcard that the disk can't expand. Its files
// are those that head their text, as in "==> NAME <==" or "--- NAME ---".
func (s *settlement) readHeaded(a Access) {
	before := len(s.outcomes)
	for _, line := range s.lines {
		name := strings.Trim(line, "=<>-#:[] ")
		file := paths.Resolve(a.Cwd, name)
		if file != "" && file != a.Path && fitsWildcards(a.Path, file) {
			s.add(Read, file, false)
		}
	}
	if len(s.outcomes) == before {
		s.read(a) // the wildcard may lie inside one skill
	}
}

// fitsWildcards reports whether a pattern matches a file, or a folder above it.
func fitsWildcards(pattern, file string) bool {
	wanted := strings.Split(pattern, "/")
	names := strings.Split(file, "/")
	if len(names) < len(wanted) {
		return false
	}
	for i, want := range wanted {
		fits, _ := path.Match(want, names[i]) // a malformed pattern fits only itself
		if !fits && want != names[i] {
			return false
		}
	}
	return true
}
