package shell

import (
	"slices"
	"strings"
)

// maxComparedBytes is the size of the largest file that is compared with an output.
const maxComparedBytes = 4 << 20

// Settle decides, from a command's output, which of its accesses happened and
// which failed. Those that never ran are left out. The accesses may be any
// subset of one Analysis, in order.
func Settle(accesses []Access, output Output, disk FS) []Outcome {
	if len(accesses) == 0 {
		return nil
	}
	s := &settlement{accesses: accesses, disk: disk, failed: output.Failed, lines: outputLines(output), broke: map[string]bool{}}
	s.faults = findFaults(s.lines)
	for i := 0; i < len(accesses); {
		end := i + 1
		if a := accesses[i]; a.Op == Search {
			for end < len(accesses) && accesses[end].Op == Search && accesses[end].Step == a.Step {
				end++
			}
			s.search(accesses[i:end])
		} else {
			s.settle(a)
		}
		i = end
	}
	return s.outcomes
}

type settlement struct {
	accesses []Access
	disk     FS
	failed   bool
	// lines are the output's lines, without blank ones and the agent's own notes.
	lines  []string
	faults []fault
	// broke tells, for each path settled so far, whether its access failed.
	broke    map[string]bool
	outcomes []Outcome
}

func (s *settlement) add(op Op, path string, failed bool) {
	s.broke[path] = failed
	s.outcomes = append(s.outcomes, Outcome{Op: op, Path: path, Failed: failed})
}

func (s *settlement) settle(a Access) {
	blamed := s.blamed(a)
	if !s.reached(a, blamed) {
		return
	}
	switch {
	case blamed:
		s.add(a.Op, a.Path, true)
	case a.Unexpanded():
		s.readHeaded(a)
	case a.Op == Read:
		s.read(a)
	case a.Op == Run:
		s.add(Run, a.Path, s.failed && (a.Final || a.Decides && s.crashed(a)))
	case s.failed && a.Final && (a.Gated || s.otherOperandBlamed(a)):
		if !a.Gated {
			s.add(a.Op, a.Path, false)
		}
	default:
		s.add(a.Op, a.Path, s.failed && a.Final)
	}
}

// read settles a read that no error message names.
func (s *settlement) read(a Access) {
	switch {
	case a.Filtered && len(s.lines) == 0:
	case s.failed && a.Decides && (a.Final || a.Gated):
		switch shown, comparable := s.shows(a.Path); {
		case shown || !a.Gated && s.otherOperandBlamed(a):
			s.add(Read, a.Path, false)
		case !a.Gated:
			s.add(Read, a.Path, true)
		case !a.Final && !comparable:
			s.add(Read, a.Path, false)
		}
	case a.Quiet && (len(s.lines) == 0 || s.seemsMissing(a.Path)):
		if stat(s.disk, a.Path) == nil {
			s.add(Read, a.Path, true)
		}
	default:
		s.add(Read, a.Path, false)
	}
}

// reached reports whether the command got as far as a.
func (s *settlement) reached(a Access, blamed bool) bool {
	stopped := slices.ContainsFunc(a.Needs, func(p string) bool {
		_, settled := s.broke[p]
		return (p != a.Path || settled) && s.pathFailed(p)
	}) || slices.ContainsFunc(a.Tested, s.seemsMissing)
	if !stopped && (!a.Fallback || blamed || s.fellBack(a)) {
		return true
	}
	shown := false
	if a.Op == Read || a.Op == Search {
		shown, _ = s.shows(a.Path)
	}
	// A copy of the first choice would show the same text.
	return shown && !slices.ContainsFunc(a.Unless, func(p string) bool { same, _ := s.shows(p); return same })
}

// fellBack reports whether what comes before a fallback failed.
func (s *settlement) fellBack(a Access) bool {
	if s.failed && a.Final || len(a.Unless) == 0 && (a.Op == Write || a.Op == Delete) {
		return true
	}
	return slices.ContainsFunc(a.Unless, func(p string) bool {
		if broke, settled := s.broke[p]; settled {
			return broke
		}
		return s.pathFailed(p) || p == a.Path && a.Op == Write || stat(s.disk, p) == nil && stat(s.disk, a.Path) != nil
	})
}

// seemsMissing judges a path whose absence would have left no message. That it
// is absent now is not enough: the output must be too short to be a file, or
// be explained by another candidate.
func (s *settlement) seemsMissing(path string) bool {
	if s.disk == nil || stat(s.disk, path) != nil {
		return false
	}
	// An error from what runs only in its absence shows that it was absent.
	others := s.accesses[:min(len(s.accesses), 64)]
	instead := slices.IndexFunc(others, func(other Access) bool { return slices.Contains(other.Unless, path) })
	if instead >= 0 && s.blamed(others[instead]) {
		return true
	}
	return len(s.lines) <= 1 || slices.ContainsFunc(others, func(other Access) bool {
		candidate := other.Quiet || other.Fallback || len(other.Tested) > 0
		if !candidate || other.Op != Read || other.Path == path {
			return false
		}
		shown, comparable := s.shows(other.Path)
		return shown || !comparable && stat(s.disk, other.Path) != nil
	})
}

// otherOperandBlamed reports whether an error explains the failure of a's
// program without a: `cat a missing` fails, but shows a.
func (s *settlement) otherOperandBlamed(a Access) bool {
	return !a.Alone && len(s.faults) > 0 && (a.Op != Read || len(s.lines) > len(s.faults))
}

// fileText returns a file's text as it is now, or "".
func (s *settlement) fileText(path string) string {
	reader, ok := s.disk.(FileReader)
	if !ok {
		return ""
	}
	if info := stat(s.disk, path); info == nil || !info.Mode().IsRegular() || info.Size() > maxComparedBytes {
		return ""
	}
	text, err := reader.ReadFile(path, maxComparedBytes)
	if err != nil {
		return ""
	}
	return string(text)
}

// shows reports whether the output holds some of a file's text, and whether
// there was any text to look for.
func (s *settlement) shows(path string) (shown, comparable bool) {
	const minLineBytes, maxLines = 8, 40
	tried := 0
	for line := range strings.Lines(s.fileText(path)) {
		if line = strings.TrimSpace(line); len(line) < minLineBytes {
			continue
		}
		if slices.ContainsFunc(s.lines, func(out string) bool { return strings.HasSuffix(out, line) }) {
			return true, true
		}
		if tried++; tried == maxLines {
			break
		}
	}
	return false, tried > 0
}

// outputLines returns the lines that the command itself printed, but for blank ones.
func outputLines(output Output) []string {
	var kept []string
	for line := range strings.Lines(output.Text) {
		line = strings.TrimRight(withoutColor(line), " \t\r\n")
		if line != "" && (output.IsNote == nil || !output.IsNote(line)) {
			kept = append(kept, line)
		}
	}
	return kept
}
