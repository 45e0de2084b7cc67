package intent

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

const (
	// People say what they want before or after what they paste, so only the
	// first and the last bytes of a long prompt are read.
	headBytes = 6000
	tailBytes = 2000
	// maxOwnBytes is more than the words that are matched take.
	maxOwnBytes = 1500
)

// OwnWords returns a prompt without what can't ask for a job: code, pasted
// output, URLs, paths, and what the person says not to do.
func OwnWords(prompt string) string {
	var own strings.Builder
	own.Grow(min(len(prompt), maxOwnBytes) + len(" \n"))
	for line := range typedLines(prompt) {
		line = withoutProhibitions(withoutInlineCode(safetext.Cut(line, maxOwnBytes)))
		writeWords(&own, line)
		own.WriteByte('\n')
		if own.Len() > maxOwnBytes {
			break
		}
	}
	return own.String()
}

// writeWords writes each of a line's tokens as words, and a space after each.
func writeWords(own *strings.Builder, line string) {
	for line != "" {
		plain := plainWords(line)
		own.WriteString(line[:plain])
		var field string
		field, line, _ = strings.Cut(line[plain:], " ")
		for token := range tokens(field) {
			own.WriteString(asWords(token))
			own.WriteByte(' ')
		}
	}
}

// plainWords counts the leading bytes that are written as they stand: tokens that
// asWords can't change, each with one space after it.
func plainWords(line string) int {
	end, last := 0, byte(' ')
	for ; end < len(line) && isPlainByte[line[end]] && line[end]|last != ' '; end++ {
		last = line[end]
	}
	return strings.LastIndexByte(line[:end], ' ') + 1
}

var isPlainByte = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = !isJoining(c) && c != '-'
	}
	return table
}()

// typedLines yields the lines that a person seems to have written, and not pasted.
func typedLines(prompt string) iter.Seq[string] {
	return func(yield func(string) bool) {
		closer := "" // what ends the block that is being passed over
		offset := 0
		for line := range strings.Lines(prompt) {
			start := offset
			offset += len(line)
			if closer != "" {
				_, rest, closed := strings.Cut(line, closer)
				if !closed {
					continue
				}
				line = strings.TrimLeft(rest, "`~")
			}
			line, closer = beforeBlock(line)
			if closer != "" && closer[0] == '<' && !strings.Contains(prompt[offset:min(len(prompt), offset+1<<16)], closer) {
				closer = "" // a lone tag, such as a placeholder
			}
			if start > headBytes && offset < len(prompt)-tailBytes {
				continue
			}
			if line = beforePaste(safetext.Cut(line, headBytes)); line != "" && !yield(line) {
				return
			}
		}
	}
}

// beforeBlock returns a line without its fenced or tagged text, and what will
// close a block that it leaves open.
func beforeBlock(line string) (rest, closer string) {
	for _, fence := range []string{"```", "~~~"} {
		if before, after, found := strings.Cut(line, fence); found {
			if _, after, closed := strings.Cut(strings.TrimLeft(after, fence), fence); closed {
				return before + " " + after, ""
			}
			return before, fence
		}
	}
	tag, isTag := strings.CutPrefix(strings.TrimSpace(line), "<")
	end := strings.IndexAny(tag, "> ")
	if !isTag || end < 1 || end > 40 {
		return line, ""
	}
	closer = "</" + tag[:end] + ">"
	if _, after, closed := strings.Cut(line, closer); closed {
		return after, ""
	}
	return "", closer
}

var (
	// outputLine matches the start of a quoted line, a shell's, a log's, a diff's or a stack trace's.
	outputLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[>$❯➜│┃|⎿⏺●✓✔✗✘×{}]|(?:---|\+\+\+|===|@@|//|/\*|#\d|##\[)|\+\S|` +
			`\[?\d{4}[-/]\d\d[-/]\d\d|\[?\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d|\[[\w:.-]+\] |\w+=\S|` +
			`(?:ERROR|ERR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS)\b|npm (?:ERR|WARN|error|warn)|` +
			`(?i:\w*error|\w*exception|warning|fatal|panic|remote|hint)(?:\[\w+\])?:|` +
			`at \S+ ?\(|File "|Traceback |goroutine \d|diff --git|\S+\.\w+:\d+|\S+@\S+ ?[:~%$])`)
	})
	// prohibition matches a clause that tells the agent not to do something.
	prohibition = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:(?:^|[.,;:!(] *|\b(?:but|and|please|just) )(?:don['’]?t|do not|never|no need (?:to|for))\b|` +
			`\bwithout\b|不要|不用|无需)[^.,;:!?)，。；]*`)
	})
)

// beforePaste returns "" for a line of output or code.
func beforePaste(line string) string {
	trimmed := strings.TrimSpace(line)
	if trimmed == "" {
		return ""
	}
	isListed := strings.HasPrefix(trimmed, "- ") || strings.HasPrefix(trimmed, "* ")
	isIndented := strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "    ")
	if isIndented && !isListed || strings.ContainsAny(trimmed[len(trimmed)-1:], "{};") {
		return ""
	}
	if mayBeOutput(trimmed) && outputLine().MatchString(trimmed[:min(len(trimmed), 80)]) {
		return ""
	}
	trimmed, _, _ = strings.Cut(trimmed, "❯")
	return trimmed
}

// outputWords are the plain words with which outputLine can start.
var outputWords = []string{"npm", "at", "File", "Traceback", "goroutine", "diff"}

// mayBeOutput goes by a line's first word, and is true of all that outputLine
// matches. The pattern costs far more than this look.
func mayBeOutput(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	first, size := utf8.DecodeRuneInString(word)
	second, _ := utf8.DecodeRuneInString(word[size:])
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " "))
	switch {
	case strings.ContainsRune(">$❯➜│┃|⎿⏺●✓✔✗✘×{}+", first), strings.ContainsAny(word, "=:@["):
		return true
	case first == '/' && (second == '/' || second == '*'):
		return true
	case unicode.IsUpper(first) && (unicode.IsUpper(second) || unicode.IsDigit(next)):
		return true // a log's level, or its month
	case unicode.IsDigit(second), strings.HasPrefix(word, "---"):
		return true
	}
	return slices.Contains(outputWords, word)
}

// withoutProhibitions puts only the likely clauses to the pattern, which is slow.
func withoutProhibitions(line string) string {
	if !mayProhibit(line) {
		return line
	}
	var kept strings.Builder
	for line != "" {
		// A prohibition may start with one of these marks, but never runs over one.
		clause := line
		if end := strings.IndexAny(line[1:], ".,;:!"); end >= 0 {
			clause = line[:1+end]
		}
		line = line[len(clause):]
		if mayProhibit(clause) {
			clause = prohibition().ReplaceAllString(clause, ",")
		}
		kept.WriteString(clause)
	}
	return kept.String()
}

// prohibitingWords has a part of anything that prohibition matches.
var prohibitingWords = hintsOf("don'", "don’", "dont", "do n", "neve", "no n", "hout", "不要", "不用", "无需")

func mayProhibit(text string) bool { return prohibitingWords.mayBeIn(text) }

func withoutInlineCode(line string) string {
	if !strings.Contains(line, "`") {
		return line
	}
	parts := strings.Split(line, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = ""
	}
	return strings.Join(parts, " ")
}

// tokens cuts a line at spaces, and where a script without spaces meets
// another, so that a path amid Chinese stands alone.
func tokens(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(line) {
			start, wasUnspaced := 0, false
			for at, r := range field {
				unspaced := r >= 0x2e80
				isPath := wasUnspaced && r == '/' && strings.Contains(field[:at], "/") || unspaced && at > 0 && field[at-1] == '/'
				if at > start && unspaced != wasUnspaced && !isPath {
					if !yield(field[start:at]) {
						return
					}
					start = at
				}
				wasUnspaced = unspaced
			}
			if !yield(field[start:]) {
				return
			}
		}
	}
}

// documentKinds are the extensions that tell what job a file's name stands for.
var documentKinds = []string{".pdf", ".docx", ".xlsx", ".pptx", ".csv"}

// asWords returns "" for a URL, a path, a flag or an identifier. Of a
// document's name it keeps the kind.
func asWords(token string) string {
	core := strings.TrimFunc(token, isWrapping)
	if !strings.ContainsFunc(core, isJoining) && !strings.HasPrefix(core, "--") {
		return token
	}
	if kind := strings.ToLower(path.Ext(core)); slices.Contains(documentKinds, kind) && !strings.Contains(core, "://") {
		return kind[1:]
	}
	// CI/CD and A/B are words, and so are Node.js and draw.io.
	if before, after, found := strings.Cut(core, "/"); found && isAcronym(before) && isAcronym(after) {
		return token
	}
	if name, suffix, _ := strings.Cut(core, "."); !strings.ContainsAny(name, `/\_@=`) && isProductSuffix(name, suffix) {
		return token
	}
	return ""
}

// isWrapping is for the marks that stand around a word.
func isWrapping(r rune) bool {
	switch r {
	case '.', ',', ';', ':', '!', '?', '(', ')', '[', ']', '"', '\'', '*', '_':
		return true
	}
	return false
}

// isJoining is for the marks that join the parts of a path, an address or an identifier.
func isJoining(r rune) bool {
	return r == '/' || r == '\\' || r == '.' || r == '_' || r == '@' || r == '='
}

func isAcronym(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsUpper(r) && (len(word) > 2 || !unicode.IsLetter(r))
	})
}

func isProductSuffix(name, suffix string) bool {
	return suffix == "io" || suffix == "js" && name != strings.ToLower(name)
}
