package shell

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/paths"
)

// powerShellPhrases come before a file's name in the errors of PowerShell and .NET.
const powerShellPhrases = "Cannot find path '|Could not find file '|Could not find a part of the path '|Access to the path '|The term '|" +
	"The argument '|The file '|cannot access the file '|Unable to get content because it is a directory: '"

// windowsFault reads an error of PowerShell or cmd that starts at line i. Some
// of cmd's name no file.
func windowsFault(lines []string, i int) (fault, bool) {
	line := lines[i]
	f := fault{line: line, index: i}
	if len(line) > 8192 {
		return f, false
	}
	if line == "Access is denied." || strings.HasPrefix(line, "The system cannot find the ") {
		f.nameless = i+1 == len(lines) || !strings.HasPrefix(lines[i+1], "Error occurred while processing: ")
		return f, true
	}
	for _, lead := range []string{"Error occurred while processing: ", "FINDSTR: Cannot open ", "Could Not Find ", "File not found - ", "Cannot access file "} {
		if name, ok := strings.CutPrefix(line, lead); ok {
			f.names = []string{slashed(strings.TrimSuffix(name, "."))}
			return f, true
		}
	}
	if strings.HasPrefix(line, "'") {
		if name, _, ok := strings.Cut(line, "' is not recognized as an internal"); ok && name != "" {
			f.names = []string{slashed(strings.Trim(name, `'"`))}
			return f, true
		}
	}
	if !startsPowerShellError(line) {
		return f, false
	}
	following := lines[i:min(i+4, len(lines))]
	hasQuote := func(part string) bool { return strings.Contains(part, "'") }
	if !strings.ContainsAny(line, "AF") && !slices.ContainsFunc(following, hasQuote) {
		return f, false // every message quotes its name, or starts with "An object" or "File"
	}
	// PowerShell 7 starts such an error with the cmdlet's name and the quoted line.
	for j := max(1, i-4); j < i; j++ {
		if lines[j] == "Line |" {
			f.index = j - 1
		}
	}
	// A long message is wrapped, at a space or within a word.
	var parts []string
	for _, part := range following {
		parts = append(parts, strings.TrimLeft(part[:min(len(part), 8192)], " |"))
	}
	for _, message := range []string{strings.Join(parts, ""), strings.Join(parts, " "), parts[0] + " " + strings.Join(parts[1:], "")} {
		if name, ok := nameInPowerShellError(message, len(parts[0])); ok {
			f.names = append(f.names, slashed(name))
		}
	}
	if _, rest, ok := strings.Cut(parts[0], "The module '"); ok {
		f.module, _, _ = strings.Cut(rest, "'")
	}
	return f, len(f.names) > 0 || f.module != ""
}

// startsPowerShellError looks for "Get-Content : …", "Get-Content: …", the
// "     | …" under a quoted line, or a message that has no speaker.
func startsPowerShellError(line string) bool {
	speaker, _, ok := strings.Cut(line, ": ")
	return ok && speaker != "" && !strings.ContainsAny(strings.TrimSuffix(speaker, " "), " `#>") && strings.Trim(speaker, "0123456789") != "" ||
		strings.HasPrefix(line, "     | ") || strings.HasPrefix(line, "Exception calling ") || strings.HasPrefix(line, "The argument '") ||
		strings.HasPrefix(line, "Cannot find path '") || strings.HasPrefix(line, "File ")
}

// nameInPowerShellError finds the name in a message whose phrase starts before limit.
func nameInPowerShellError(message string, limit int) (string, bool) {
	for phrase := range strings.SplitSeq(powerShellPhrases, "|") {
		if at := strings.Index(message, phrase); 0 <= at && at < limit {
			name, _, ok := strings.Cut(message[at+len(phrase):], "'")
			return name, ok
		}
	}
	if lead, rest, ok := strings.Cut(message, "An object at the specified path "); ok && len(lead) < limit {
		name, _, ok := strings.Cut(rest, " does not exist")
		return name, ok
	}
	before, _, blocked := strings.Cut(message, " cannot be loaded")
	speaker, name, ok := strings.Cut(before, "File ")
	return name, blocked && ok && len(speaker) < limit
}

// explains reports whether an error that names no file is about p: either the
// output is nothing but errors, or p is the one that is absent.
func (s *settlement) explains(f fault, p string, op Op) bool {
	absent := func(p string) bool { return s.disk != nil && stat(s.disk, p) == nil }
	if f.module != "" {
		return op == Run && (f.module == "~" || strings.Contains(p, f.module+"/")) && absent(p)
	}
	if !f.nameless || strings.Contains(s.fileText(p), f.line) {
		return false
	}
	if op != Read && op != Search {
		return len(s.lines) == len(s.faults) && (s.failed || op != Delete) && absent(p)
	}
	return len(s.lines) == len(s.faults) || absent(p) && (s.lines[0] != "---" || len(s.accesses) > 1)
}

// searchNamed settles a Select-String. It names a file from the working folder
// if it lies below that, and wraps lines at the console's width, even within a name.
func (s *settlement) searchNamed(searched []Access) {
	fold := func(text string) string { return strings.ToLower(strings.ReplaceAll(slashed(text), " ", "")) }
	var text strings.Builder
	starts := make([]int, len(s.lines))
	for i, line := range s.lines {
		starts[i] = text.Len()
		text.WriteString(fold(strings.TrimPrefix(line, "> ")))
	}
	named := map[string]bool{}
	for _, start := range starts {
		rest := text.String()[start:]
		rest = rest[:min(len(rest), maxPathBytes)]
		drive := 0
		if paths.IsWindows(rest) {
			drive = len("C:")
		}
		if name, after, ok := strings.Cut(rest[drive:], ":"); ok && isNumbered(after, ':') {
			named[fold(paths.Resolve(searched[0].Cwd, rest[:drive]+name))] = true
		}
	}
	for _, a := range searched {
		if name := fold(a.Path); named[name] {
			delete(named, name)
			s.addFound(a.Path)
		}
	}
}

// withoutColor removes the escape sequences with which PowerShell 7 colors errors
// and matches, and sets the terminal's modes.
func withoutColor(line string) string {
	var b strings.Builder
	for {
		plain, rest, found := strings.Cut(line, "\x1b[")
		if !found && b.Len() == 0 {
			return line
		}
		if b.WriteString(plain); !found {
			return b.String()
		}
		line = strings.TrimLeft(rest, "0123456789;?")
		if line != "" && strings.ContainsAny(line[:1], "mhl") {
			line = line[1:]
		}
	}
}
