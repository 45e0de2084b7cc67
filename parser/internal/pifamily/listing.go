package pifamily

import (
	"html"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Listing reads the <available_skills> element in a system prompt. It reports
// false where there is none.
func Listing(prompt string) (agent.Listing, bool) {
	_, entries, found := strings.Cut(prompt, "<available_skills>")
	entries, _, _ = strings.Cut(entries, "</available_skills>")
	var list agent.Listing
	for entry := range strings.SplitSeq(entries, "</skill>") {
		if name := element(entry, "name"); name != "" {
			list.Skills = append(list.Skills, agent.Listed{
				Name:      name,
				Dir:       SkillDir(element(entry, "location")),
				Described: element(entry, "description") != "",
			})
		}
	}
	return list, found
}

// SkillDir returns the folder of a SKILL.md as it was written, and "" for any other file.
func SkillDir(location string) string {
	slash := strings.LastIndexAny(location, `/\`)
	if slash < 0 || location[slash+1:] != "SKILL.md" {
		return ""
	}
	return location[:slash]
}

// element returns the text of an entry's element, or "".
func element(entry, name string) string {
	_, rest, _ := strings.Cut(entry, "<"+name+">")
	text, _, _ := strings.Cut(rest, "</"+name+">")
	return html.UnescapeString(strings.TrimSpace(text))
}
