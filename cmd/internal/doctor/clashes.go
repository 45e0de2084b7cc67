package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// copiesShown bounds how many folders one message names.
const copiesShown = 3

// checkShadows passes over identical copies, which do no harm.
func (x *examination) checkShadows(v view) {
	for _, shadow := range v.Shadows {
		if shadow.Identical {
			continue
		}
		winner, loser := x.byDir[shadow.Winner], x.byDir[shadow.Loser]
		var finding Finding
		switch {
		case loser != nil:
			rule, what := Shadow, "copy"
			if shadow.Silent {
				rule, what = SilentShadow, "intended copy"
			}
			finding = rule.in(&loser.Skill, 0, fmt.Sprintf("this %s of %s is hidden by the %s copy %s", what, shadow.Skill, shadow.WinnerScope, x.report.short(shadow.Winner)))
			finding.Other = shadow.Winner
		case winner != nil:
			finding = Shadow.in(&winner.Skill, 0, "this copy hides the built-in skill "+shadow.Skill)
			finding.Severity, finding.Remedy = Note, "Rename it, unless it is meant as a replacement."
		default:
			continue
		}
		finding.Agents = []string{v.agent.Name}
		x.add(finding)
	}
}

// checkSameNames covers the agents that have no fixed winner, and so no shadows.
func (x *examination) checkSameNames(v view) {
	if v.inventory.Clash == agent.FirstWins {
		return
	}
	for _, copies := range v.candidates() {
		entries := x.entriesOf(copies)
		if len(entries) < 2 {
			continue
		}
		finding := SameName.in(&entries[0].Skill, 0, fmt.Sprintf("%s is also the name of %s, and either may run", copies[0].Key, x.list(entries[1:])))
		finding.Other, finding.Agents = entries[1].Dir, []string{v.agent.Name}
		for _, e := range entries {
			finding.copies = append(finding.copies, e.Dir)
		}
		x.add(finding)
	}
}

// checkResolution finds names that lead to other content in one agent than in another.
func (x *examination) checkResolution() {
	meanings := map[string]map[string][]string{} // name, then folders, to agents
	subject := map[string]*entry{}
	firstOfVersion := map[string]*entry{}
	folders := map[string][]string{}
	for _, v := range x.views {
		for key, copies := range v.candidates() {
			entries := x.entriesOf(copies)
			if len(entries) != 1 { // built in, or reported by checkSameNames
				continue
			}
			e := entries[0]
			if e.Version == "" {
				continue
			}
			if firstOfVersion[key+e.Version] == nil {
				firstOfVersion[key+e.Version] = e
				folders[key] = append(folders[key], e.Dir)
			}
			if meanings[key] == nil {
				meanings[key] = map[string][]string{}
			}
			if subject[key] == nil || e.copy.InRepository() && !subject[key].copy.InRepository() {
				subject[key] = e
			}
			dir := x.report.short(firstOfVersion[key+e.Version].Dir)
			meanings[key][dir] = append(meanings[key][dir], v.agent.Name)
		}
	}
	for key, agentsOf := range meanings {
		if len(agentsOf) < 2 {
			continue
		}
		var parts, agents []string
		for _, dir := range slices.Sorted(maps.Keys(agentsOf)) {
			parts, agents = append(parts, dir+" in "+strings.Join(agentsOf[dir], ", ")), append(agents, agentsOf[dir]...)
		}
		finding := ResolvesApart.in(&subject[key].Skill, 0, key+" means "+strings.Join(parts, "; but "))
		finding.Agents, finding.copies = agents, folders[key]
		x.add(finding)
	}
}

// candidates returns, for each name, the copies that a call of it may load.
func (v view) candidates() map[string][]*skills.Copy {
	byKey := map[string][]*skills.Copy{}
	for _, c := range v.inventory.Copies {
		if _, done := byKey[c.Key]; !done {
			byKey[c.Key] = v.Candidates(c.Key)
		}
	}
	return byKey
}

// entriesOf returns one entry for each version among the copies, by folder.
func (x *examination) entriesOf(copies []*skills.Copy) (entries []*entry) {
	for _, c := range copies {
		if e := x.byDir[c.Dir]; e != nil && !slices.ContainsFunc(entries, e.sameAs) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.Dir, b.Dir) })
	return entries
}

func (e *entry) sameAs(other *entry) bool {
	return e == other || e.Version != "" && e.Version == other.Version
}

func (x *examination) list(entries []*entry) string {
	var dirs []string
	for _, e := range entries[:min(len(entries), copiesShown)] {
		dirs = append(dirs, x.report.short(e.Dir))
	}
	if more := len(entries) - len(dirs); more > 0 {
		dirs = append(dirs, fmt.Sprintf("%d more", more))
	}
	return strings.Join(dirs, ", ")
}
