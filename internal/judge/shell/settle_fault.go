package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// maxFaults bounds the error lines that are considered.
const maxFaults = 200

// faultPhrases are what programs say of a file that they can't use, in lower case.
const faultPhrases = "no such file|can't read|can't open|cannot open|could not open|couldn't open|permission denied|is a directory|" +
	"not a directory|operation not permitted|read-only file system|cannot find module|does not exist in|exists on disk, but not in|can't cd to|: not found"

// A fault is an error line, and the parts of it that may be a file's name.
type fault struct {
	line  string
	index int
	names []string
	// nameless is set for an error of cmd that leaves open which file it means.
	nameless bool
	// module is what precedes the first backslash of a script that PowerShell
	// can't find, and so takes for MODULE\COMMAND.
	module string
}

// findFaults returns the lines that have the shape of a program's complaint,
// "program: … name … phrase", outside Markdown's code fences.
func findFaults(lines []string) []fault {
	var faults []fault
	fenced := -1 // the number of faults before the open fence
	for i, line := range lines {
		if strings.HasPrefix(line, "```") {
			if fenced < 0 {
				fenced = len(faults)
			} else {
				faults, fenced = faults[:fenced], -1
			}
		}
		if len(faults) == maxFaults {
			continue
		}
		if f, ok := windowsFault(lines, i); ok {
			faults = append(faults, f)
		} else if isComplaint(line) {
			faults = append(faults, fault{line: line, index: i, names: namesIn(line)})
		}
	}
	return faults
}

func isComplaint(line string) bool {
	speaker, _, ok := strings.Cut(line, ":")
	if !ok || len(line) > 8192 {
		return false
	}
	// A file without a last newline runs into the next complaint.
	glued := strings.HasSuffix(line, ": No such file or directory") && strings.Contains(line, "cat: ")
	if !glued && (speaker == "" || strings.ContainsAny(speaker, " \t`#>\"") || strings.Trim(speaker, "0123456789") == "") &&
		!strings.HasPrefix(line, "Can't open ") && !strings.HasPrefix(line, "[bat error]") {
		return false
	}
	line = strings.ToLower(line)
	for phrase := range strings.SplitSeq(faultPhrases, "|") {
		if strings.Contains(line, phrase) {
			return true
		}
	}
	return false
}

func namesIn(line string) []string {
	var names []string
	for _, lead := range []string{"can't read ", "can't open file ", "can't cd to ", "Could not open "} {
		line = strings.Replace(line, lead, ": ", 1)
	}
	for i, segment := range strings.Split(line, ": ") {
		names = append(names, segment)
		names = append(names, strings.FieldsFunc(segment, func(r rune) bool { return strings.ContainsRune("'\"`‘’", r) })...)
		if i > 0 && strings.Contains(strings.ToLower(segment), "open ") {
			names = append(names, strings.Fields(segment)...)
		}
	}
	// What comes first is the speaker, which may be a script that did run.
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "" || strings.HasPrefix(line, name+": ") && !strings.Contains(name, `"`)
	})
}

// blamed reports whether an error line names a's file.
func (s *settlement) blamed(a Access) bool {
	for _, f := range s.faults {
		if s.explains(f, a.Path, a.Op) {
			return true
		}
		if !slices.ContainsFunc(f.names, func(name string) bool {
			if strings.HasPrefix(name, "~/") && strings.HasSuffix(a.Path, name[1:]) {
				return true // PowerShell repeats the name as it was typed
			}
			return samePath(paths.Resolve(a.Cwd, name), a.Path) || strings.HasPrefix(f.line, "fatal: ") && endsWith(a.Path, name)
		}) {
			continue
		}
		// A lone reader's complaint isn't surrounded by its file's text.
		if a.Alone && !s.failed && f.index > 0 && (a.Decides && f.index > 2 || s.lines[0] == "---" && f.index < len(s.lines)-1) {
			continue
		}
		if a.Op != Read && a.Op != Search {
			return true
		}
		if !strings.Contains(s.fileText(a.Path), f.line) && !s.blamesNamesake(a, f) {
			return true
		}
	}
	return false
}

// blamesNamesake reports whether f is about the same relative name in another
// folder, as in `cat x; cd ..; cat x`.
func (s *settlement) blamesNamesake(a Access, f fault) bool {
	if stat(s.disk, a.Path) == nil || !strings.Contains(f.line, "No such file") {
		return false
	}
	shown, _ := s.shows(a.Path)
	return shown
}

// pathFailed reports whether an earlier part of the command failed on path.
func (s *settlement) pathFailed(p string) bool {
	if broke, settled := s.broke[p]; settled {
		return broke
	}
	return slices.ContainsFunc(s.faults, func(f fault) bool {
		return f.nameless && s.disk != nil && stat(s.disk, p) == nil || slices.ContainsFunc(f.names, func(name string) bool { return endsWith(p, name) })
	})
}

// samePath ignores letter case on Windows.
func samePath(a, b string) bool { return a == b || paths.IsWindows(a) && strings.EqualFold(a, b) }

// endsWith reports whether name, seen from some folder, can be the path p.
func endsWith(p, name string) bool {
	if paths.IsAbs(name) {
		return samePath(paths.Resolve(p, name), p)
	}
	name = path.Clean(name)
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return strings.HasSuffix(p, "/"+name)
}

// crashed reports whether a stack trace comes from a's script.
func (s *settlement) crashed(a Access) bool {
	return slices.ContainsFunc(s.lines, func(line string) bool {
		if rest, ok := strings.CutPrefix(line, `  File "`); ok {
			name, _, _ := strings.Cut(rest, `"`)
			return paths.Resolve(a.Cwd, name) == a.Path
		}
		return strings.HasPrefix(line, "    at ") && strings.Contains(line, a.Path+":")
	})
}
