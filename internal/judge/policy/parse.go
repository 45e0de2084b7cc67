package policy

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

const (
	// MaxBytes is the size of the largest policy file.
	MaxBytes = 1 << 20
	// A short pattern can compile to a huge program, as (x{1000}) does, so the
	// limit is on all the programs together.
	maxPatternSteps = 200_000
	maxGlobBytes    = 512
	maxGlobBraces   = 4
	// Every prompt is compared with every example.
	maxExamples     = 200
	maxExampleBytes = 2000
)

// Parse reads one policy file. Its error is a fault.Fault that names the line.
func Parse(file string, data []byte) (*Policy, error) {
	text := disk.PlainText(data)
	root, err := parseYAML(file, text)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(text)
	p := parser{reader: reader{file: file}}
	policy := &Policy{Fingerprint: hex.EncodeToString(sum[:8]), Text: string(text)}
	for _, document := range root.Content {
		p.mapping(document, "the policy",
			key{"contests", func(n *yaml.Node) { policy.Contests = p.contests(n) }},
			key{"rules", func(n *yaml.Node) { policy.Rules = p.constraints(n, true) }},
			key{"not_rivals", func(n *yaml.Node) { policy.NotRivals = p.groups(n) }},
			key{"fail_closed", func(n *yaml.Node) { policy.FailClosed = p.flag(n, "fail_closed") }},
		)
	}
	if p.err != nil {
		return nil, p.err
	}
	return policy, nil
}

func parseYAML(file string, text []byte) (*yaml.Node, error) {
	number, values := 0, 0
	for line := range bytes.Lines(text) {
		number++
		indent := line[:len(line)-len(bytes.TrimLeft(line, " \t\u00a0"))]
		values += valueMarks(line[len(indent):])
		switch {
		case values > maxNodes:
			return nil, fault.Fault{File: file, Line: number, Cause: "the policy has too many values; use fewer, or a glob in place of a long list"}
		case bytes.HasPrefix(line, []byte("```")):
			return nil, fault.Fault{File: file, Line: number, Cause: "the line is a Markdown code fence; remove the ``` lines"}
		case spacedKey().Match(line):
			return nil, fault.Fault{File: file, Line: number, Cause: "a no-break space follows the colon; YAML needs a plain space"}
		case !utf8.Valid(line):
			return nil, fault.Fault{File: file, Line: number, Cause: "the text is not UTF-8; save the file as UTF-8"}
		case bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
			return nil, fault.Fault{File: file, Line: number, Cause: "the line holds an invisible control character; remove it"}
		case bytes.ContainsAny(indent, "\t\u00a0") && len(bytes.TrimSpace(line)) > 0 && line[len(indent)] != '#':
			return nil, fault.Fault{File: file, Line: number, Cause: "the line is indented with a tab or a no-break space; YAML needs plain spaces"}
		}
	}
	root, second, err := decodeYAML(text)
	switch {
	case err != nil:
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		if where, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(where, "line ") {
			cause = rest
		}
		cause = "not valid YAML: " + safetext.Cut(cause, 160) + "; check the indentation, and put patterns in single quotes"
		return nil, fault.Fault{File: file, Line: lineOf(err, text), Cause: cause}
	case len(second.Content) > 0 && second.Content[0].Tag != "!!null":
		return nil, fault.Fault{File: file, Line: second.Line, Cause: "a second YAML document starts here; remove the --- line"}
	}
	return &root, nil
}

var spacedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ -]*\w+:\x{a0}`) })

// valueMarks counts the characters of a line that can start a value. The YAML
// library takes hundreds of bytes for each, so they are limited before it runs.
func valueMarks(line []byte) (count int) {
	if bytes.HasPrefix(line, []byte("#")) {
		return 0
	}
	for _, mark := range []string{",", "[", "{", ":", "- ", "-\n", "? ", "?\n"} {
		count += bytes.Count(line, []byte(mark))
	}
	return count
}

// decodeYAML returns the first two documents, empty where there are fewer.
func decodeYAML(text []byte) (first, second yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err = decoder.Decode(&first); err == nil {
		err = decoder.Decode(&second)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return first, second, err
}

// lineOf returns how many lines of text it takes to cause a syntax error. The
// library's own number is often that of the enclosing block, or is missing.
func lineOf(cause error, text []byte) int {
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	return sort.Search(len(ends)-1, func(lines int) bool {
		_, _, err := decodeYAML(text[:ends[lines]])
		return err != nil && err.Error() == cause.Error()
	})
}

type parser struct {
	reader
	patternSteps int
}

func (p *parser) contests(list *yaml.Node) (contests []Contest) {
	seen := map[string]bool{}
	for _, node := range p.items(list) {
		var c Contest
		p.mapping(node, "a contest",
			key{"skill", func(n *yaml.Node) { c.Skill = p.skillName(n, "skill") }},
			key{"scope", func(n *yaml.Node) {
				scopes := []string{"managed", "personal", "project", "nested", "plugin", "bundled"}
				c.Scope = schema.Scope(scopes[p.choice(n, "scope", scopes...)])
			}},
			key{"rivals", func(n *yaml.Node) { c.Rivals = p.rivals(n) }},
			key{"when", func(n *yaml.Node) { c.When = p.patterns(n, "when") }},
			key{"examples", func(n *yaml.Node) { c.Examples = p.examples(n, "examples", c.NotExamples) }},
			key{"not_examples", func(n *yaml.Node) { c.NotExamples = p.examples(n, "not_examples", c.Examples) }},
			key{"guard", func(n *yaml.Node) { c.Guard = Guard(p.choice(n, "guard", guardNames...)) }},
			key{"remind", func(n *yaml.Node) { c.Remind = p.flag(n, "remind") }},
			key{"constraints", func(n *yaml.Node) { c.Constraints = p.constraints(n, false) }},
		)
		if name := strings.ToLower(c.Skill); name == "" {
			p.fail(node, "the contest names no skill; add skill: NAME")
		} else if seen[name] {
			p.fail(node, "there is already a contest for %q; merge the two", c.Skill)
		} else {
			seen[name] = true
		}
		contests = append(contests, c)
	}
	return contests
}

// skillName refuses slips of typing that would leave the name matching nothing.
func (p *parser) skillName(node *yaml.Node, what string) string {
	name := p.name(node, what)
	shown := safetext.Cut(name, 80)
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Cf, r) || 'Ａ' <= r && r <= 'ｚ' }):
		p.fail(node, "%s is %+q, with invisible or full-width characters; type it again in plain letters", what, shown)
	case strings.ContainsAny(name, ",;*") || strings.HasSuffix(name, ".") || strings.IndexAny(name, "/$") == 0:
		p.fail(node, "%s is %q; give one skill's name, as its folder has it, with nothing around it", what, shown)
	}
	return name
}

func (p *parser) rivals(list *yaml.Node) []string {
	globs := p.globs(list, "rivals")
	for _, glob := range globs {
		if strings.ContainsAny(glob, ",;") && !strings.Contains(glob, "{") {
			p.fail(list, "rivals holds %q, which is one name; write several as a list: [a, b]", glob)
		}
	}
	return globs
}

// examples reads one of a contest's two lists. Opposite is the other, if it came first.
func (p *parser) examples(list *yaml.Node, what string, opposite []string) (sentences []string) {
	for _, node := range p.items(list) {
		sentence := p.name(node, "a sentence in "+what)
		switch {
		case len(sentences) == maxExamples:
			p.fail(node, "%s has more than %d sentences; keep those that differ most", what, maxExamples)
			return nil
		case len(sentence) > maxExampleBytes:
			p.fail(node, "a sentence in %s is over %d bytes; keep the part that asks", what, maxExampleBytes)
		case slices.ContainsFunc(opposite, func(other string) bool { return strings.EqualFold(other, sentence) }):
			p.fail(node, "%q is in both examples and not_examples; keep one", safetext.Cut(sentence, 80))
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

func (p *parser) constraints(list *yaml.Node, areRules bool) (constraints []Constraint) {
	seen := map[string]bool{}
	for _, node := range p.items(list) {
		var c Constraint
		what, needs := "a rule", "never"
		keys := []key{
			{"name", func(n *yaml.Node) { c.Name = p.name(n, "name") }},
			{"never", func(n *yaml.Node) { c.Never = p.matcher(n, "never", !areRules) }},
		}
		if !areRules {
			what, needs = "a constraint", "must or never"
			keys = append(keys,
				key{"must", func(n *yaml.Node) { c.Must = p.matcher(n, "must", true) }},
				key{"during", func(n *yaml.Node) { c.DuringSkill = p.choice(n, "during", "session", "skill") == 1 }},
				key{"exclusive", func(n *yaml.Node) { c.Exclusive = p.flag(n, "exclusive") }})
		}
		p.mapping(node, what, keys...)
		switch {
		case c.Name == "":
			p.fail(node, "%s has no name; add name: NAME", what)
		case c.Must.IsZero() && c.Never.IsZero():
			p.fail(node, "%q checks nothing; add %s, such as never: {shell: '^git push'}", c.Name, needs)
		case seen[c.Name]:
			p.fail(node, "the name %q is used twice; rename one", c.Name)
		}
		seen[c.Name] = true
		constraints = append(constraints, c)
	}
	return constraints
}

func (p *parser) matcher(node *yaml.Node, what string, withReply bool) (m Matcher) {
	keys := []key{
		{"shell", func(n *yaml.Node) { m.Shell = p.patterns(n, "shell") }},
		{"write", func(n *yaml.Node) { m.Write = p.globs(n, "write") }},
	}
	if withReply {
		keys = append(keys, key{"reply", func(n *yaml.Node) { m.Reply = p.patterns(n, "reply") }})
	}
	p.mapping(node, what, keys...)
	return m
}

func (p *parser) patterns(list *yaml.Node, what string) (patterns []*regexp.Regexp) {
	for _, node := range p.items(list) {
		text := p.text(node, what)
		if strings.Contains(text, "\b") {
			p.fail(node, `in double quotes YAML reads \b as a backspace; put the pattern in single quotes`)
		}
		tree, err := syntax.Parse(text, syntax.Perl)
		if err != nil {
			p.fail(node, "%s is not an RE2 pattern: %s; put \\ before a literal ( [ * + or ?, and use no look-around or back-reference",
				what, safetext.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), 160))
			return nil
		}
		if program, err := syntax.Compile(tree.Simplify()); err == nil {
			p.patternSteps += len(program.Inst)
		}
		var pattern *regexp.Regexp
		if p.patternSteps <= maxPatternSteps {
			pattern, _ = regexp.Compile("(?i)" + text) // it parsed, so only its size can fail
		}
		if pattern == nil {
			p.fail(node, "the policy's patterns are too large; use fewer or smaller repeats")
			return nil
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (p *parser) globs(list *yaml.Node, what string) (globs []string) {
	for _, node := range p.items(list) {
		glob := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(p.name(node, what), `\`, "/")), "./")
		if len(glob) > maxGlobBytes || strings.Count(glob, "{") > maxGlobBraces {
			p.fail(node, "a glob in %s is too complex; split it into several", what)
		} else if !doublestar.ValidatePattern(glob) {
			p.fail(node, "%s holds %q, which is not a glob; close its [ ] or { }", what, glob)
		}
		globs = append(globs, glob)
	}
	return globs
}

// groups also takes [a, b] for [[a, b]].
func (p *parser) groups(list *yaml.Node) (groups [][]string) {
	items := p.items(list)
	if len(items) > 0 && !slices.ContainsFunc(items, func(n *yaml.Node) bool { return n.Kind != yaml.ScalarNode }) {
		items = []*yaml.Node{list}
	}
	for _, item := range items {
		var names []string
		for _, node := range p.items(item) {
			names = append(names, strings.ToLower(p.skillName(node, "a name in not_rivals")))
		}
		if len(names) < 2 {
			p.fail(item, "not_rivals takes groups of two names or more, such as [[pdf, docx]]")
		}
		groups = append(groups, names)
	}
	return groups
}
