package doctor

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

var (
	// exampleCue matches words that announce an example. In a path, such as examples/a.md, they are no cue.
	exampleCue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[\s(*_])(?:(?:examples?|for instance|such as|like|might)(?:[\s:,*_)]|$)|e\.g\.)|例如|比如|示例`)
	})
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?]\s+\p{Lu}|。`) })
	fenceLine   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(`{3,}|~{3,})\\s*([^`\\s]*)[^`]*$") })
	listItem    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*+|>]|\d+[.)])\s`) })
)

// passage is a line of instructions, or a part of one.
type passage struct {
	text   string
	isCode bool
}

// withoutExamples yields what a body tells a model to do. It leaves out the rest
// of a sentence after words such as "for example", a list or block that such a
// sentence introduces, a section of examples, and code other than commands.
func withoutExamples(body string) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		var reader exampleReader
		for line := range strings.Lines(body) {
			if p := reader.read(strings.TrimSpace(line)); p.text != "" && !yield(p) {
				return
			}
		}
	}
}

type exampleReader struct {
	// fence opened the block of code that is being read, if any.
	fence      string
	isCommands bool
	// introduced is set after a line such as "For example:".
	introduced bool
	// section is the level of the heading that began a section of examples, or 0.
	section int
}

func (r *exampleReader) read(line string) passage {
	fence := fenceLine().FindStringSubmatch(line)
	switch {
	case r.fence != "" && fence != nil && fence[2] == "" && strings.HasPrefix(fence[1], r.fence):
		r.fence, r.introduced = "", false
	case r.fence != "":
		if r.isCommands && !r.introduced && r.section == 0 {
			return passage{text: dropExamples(line), isCode: true}
		}
	case fence != nil:
		r.fence, r.isCommands = fence[1], isShell(fence[2])
	case line == "" || r.introduced && listItem().MatchString(line):
	default:
		return r.readProse(line)
	}
	return passage{}
}

func (r *exampleReader) readProse(line string) passage {
	kept := dropExamples(line)
	r.introduced = kept != line && strings.HasSuffix(strings.TrimRight(line, "*_"), ":")
	title := strings.TrimLeft(line, "#")
	level := len(line) - len(title)
	if level > 0 && strings.HasPrefix(title, " ") && (r.section == 0 || level <= r.section) {
		r.section = 0
		if strings.Contains(strings.ToLower(title), "example") {
			r.section = level
		}
	}
	if r.section > 0 {
		return passage{}
	}
	return passage{text: kept}
}

// dropExamples cuts from each cue to the end of its sentence.
func dropExamples(line string) string {
	var kept strings.Builder
	for {
		cue := exampleCue().FindStringIndex(line)
		if cue == nil {
			return kept.String() + line
		}
		kept.WriteString(line[:cue[0]])
		end := sentenceEnd().FindStringIndex(line[cue[1]:])
		if end == nil {
			return kept.String()
		}
		line = line[cue[1]+end[0]:]
	}
}

func isShell(language string) bool {
	switch strings.ToLower(language) {
	case "", "sh", "bash", "zsh", "shell", "console", "powershell":
		return true
	}
	return false
}
