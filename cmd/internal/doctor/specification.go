package doctor

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Limits from the Agent Skills specification, in characters but for the body's.
const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
	maxBodyTokens    = 5000
)

func (x *examination) checkSpecification(e *entry) {
	faults := e.documentFaults()
	// A command's file needs no frontmatter, and has no folder to hold files.
	if e.copy.HasFolder() && !e.doc.Has(skills.FlawUnreadable) {
		faults = append(faults, e.fieldFaults()...)
		if name := path.Base(e.File); name != skills.InstructionsFile {
			faults = append(faults, FileName.in(&e.Skill, 0, name+" may not load where letter case matters, as on Linux"))
		}
	}
	var loadedBy, rejectedBy []string
	for _, a := range e.Agents {
		if a.loads() {
			loadedBy = append(loadedBy, a.Agent)
		} else if a.Standing == agent.Unloadable {
			rejectedBy = append(rejectedBy, a.Agent)
		}
	}
	if len(faults) == 0 && len(rejectedBy) > 0 {
		faults = append(faults, NotLoaded.in(&e.Skill, 0, "not every agent that finds this skill loads it"))
	}
	if e.BodyTokens > maxBodyTokens {
		faults = append(faults, BodyTooLong.in(&e.Skill, 0, fmt.Sprintf("the instructions take about %d tokens; the specification advises under %d", e.BodyTokens, maxBodyTokens)))
	}
	if e.copy.HasFolder() {
		faults = append(faults, x.missingFiles(e)...)
	}
	for _, f := range faults {
		if !e.doc.Has(skills.FlawUnreadable) {
			f.LoadedBy, f.RejectedBy = loadedBy, rejectedBy
		}
		x.add(f)
	}
	if e.copy.HasFolder() && isGeneric(e.Name) {
		x.add(GenericName.in(&e.Skill, 0, "the name "+e.Name+" could be any author's, and tells a model little"))
	}
}

func (e *entry) documentFaults() (faults []Finding) {
	for _, flaw := range e.doc.Flaws {
		switch {
		case flaw.Kind == skills.FlawUnreadable:
			faults = append(faults, Unreadable.in(&e.Skill, 0, flaw.Cause))
		case flaw.Kind != skills.FlawNoFrontmatter || e.copy.HasFolder():
			faults = append(faults, Frontmatter.in(&e.Skill, flaw.Line, flaw.Cause))
		}
	}
	return faults
}

func (e *entry) fieldFaults() (faults []Finding) {
	if len(e.doc.Fields) == 0 && len(e.doc.Flaws) > 0 {
		return nil // the flaw says it all
	}
	add := func(rule Rule, format string, args ...any) {
		faults = append(faults, rule.in(&e.Skill, 0, fmt.Sprintf(format, args...)))
	}
	if name := norm.NFC.String(strings.TrimSpace(e.doc.Fields["name"])); name == "" {
		add(NameMissing, "the frontmatter has no name")
	} else {
		shown := safetext.Cut(name, 2*maxName)
		if !isWellFormed(name) {
			add(NameFormat, "the name %q breaks the specification's format", shown)
		}
		if name != norm.NFC.String(e.Name) {
			add(NameMismatch, "the name is %q, but the folder is %q", shown, e.Name)
		}
	}
	if e.Description == "" {
		add(DescriptionMissing, "there is no description, so a model can't tell when to use the skill")
	}
	for field, limit := range map[string]int{"description": maxDescription, "compatibility": maxCompatibility} {
		if length := utf8.RuneCountInString(strings.TrimSpace(e.doc.Fields[field])); length > limit {
			add(FieldTooLong, "the %s has %d characters, and the limit is %d", field, length, limit)
		}
	}
	return faults
}

func isWellFormed(name string) bool {
	for word := range strings.SplitSeq(name, "-") {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) }) {
			return false
		}
	}
	return name == strings.ToLower(name) && utf8.RuneCountInString(name) <= maxName
}

// isGeneric reports whether a name is made only of filler and of everyday
// chores, with nothing about what they are done to.
func isGeneric(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range words {
		switch strings.TrimSuffix(word, "s") {
		case "my", "new", "main", "default", "common", "general", "misc", "example", "template",
			"skill", "agent", "assistant", "helper", "help", "util", "tool", "task", "workflow",
			"code", "data", "doc", "document", "file",
			"build", "check", "commit", "debug", "deploy", "fix", "plan", "review", "run", "setup", "test":
		default:
			return false
		}
	}
	return len(words) > 0
}
