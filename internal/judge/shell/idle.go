package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// TouchesNoFile is true only of a POSIX command for which Analyze finds no
// access, in any Env. It costs far less, since it knows only plain lists and
// pipelines of everyday programs, and is false of all else.
func TouchesNoFile(command string) bool {
	// The parser joins lines and drops carriage returns even inside quotes.
	if len(command) > MaxCommandBytes || strings.Contains(command, "\\\n") || strings.Contains(command, "\r") {
		return false
	}
	s := skimmer{rest: command}
	var room [16]string
	for {
		argv, whole, ok := s.simple(room[:0])
		if !ok || !isIdle(argv, whole) {
			return false
		}
		if strings.TrimLeft(s.rest, " \t\n") == "" {
			return true
		}
		if !s.skip("&&", "||", "|", ";", "\n") {
			return false
		}
	}
}

// isIdle reports whether a program touches no file, whatever its input. Argv
// holds its leading literal words, and whole is set if there are no others.
func isIdle(argv []string, whole bool) bool {
	if len(argv) == 0 {
		return false
	}
	name, args := argv[0], argv[1:]
	switch name {
	case "cd", "echo", "ls", "pwd", "true", "test", "mkdir", "sleep", "wc":
		return true
	case "find":
		return whole && !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "-delete" || strings.HasPrefix(arg, "-exec") || strings.HasPrefix(arg, "-ok")
		})
	case "head", "tail", "cat", "sort", "uniq", "cut", "tr", "fmt", "grep":
		p := lookupProgram(name)
		o := parseOptions(args, p.valued)
		isRecursive := name == "grep" && o.has(grepRecursive)
		return whole && len(p.files(o)) == 0 && !o.has(p.output) && !isRecursive
	case "git":
		return isIdleGit(args, whole)
	case "go":
		return len(args) > 0 && args[0] != "run"
	case "npm", "pnpm", "yarn":
		return len(args) > 0 && among(args[0], "run test install ci build lint")
	case "mise":
		// What follows is taken for a program, though it is usually a task.
		return whole && len(args) > 1 && args[0] == "run" && !slices.Contains(args, "--") && isIdle(args[1:], whole)
	}
	return isUnknownProgram(name)
}

// isFileTool knows the commonest programs that are never idle, whose arguments needn't be read.
func isFileTool(name string) bool { return name == "sed" || name == "rg" }

func isUnknownProgram(name string) bool {
	isOdd := func(r rune) bool { return (r < 'a' || r > 'z') && r != '-' && r != ':' }
	if name == "" || name[0] == '-' || strings.ContainsFunc(name, isOdd) {
		return false
	}
	return lookupProgram(name).run == nil && !syntax.IsKeyword(name) && noShell.builtin(name) == nil
}

// noShell is only asked which builtins there are.
var noShell walker

func isIdleGit(args []string, whole bool) bool {
	if len(args) > 2 && args[0] == "-C" {
		args = args[2:]
	}
	if len(args) == 0 {
		return false
	}
	switch verb := args[0]; verb {
	case "add", "commit", "status", "push", "pull", "fetch", "branch", "stash", "rebase", "merge", "merge-base", "remote",
		"rev-parse", "rev-list", "tag", "worktree", "reset", "ls-tree":
		return true
	case "log":
		return whole && !parseOptions(args[1:], gitValued).has(gitPatches)
	case "diff", "show", "checkout":
		namesObject := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, ":") })
		return whole && !namesObject && len(pathspecs(parseOptions(args[1:], gitValued))) == 0
	}
	return false
}

// A skimmer reads the part of the shell's language that runs nothing within a
// word, and redirects to no file.
type skimmer struct{ rest string }

// skip passes the first of the texts that comes next.
func (s *skimmer) skip(texts ...string) bool {
	for _, text := range texts {
		if s.rest != "" && s.rest[0] == text[0] && strings.HasPrefix(s.rest, text) {
			s.rest = s.rest[len(text):]
			return true
		}
	}
	return false
}

func (s *skimmer) skipBlanks() {
	for s.rest != "" && (s.rest[0] == ' ' || s.rest[0] == '\t') {
		s.rest = s.rest[1:]
	}
}

func (s *skimmer) atWordEnd() bool {
	if s.rest == "" {
		return true
	}
	c := s.rest[0]
	return c == ' ' || c == '\t' || c == '\n' || c == ';' || c == '&' || c == '|'
}

// simple reads one simple command, and appends its leading literal words to argv.
func (s *skimmer) simple(argv []string) (_ []string, whole, ok bool) {
	s.rest = strings.TrimLeft(s.rest, " \t\n")
	for whole = true; !s.atWordEnd(); s.skipBlanks() {
		mayRedirect := len(argv) > 0 && (s.rest[0] == '2' || s.rest[0] == '>')
		if mayRedirect && s.skip("2>&1", "2>/dev/null", ">/dev/null") {
			if !s.atWordEnd() {
				return nil, false, false
			}
			continue
		}
		text, literal, ok := s.word()
		if !ok {
			return nil, false, false
		}
		whole = whole && literal
		if whole {
			argv = append(argv, text)
		}
		if len(argv) == 1 && isFileTool(argv[0]) {
			return nil, false, false
		}
	}
	return argv, whole, true
}

// word reads one word. Its text counts only if it is literal.
func (s *skimmer) word() (text string, literal, ok bool) {
	for literal = true; !s.atWordEnd(); {
		var part string
		switch plain := plainBytes(s.rest); {
		case plain > 0:
			part, s.rest = s.rest[:plain], s.rest[plain:]
		case s.skip("'"):
			if part, s.rest, ok = strings.Cut(s.rest, "'"); !ok {
				return "", false, false
			}
		case text != "" && s.skip("~"):
			part = "~"
		case s.skipMessage(), s.skip("*", "?", "~", "{", "}"), s.skipVariable():
			literal = false
		case s.skip(`"`):
			var expands bool
			if part, expands, ok = s.doubleQuoted(); !ok {
				return "", false, false
			}
			literal = literal && !expands
		default:
			return "", false, false
		}
		if literal && text == "" {
			text = part
		} else if literal {
			text += part
		}
	}
	return text, literal, true
}

// plainBytes counts the leading bytes that mean only themselves.
func plainBytes(text string) int {
	for i := range len(text) {
		if !isPlainByte[text[i]] {
			return i
		}
	}
	return len(text)
}

var isPlainByte = func() (table [256]bool) {
	for c := byte(' '); c <= '~'; c++ {
		table[c] = isNameStart(c) || '+' <= c && c <= ':' || c == '=' || c == '@' || c == '%' || c == '^'
	}
	return table
}()

func isNameStart(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

// skipVariable passes the dollar of $name and $?. The rest reads as plain text.
func (s *skimmer) skipVariable() bool {
	return len(s.rest) > 1 && (isNameStart(s.rest[1]) || s.rest[1] == '?') && s.skip("$")
}

// doubleQuoted reads up to the closing quote. Its text counts only if nothing in it expands.
func (s *skimmer) doubleQuoted() (text string, expands, ok bool) {
	for {
		end := strings.IndexAny(s.rest, "\"\\$`")
		if end < 0 {
			return "", false, false
		}
		text += s.rest[:end]
		s.rest = s.rest[end:]
		switch {
		case s.skip(`"`):
			return text, expands, true
		case s.skipVariable(), s.skip(`\"`, `\\`, `\$`, "\\`"):
			expands = true
		case s.skip(`\`):
			text += `\`
		default:
			return "", false, false
		}
	}
}

// skipMessage passes the here-document in which agents give a commit's message.
func (s *skimmer) skipMessage() bool {
	body, ok := strings.CutPrefix(s.rest, `"$(cat <<'EOF'`)
	if !ok || !strings.HasPrefix(body, "\n") {
		return false
	}
	_, after, _ := strings.Cut(body, "\nEOF")
	if after, ok = strings.CutPrefix(after, "\n)\""); ok {
		s.rest = after
	}
	return ok
}
