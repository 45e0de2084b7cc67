package tidy

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

const byteOrderMark = "\xef\xbb\xbf"

// mend plans the repair of a fault that has only one.
func (c *change) mend(s *doctor.Skill, rule doctor.Rule) error {
	switch rule {
	case doctor.FileName:
		c.note("renames it")
		return c.move(s.File, paths.Join(s.Dir, skills.InstructionsFile))
	case doctor.NameMissing:
		c.note("adds the folder's name")
		return c.rewrite(s.File, shared, func(text string) (string, error) { return setField(text, "name", strconv.Quote(s.Name)) })
	case doctor.Frontmatter:
		c.note("quotes the values that are not YAML")
		return c.rewrite(s.File, shared, quoteValues)
	}
	return errInapplicable
}

// splitFrontmatter returns a file's lines with their endings, and the index of the
// one that closes the frontmatter, which is 0 where there is none.
func splitFrontmatter(text string) (lines []string, end int) {
	lines = slices.Collect(strings.Lines(text))
	isFence := func(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }
	if len(lines) == 0 || !isFence(strings.TrimPrefix(lines[0], byteOrderMark)) {
		return lines, 0
	}
	return lines, 1 + slices.IndexFunc(lines[1:], isFence)
}

// setField gives a top-level key a value, and keeps a comment on its line.
func setField(text, key, value string) (string, error) {
	lines, end := splitFrontmatter(text)
	if end == 0 {
		return "", errors.New("line 1: it has no frontmatter in UTF-8")
	}
	field, newline := key+": "+value, newlineOf(lines[0])
	at := slices.IndexFunc(lines[:end], func(line string) bool { return strings.HasPrefix(line, key+":") })
	if at < 0 {
		lines = slices.Insert(lines, end, field+newline)
	} else if _, comment, found := strings.Cut(lines[at], " #"); found {
		lines[at] = field + " #" + comment
	} else {
		lines[at] = field + newline
	}
	edited := strings.Join(lines, "")
	if len(flawsOf(edited)) > len(flawsOf(text)) {
		return "", errors.New("its frontmatter has a layout that can't be kept; set " + key + " by hand")
	}
	return edited, nil
}

// quoteValues applies only where that leaves no flaw.
func quoteValues(text string) (string, error) {
	lines, end := splitFrontmatter(text)
	for i, line := range lines[:end] {
		key, value, isField := strings.Cut(line, ": ")
		if isField && !strings.ContainsAny(key, " \t#") && yaml.Unmarshal([]byte(line), new(map[string]any)) != nil {
			lines[i] = key + ": " + strconv.Quote(strings.TrimSpace(value)) + newlineOf(line)
		}
	}
	edited := strings.Join(lines, "")
	if len(flawsOf(edited)) > 0 {
		return "", errInapplicable
	}
	return edited, nil
}

func flawsOf(text string) []skills.Flaw { return skills.ParseDocument([]byte(text)).Flaws }
