package skills

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/charmap"

	"github.com/skilltail/skilltail/internal/base/disk"
)

const (
	// MaxSkillFileBytes is the size of the largest SKILL.md that is read.
	MaxSkillFileBytes = 4 << 20
	// maxStrictBytes keeps YAML's cost in hand. Longer frontmatter is read by lines.
	maxStrictBytes = 64 << 10
)

// Document is what a lenient reader recovers from a SKILL.md.
type Document struct {
	// Fields holds the top-level keys, in lower case, whose values are scalars,
	// or lists of them, which are joined by commas.
	Fields map[string]string
	Body   string
	// Flaws lists what a strict reader would stumble on.
	Flaws []Flaw
}

// FlawKind names a way in which a SKILL.md is malformed.
type FlawKind string

// The flaws.
const (
	FlawNotUTF8       FlawKind = "not-utf8"
	FlawNoFrontmatter FlawKind = "no-frontmatter"
	FlawTextBefore    FlawKind = "text-before-frontmatter"
	FlawInvalidYAML   FlawKind = "invalid-yaml"
	FlawKeyCase       FlawKind = "key-case"
	FlawUnreadable    FlawKind = "unreadable"
)

// Flaw is one malformation, at a line of the file.
type Flaw struct {
	Kind  FlawKind
	Line  int
	Cause string
}

// Has reports whether the document has a flaw of that kind.
func (d Document) Has(kind FlawKind) bool {
	for _, flaw := range d.Flaws {
		if flaw.Kind == kind {
			return true
		}
	}
	return false
}

var (
	keyLine   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z][\w-]*)[ \t]*:[ \t]*(.*)$`) })
	yamlFault = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^yaml: (?:line (\d+): )?`) })
)

// ParseDocument reads a SKILL.md strictly, and where that fails, line by line.
func ParseDocument(data []byte) Document {
	doc := Document{Fields: map[string]string{}}
	text := disk.PlainText(data)
	if !utf8.Valid(text) {
		text = fromWindows1252(text)
		doc.flaw(FlawNotUTF8, 1, "the file is not UTF-8")
	} else if bytes.IndexByte(data, 0) >= 0 && bytes.IndexByte(text, 0) < 0 {
		doc.flaw(FlawNotUTF8, 1, "the file is UTF-16, not UTF-8")
	}
	before, header, body, ok := splitFrontmatter(string(text))
	if doc.Body = body; !ok {
		doc.flaw(FlawNoFrontmatter, 1, "there is no frontmatter between two --- lines")
		return doc
	}
	firstLine := strings.Count(before, "\n") + 2
	if before != "" {
		doc.flaw(FlawTextBefore, 1, "the frontmatter doesn't start on the first line")
	}
	if strings.TrimSpace(before) != "" {
		doc.Body = string(text) // to an agent it is all instructions
		return doc
	}
	if !doc.readStrictly(header, firstLine) {
		doc.readByLines(header, firstLine)
	}
	return doc
}

// fromWindows1252 recodes only the bytes that are not valid UTF-8.
func fromWindows1252(text []byte) (recoded []byte) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		recoded, text = utf8.AppendRune(recoded, r), text[size:]
	}
	return recoded
}

func (d *Document) flaw(kind FlawKind, line int, cause string) {
	d.Flaws = append(d.Flaws, Flaw{kind, line, cause})
}

// splitFrontmatter finds the first two --- lines. After other text they are
// frontmatter only if a name or description lies between them, since Markdown
// has rules that look the same.
func splitFrontmatter(text string) (before, header, body string, ok bool) {
	opening, start, at := -1, 0, 0
	for line := range strings.Lines(text) {
		if strings.TrimRight(line, " \t\u00a0\n") == "---" {
			if opening >= 0 {
				header = text[start:at]
				keys := strings.ToLower("\n" + header)
				if opening > 0 && !strings.Contains(keys, "\nname:") && !strings.Contains(keys, "\ndescription:") {
					break
				}
				return text[:opening], header, text[at+len(line):], true
			}
			opening, start = at, at+len(line)
		}
		at += len(line)
	}
	return "", "", text, false
}

func (d *Document) readStrictly(header string, firstLine int) bool {
	if len(header) > maxStrictBytes {
		d.flaw(FlawInvalidYAML, firstLine, "the frontmatter is longer than 64 KiB")
		return false
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(header), &root); err != nil {
		line, cause := 1, err.Error()
		if match := yamlFault().FindStringSubmatch(cause); match != nil {
			line, _ = strconv.Atoi(match[1])
			cause = cause[len(match[0]):]
		}
		d.flaw(FlawInvalidYAML, firstLine+max(line, 1)-1, "the frontmatter is not valid YAML: "+cause)
		return false
	}
	if len(root.Content) == 0 {
		return true
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode {
		d.flaw(FlawInvalidYAML, firstLine, "the frontmatter is not a list of keys and values")
		return false
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		line := firstLine + key.Line - 1
		switch {
		case value.Kind == yaml.ScalarNode && value.Tag != "!!null":
			d.set(key.Value, value.Value, line)
		case value.Kind != yaml.ScalarNode && (key.Value == "name" || key.Value == "description"):
			d.flaw(FlawInvalidYAML, line, key.Value+" is not text; put it in quotes")
			return false
		case value.Kind == yaml.SequenceNode:
			var items []string
			if value.Decode(&items) == nil {
				d.set(key.Value, strings.Join(items, ","), line)
			}
		}
	}
	return true
}

// readByLines takes "key: value" lines, each with the indented lines after it.
func (d *Document) readByLines(header string, firstLine int) {
	lines := strings.Split(header, "\n")
	for i := 0; i < len(lines); i++ {
		match, line := keyLine().FindStringSubmatch(lines[i]), firstLine+i
		if match == nil {
			continue
		}
		parts, separator := []string{strings.TrimSpace(match[2])}, " "
		if marker := strings.TrimRight(parts[0], "+-"); marker == "|" {
			parts, separator = nil, "\n"
		} else if marker == ">" {
			parts = nil
		}
		for i+1 < len(lines) && !keyLine().MatchString(lines[i+1]) && !strings.HasPrefix(lines[i+1], "#") {
			if strings.EqualFold(match[1], "name") && !strings.HasPrefix(lines[i+1], " ") {
				break // prose may wrap without indentation, but a name doesn't
			}
			i++
			parts = append(parts, strings.TrimSpace(lines[i]))
		}
		d.set(match[1], unquote(strings.TrimSpace(strings.Join(parts, separator))), line)
	}
}

func unquote(value string) string {
	if len(value) < 2 || value[0] != value[len(value)-1] {
		return value
	}
	switch inner := value[1 : len(value)-1]; value[0] {
	case '"':
		if unquoted, err := strconv.Unquote(value); err == nil && utf8.ValidString(unquoted) {
			return unquoted
		}
		return inner
	case '\'':
		return strings.ReplaceAll(inner, "''", "'")
	}
	return value
}

func (d *Document) set(key, value string, line int) {
	lower := strings.ToLower(key)
	if _, known := d.Fields[lower]; known {
		return
	}
	if lower != key && (lower == "name" || lower == "description") {
		d.flaw(FlawKeyCase, line, "the key "+key+" must be written "+lower)
	}
	d.Fields[lower] = value
}
