package codex

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const (
	maxNameLength = 64
	// maxRepairBytes keeps YAML's cost in hand.
	maxRepairBytes = 64 << 10
)

// acceptsFrontmatter follows Codex, which needs a description, and gives invalid
// YAML a second try with its prose in quotes.
func acceptsFrontmatter(host agent.Host, skill agent.Installed) bool {
	fields := struct{ Name, Description string }{skill.Frontmatter["name"], skill.Frontmatter["description"]}
	if !skill.StrictYAML {
		_, rest, _ := strings.Cut(string(host.ReadSettings(paths.Join(skill.Dir, instructionsFile))), "\n")
		header, _, _ := strings.Cut(rest, "\n---")
		if len(header) > maxRepairBytes || yaml.Unmarshal([]byte(quoteProse(header)), &fields) != nil {
			return false
		}
	}
	return strings.TrimSpace(fields.Description) != "" && utf8.RuneCountInString(strings.TrimSpace(fields.Name)) <= maxNameLength
}

// unquotedValue gives a line's key, and its value without any comment.
var unquotedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^:]+:\s+)([^\s'"|>#].*?)(?:\s+#.*)?\s*$`)
})

// quoteProse quotes each one-line value that holds a colon, or that starts like YAML's own syntax and is none.
// Doing so inside a block of text changes only that text.
func quoteProse(header string) string {
	lines := strings.Split(header, "\n")
	for i, line := range lines {
		match := unquotedValue().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		key, value := match[1], match[2]
		// Without a key before it, the parser would stop after the first list of "[a] [b]".
		isBadSyntax := strings.ContainsAny(value[:1], "[{@`") && yaml.Unmarshal([]byte("key: "+value), new(yaml.Node)) != nil
		if isBadSyntax || strings.Contains(value, ": ") || strings.Contains(value, ":\t") {
			lines[i] = key + strconv.Quote(value)
		}
	}
	return strings.Join(lines, "\n")
}
