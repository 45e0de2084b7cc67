package tidy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// descriptionBytes is how much of a description stands as evidence.
const descriptionBytes = 300

// kind is a group of problems that can be passed over at once.
type kind string

const (
	errorKind   kind = "error"
	warningKind kind = "warning"
	rivalsKind  kind = "likely rivals"
)

// problem is one question to the person.
type problem struct {
	kind kind
	// id is the same in each examination that finds the problem.
	id      string
	summary string
	// skills are the evidence.
	skills []*doctor.Skill
	// advice is what doctor says to do by hand.
	advice string
	// remedies plans them, which reads files.
	remedies func() []remedy
}

var clashRules = []doctor.Rule{doctor.SilentShadow, doctor.Shadow, doctor.SameName, doctor.ResolvesApart}

// problems returns the errors, the other clashes of names, and the open pairs of rivals, worst first.
func (l *Library) problems() (found []problem) {
	var silent []problem
	for _, f := range l.report.Findings {
		switch {
		case f.Rule == doctor.SilentShadow:
			silent = append(silent, l.findingProblem(f))
		case f.Severity == doctor.Error, f.Severity == doctor.Warning && slices.Contains(clashRules, f.Rule):
			found = append(found, l.findingProblem(f))
		}
	}
	for _, pair := range l.report.Rivals {
		a, b := l.skillAt(pair.A), l.skillAt(pair.B)
		if pair.Declared || a == nil || b == nil || !canCompete(a, b) {
			continue
		}
		found = append(found, problem{
			kind: rivalsKind, id: pair.A + "\x00" + pair.B, skills: []*doctor.Skill{a, b},
			summary:  fmt.Sprintf("%s and %s may do one job (score %.2f): %s", pair.AName, pair.BName, pair.Score, pair.Reason),
			remedies: func() []remedy { return l.rivalRemedies(a, b) },
		})
	}
	return append(silent, found...)
}

func canCompete(a, b *doctor.Skill) bool {
	return slices.ContainsFunc(choosers(a), func(name string) bool { return slices.Contains(choosers(b), name) })
}

func (l *Library) findingProblem(f doctor.Finding) problem {
	place := l.short(f.File)
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	p := problem{
		kind: kind(f.Severity), id: strings.Join([]string{string(f.Rule), f.File, f.Message}, "\x00"),
		summary: fmt.Sprintf("%s: %s [%s]", place, f.Message, f.Rule), advice: f.Remedy, skills: l.skillsOf(f),
	}
	p.remedies = func() []remedy { return l.findingRemedies(f, p.skills) }
	return p
}

// skillsOf returns the skills that a finding is about, with one that hides another first.
func (l *Library) skillsOf(f doctor.Finding) (found []*doctor.Skill) {
	dirs := []string{f.Other, f.Dir}
	if subject := l.skillAt(f.Dir); subject != nil && f.Rule == doctor.ResolvesApart {
		for _, own := range l.installationsOf(subject, f.Agents) {
			for _, in := range l.installed {
				if in.Key == own.Key && in.Loadable() {
					dirs = append(dirs, in.Dir)
				}
			}
		}
	}
	for _, dir := range dirs {
		if s := l.skillAt(dir); s != nil && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	return found
}

// evidence returns a line on where a skill lies and how it was used, and a line of its description.
func (l *Library) evidence(s *doctor.Skill) (facts, description string) {
	facts = fmt.Sprintf("%s (%s", l.short(s.Dir), s.Scope)
	switch {
	case s.Uses > 0:
		facts += fmt.Sprintf(", %s, last on %s", output.Plural(s.Uses, "use"), s.LastUsed.Format("2006-01-02"))
	case s.Sessions > 0:
		facts += ", unused in " + output.Plural(s.Sessions, "session")
	}
	description = strings.Join(strings.Fields(s.Description), " ")
	if len(description) > descriptionBytes {
		description = safetext.Cut(description, descriptionBytes) + "…"
	}
	return facts + ")", description
}
