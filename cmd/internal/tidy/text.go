package tidy

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// say writes a line that may hold other people's text.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, safetext.Line(fmt.Sprintf(format, args...)))
}

// WritePlan prints every problem with its remedies, and the diffs of those for errors.
func (l *Library) WritePlan(w io.Writer) {
	l.writeSummary(w)
	problems := l.problems()
	for i, p := range problems {
		l.writeProblem(w, p, i+1, len(problems))
		remedies := writeRemedies(w, p.remedies(), p.advice)
		if p.kind != rivalsKind && len(remedies) > 0 {
			say(w, "  The first would do this:")
			fmt.Fprint(w, remedies[0].diff())
		}
	}
	if unused := l.deadWeight(); len(unused) > 0 {
		l.writeDeadWeight(w, unused)
		writeRemedies(w, l.bulkRemedies(unused), "")
	}
}

func (l *Library) writeSummary(w io.Writer) {
	counts := map[kind]int{}
	for _, p := range l.problems() {
		counts[p.kind]++
	}
	unused := output.Plural(len(l.deadWeight()), "unused skill")
	if !slices.ContainsFunc(l.report.Skills, func(s doctor.Skill) bool { return s.Sessions >= minSessions && !isTeams(&s) }) {
		unused = "too few sessions to tell dead weight"
	}
	say(w, "From %s: %s, %s of a shared name, %s of likely rivals, %s.", l.short(l.report.Dir),
		output.Plural(counts[errorKind], "error"), output.Plural(counts[warningKind], "warning"),
		output.Plural(counts[rivalsKind], "pair"), unused)
}

func (l *Library) writeProblem(w io.Writer, p problem, number, total int) {
	output.Heading(w, fmt.Sprintf("%d of %d: %s", number, total, p.kind))
	say(w, "  %s", p.summary)
	for _, s := range p.skills {
		facts, description := l.evidence(s)
		say(w, "  %s", facts)
		if description != "" {
			say(w, "      %s", description)
		}
	}
}

// writeRemedies numbers those that can be applied, and returns them.
func writeRemedies(w io.Writer, planned []remedy, advice string) (usable []remedy) {
	for _, r := range planned {
		if r.obstacle != nil {
			say(w, "  -  %s: not possible. %v", r.title, r.obstacle)
			continue
		}
		usable = append(usable, r)
		say(w, "  %d  %s (%s)", len(usable), r.title, strings.Join(r.notes, "; "))
	}
	if len(usable) == 0 {
		say(w, "  Tidy has no remedy for this. %s", advice)
	}
	return usable
}

func (l *Library) writeDeadWeight(w io.Writer, unused []*doctor.Skill) {
	output.Heading(w, "Dead weight: offered and never used, the longest descriptions first")
	for i, s := range unused {
		facts, _ := l.evidence(s)
		say(w, "  %3d  %s", i+1, facts)
	}
}
