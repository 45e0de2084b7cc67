package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// search settles the operands of one search.
func (s *settlement) search(operands []Access) {
	var searched []Access
	for _, a := range operands {
		if blamed := s.blamed(a); !s.reached(a, blamed) {
			continue
		} else if blamed {
			s.add(Read, a.Path, true)
			continue
		}
		searched = append(searched, a)
	}
	if len(searched) == 0 {
		return
	}
	if searched[0].Named && !slices.ContainsFunc(searched, Access.Unexpanded) {
		s.searchNamed(searched)
		return
	}
	seen, foreign, other := map[string]bool{}, false, false
	for i, line := range s.lines {
		name, sure := s.nameOnLine(i)
		file := paths.Resolve(searched[0].Cwd, name)
		if seen[file] {
			continue
		}
		if file != "" && s.isSearched(searched, file, name, sure) {
			seen[file] = true
			s.addFound(file)
			continue
		}
		foreign = foreign || sure
		other = other || !isComplaint(line) && !isSearchNote(line) && !slices.ContainsFunc(s.faults, func(f fault) bool { return f.index == i })
	}
	if a := searched[0]; len(seen) > 0 || !other || foreign && !a.Unnamed && a.Step > 0 || s.failed && a.Final && len(s.faults) == 0 {
		return
	}
	for _, a := range searched {
		if !a.Quiet || !s.seemsMissing(a.Path) {
			s.addFound(a.Path)
		}
	}
}

func (s *settlement) addFound(file string) {
	s.broke[file] = false
	s.outcomes = append(s.outcomes, Outcome{Op: Read, Path: file, Found: true})
}

// isSearchNote knows grep's own remarks, and what a command commonly echoes after a search in vain.
func isSearchNote(line string) bool {
	return strings.HasPrefix(line, "Binary file ") || strings.HasSuffix(line, ": binary file matches") ||
		strings.HasPrefix(line, "No matches found")
}

// isSearched reports whether a name from the output is one of the searched files.
func (s *settlement) isSearched(operands []Access, file, name string, sure bool) bool {
	return slices.ContainsFunc(operands, func(a Access) bool {
		if a.Unexpanded() && fitsWildcards(a.Path, file) {
			return true
		}
		below, ok := paths.Within(a.Path, file)
		if !ok || below == "." || sure {
			return ok
		}
		if !strings.ContainsAny(name, " \t") && strings.ContainsAny(name, `/\`) && path.Ext(name) != "" {
			return true
		}
		info := stat(s.disk, file)
		return info != nil && !info.IsDir()
	})
}

// nameOnLine returns the file that a line of a search's output may start with,
// and whether a line number makes that sure.
func (s *settlement) nameOnLine(i int) (name string, sure bool) {
	line, next := s.lines[i], ""
	if i+1 < len(s.lines) {
		next = s.lines[i+1]
	}
	if name, ok := strings.CutPrefix(line, "+++ b/"); ok {
		return strings.TrimSpace(name), true
	}
	// Select-String marks a match among its context.
	if marked, ok := strings.CutPrefix(line, "> "); ok {
		line = marked
	} else {
		line = strings.TrimPrefix(line, "  ")
	}
	if isNumbered(line, ':') || isNumbered(line, '-') && path.Ext(strings.SplitN(line, ":", 2)[0]) == "" {
		return "", false
	}
	start := 0
	if paths.IsWindows(line) {
		start = 2
	}
	colon := strings.IndexByte(line[start:], ':')
	head := line
	if colon >= 0 {
		head = line[:start+colon]
	}
	for j := range len(head) { // path-12-text
		if head[j] == '-' && isNumbered(head[j+1:], '-') && isFileName(head[:j]) {
			return head[:j], true
		}
	}
	if colon < 0 { // a heading
		if isNumbered(next, ':') || isNumbered(next, '-') {
			return line, isFileName(line)
		}
		return "", false
	}
	rest := line[len(head)+1:]
	if rest != "" && strings.Trim(rest, "0123456789") == "" || strings.Contains(path.Ext(head), "-") {
		return "", false // a count, or context without numbers
	}
	return head, isNumbered(rest, ':') && isFileName(head)
}

// isFileName reports whether name ends in an extension.
func isFileName(name string) bool {
	ext := path.Ext(name)
	return len(ext) > 1 && !strings.ContainsAny(ext, " -") && !strings.Contains(ext, `\`)
}

// isNumbered reports whether s starts with a number and the separator.
func isNumbered(s string, separator byte) bool {
	rest := strings.TrimLeft(s, "0123456789")
	return len(rest) < len(s) && rest != "" && rest[0] == separator
}
