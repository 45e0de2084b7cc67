// Package scanreport prints a scan: a summary for people, or JSON and CSV for programs.
package scanreport

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// maxRows keeps each table of the summary to a screenful.
const maxRows = 20

// tally counts under a key, one number for each column.
type tally map[[3]string]*[6]int

func (t tally) add(key [3]string, columns ...int) {
	if t[key] == nil {
		t[key] = new([6]int)
	}
	for _, column := range columns {
		t[key][column]++
	}
}

// ranked returns the keys, with the highest count in column 0 first.
func (t tally) ranked() [][3]string {
	return slices.SortedFunc(maps.Keys(t), func(a, b [3]string) int {
		return cmp.Or(cmp.Compare(t[b][0], t[a][0]), slices.Compare(a[:], b[:]))
	})
}

// write prints the first keys and counts of each entry under the columns.
func (t tally) write(w io.Writer, keys int, columns ...string) {
	grid := output.Grid{Columns: columns}
	for _, key := range t.ranked()[:min(len(t), maxRows)] {
		var row []any
		for _, text := range key[:keys] {
			row = append(row, text)
		}
		for _, count := range t[key][:len(columns)-keys] {
			row = append(row, count)
		}
		grid.Add(row...)
	}
	_ = grid.WriteIndented(w, "  ") // the caller's buffer keeps the error
	if len(t) > maxRows {
		fmt.Fprintf(w, "  and %d more; --format csv has them all\n", len(t)-maxRows)
	}
}

// summary is a history added up for a person.
type summary struct {
	agents, ran, silent, otherShadows, contests, checks, failures tally
	uses, sessionsWithUses                                        int
	requests                                                      requests
	// declared is set once a verdict comes from a policy.
	declared bool
}

// where names a copy so that those of one repository's sessions add up.
func where(report *session.Report, dir string, scope schema.Scope) string {
	if rel, ok := paths.Within(report.RepoRoot, dir); ok && (scope == schema.ScopeProject || scope == schema.ScopeNested) {
		return rel
	}
	if dir == "" && scope != schema.ScopeBundled {
		return "(not on this disk)"
	}
	return output.ShortPath(report.Home, dir)
}

func (s *summary) add(report *session.Report) {
	s.agents.add([3]string{report.Agent}, 0)
	s.requests.add(report)
	if s.uses += len(report.Uses); len(report.Uses) > 0 {
		s.sessionsWithUses++
	}
	route := map[schema.Via]int{schema.ViaTool: 1, schema.ViaPreload: 1, schema.ViaUser: 2, schema.ViaRead: 3, schema.ViaShell: 4}
	for _, use := range report.Uses {
		s.ran.add([3]string{use.Skill, string(use.Scope), where(report, use.Dir, use.Scope)}, 0, route[use.Via])
	}
	for _, failure := range report.Failures {
		s.failures.add([3]string{failure.Skill, string(failure.Via), string(failure.Why)}, 0)
	}
	for _, shadow := range report.Shadows {
		winner, loser := where(report, shadow.Winner, shadow.WinnerScope), where(report, shadow.Loser, shadow.LoserScope)
		switch {
		case shadow.Silent:
			s.silent.add([3]string{shadow.Skill, winner, output.ShortPath(report.Home, shadow.Loser)}, 0)
		case shadow.Identical:
			s.otherShadows.add([3]string{shadow.Skill, winner, loser + " (identical)"}, 0)
		case shadow.WinnerVersion == "" && shadow.Winner != "" || shadow.LoserVersion == "" && shadow.Loser != "":
			s.otherShadows.add([3]string{shadow.Skill, winner, loser + " (one has changed since)"}, 0)
		default:
			s.otherShadows.add([3]string{shadow.Skill, winner, loser}, 0)
		}
	}
	result := map[schema.Result]int{schema.ResultBroken: 0, schema.ResultMet: 1, schema.ResultUnknown: 2}
	for _, check := range report.Checks {
		s.checks.add([3]string{check.Contest, check.Constraint, string(check.Outcome)}, result[check.Result])
	}
	outcome := map[schema.Outcome]int{schema.OutcomeIntended: 1, schema.OutcomeSubstituted: 2, schema.OutcomeBoth: 3, schema.OutcomeNeither: 4}
	for _, verdict := range report.Verdicts {
		s.contests.add([3]string{verdict.Contest}, 0, outcome[verdict.Outcome])
		s.declared = s.declared || verdict.Declared
	}
}

// WriteSummary prints what was asked for and missed, what ran, what was shadowed by what, and what to try next.
func WriteSummary(out io.Writer, r *scan.Result, o Options) error {
	w := bufio.NewWriter(out)
	if len(r.Sessions) == 0 {
		WriteWhereSearched(w, r, o.Home)
		return w.Flush()
	}
	s := summary{agents: tally{}, ran: tally{}, silent: tally{}, otherShadows: tally{}, contests: tally{}, checks: tally{}, failures: tally{}}
	s.requests = requests{jobs: map[[3]string]*job{}, pairs: map[[3]string]*pair{}}
	for i := range r.Sessions {
		s.add(&r.Sessions[i])
	}
	heading := func(title string) {
		_ = w.Flush() // the last Flush reports the error
		output.Heading(out, title)
	}
	var agents []string
	for _, key := range s.agents.ranked() {
		agents = append(agents, fmt.Sprintf("%s %d", key[0], s.agents[key][0]))
	}
	fmt.Fprintf(w, "%s from %s to %s (%s)\n", output.Plural(len(r.Sessions), "session"),
		r.Sessions[0].StartedAt.Local().Format(time.DateOnly), r.Sessions[len(r.Sessions)-1].StartedAt.Local().Format(time.DateOnly), strings.Join(agents, ", "))
	fmt.Fprintf(w, "%s in %d of them; %s read, with %s\n", output.Plural(s.uses, "skill use"), s.sessionsWithUses, output.Plural(r.Files, "file"), output.Plural(o.Warnings, "warning"))
	WriteUnverified(w, r)

	// Estimates lead, unless a policy gives verdicts.
	jobs, pairs := s.requests.worst(&o), s.requests.contested(&o)
	writeEstimates := func() {
		if len(jobs) > 0 {
			heading("Asked for and missed (estimated from your prompts; a session counts once)")
			writeJobs(w, jobs, &o)
		}
		if len(pairs) > 0 {
			heading("Contested (estimated): two skills fit, and nobody has said which is meant")
			writePairs(w, pairs, &o)
		}
	}
	if !s.declared {
		writeEstimates()
	}
	if len(s.silent) > 0 {
		heading("Silently shadowed: the agent loads a different copy than your team's")
		s.silent.write(w, 3, "skill", "loaded", "hidden", "sessions")
	}
	if len(s.contests) > 0 {
		heading("Contests: did the intended skill run, or a rival?")
		s.contests.write(w, 1, "skill", "sessions", "intended", "substituted", "both", "neither")
	}
	if len(s.checks) > 0 {
		heading("Constraints: did the session do what the intended skill asks?")
		s.checks.write(w, 3, "skill", "constraint", "outcome", "broken", "met", "unknown")
	}
	if s.declared {
		writeEstimates()
	}
	if len(s.ran) > 0 {
		heading("What ran")
		s.ran.write(w, 3, "skill", "scope", "copy", "uses", "tool", "typed", "read", "shell")
	}
	if len(s.otherShadows) > 0 {
		heading("Other copies that were hidden")
		s.otherShadows.write(w, 3, "skill", "loaded", "hidden", "sessions")
	}
	if len(s.failures) > 0 {
		heading("Failed or denied")
		s.failures.write(w, 3, "skill", "via", "why", "times")
	}
	heading("Next")
	s.writeNextSteps(w, jobs, &o)
	return w.Flush()
}

// WriteUnverified names each agent whose counts can't be vouched for, and says why.
func WriteUnverified(w io.Writer, r *scan.Result) {
	for _, caveat := range r.Unverified {
		fmt.Fprintf(w, "Unverified for %s: %s\n", caveat.Agent, caveat.Reason)
	}
}

// WarnOfBlindSpots names each agent and version that was not fully understood.
func WarnOfBlindSpots(w io.Writer, r *scan.Result) {
	for _, t := range r.Parsing {
		if t.Unreadable+t.Unattributed > 0 {
			fmt.Fprintf(w, "warning: %s: %s and %s, among %s read; uses may be missing. If the files are whole, the format may have changed: upgrade skilltail\n",
				safetext.Line(strings.TrimSpace(t.Agent+" "+t.Version)), output.Plural(t.Unreadable, "unreadable record"),
				output.Plural(t.Unattributed, "unattributed skill call"), output.Plural(t.Records, "record"))
		}
	}
}

// WriteWhereSearched explains an empty result.
func WriteWhereSearched(w io.Writer, r *scan.Result, home string) {
	if r.Files > 0 {
		fmt.Fprintf(w, "No sessions in the %s read. With --since, try an earlier time.\n", output.Plural(r.Files, "file"))
		return
	}
	fmt.Fprintln(w, "No transcripts found. Looked in:")
	grid := output.Grid{Columns: []string{"agent", "folder"}}
	for _, tree := range r.Searched {
		grid.Add(tree.Agent.Title, tree.Dir)
	}
	_ = grid.WriteIndented(w, "  ")
	fmt.Fprintf(w, "If %s is not where your agents keep them, pass --home PATH, or name the files: skilltail scan FILE...\n", safetext.Line(home))
}
