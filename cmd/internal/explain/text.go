package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

const (
	// maxDiffLines and maxLineBytes keep each diff to a screenful.
	maxDiffLines = 40
	maxLineBytes = 240
	versionBytes = 12
)

// WriteText prints the explanation for a person, with the remedies last. Quotes
// has overheard the history being read.
func (e *Explanation) WriteText(out io.Writer, quotes *Quotes) error {
	if _, err := fmt.Fprintf(out, "%s, as seen from %s\n", safetext.Line(e.Skill), e.short(e.Dir)); err != nil {
		return err
	}
	for _, section := range []struct {
		title string
		write func(*bytes.Buffer)
	}{
		{"Copies", e.writeCopies}, {"Who loads which", e.writeAgents}, {"Contests", e.writeContests},
		{"Differences", e.writeDiffs}, {"Lately", e.writeHistory},
		{"Requests (estimated from your prompts)", func(w *bytes.Buffer) { e.writeRequests(w, quotes) }},
		{"What to do", e.writeRemedies},
	} {
		var body bytes.Buffer
		if section.write(&body); body.Len() > 0 {
			output.Heading(out, section.title)
			if _, err := body.WriteTo(out); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteCSV prints a line for each agent and copy.
func (e *Explanation) WriteCSV(w io.Writer) error {
	grid := output.Grid{Columns: []string{"agent", "known_as", "dir", "scope", "version", "state", "winner"}}
	for _, view := range e.Agents {
		for _, c := range view.Copies {
			grid.Add(view.Agent, c.KnownAs, c.Dir, string(c.Scope), c.installed.Version, string(c.State), view.wins(c))
		}
	}
	return grid.Write(w, output.CSV)
}

func (v *View) wins(c Entry) bool { return v.Winner != nil && *v.Winner == c.Dir }

func (e *Explanation) writeCopies(w *bytes.Buffer) {
	if len(e.Copies) == 0 {
		w.WriteString("  None that an agent finds from here.\n")
		return
	}
	grid := output.Grid{Columns: []string{"copy", "scope", "version", "note"}}
	for i, c := range e.Copies {
		var notes []string
		if c.Intended {
			notes = append(notes, "intended")
		}
		if first := e.Copies[0].Version; i > 0 && first != "" && c.Version == first {
			notes = append(notes, "identical to the first")
		}
		if c.Target != "" {
			notes = append(notes, "links to "+e.short(c.Target))
		}
		grid.Add(e.short(c.Dir), string(c.Scope), cmp.Or(safetext.Cut(c.Version, versionBytes), "unknown"), strings.Join(notes, ", "))
	}
	_ = grid.WriteIndented(w, "  ") // a buffer can't fail
}

func (e *Explanation) writeAgents(w *bytes.Buffer) {
	var unaware []string
	for _, view := range e.Agents {
		if len(view.Copies) == 0 {
			unaware = append(unaware, view.title)
			continue
		}
		switch {
		case view.Winner != nil:
			fmt.Fprintf(w, "  %s loads %s\n", view.title, e.short(*view.Winner))
		case slices.ContainsFunc(view.Copies, func(c Entry) bool { return c.contested }):
			fmt.Fprintf(w, "  %s may load any of these\n", view.title)
		default:
			fmt.Fprintf(w, "  %s loads none by this name\n", view.title)
		}
		for _, c := range view.Copies {
			fmt.Fprintf(w, "    %s: %s", e.short(c.Dir), describe(c))
			if c.KnownAs != e.Skill {
				fmt.Fprintf(w, " (known as %s)", safetext.Line(c.KnownAs))
			}
			w.WriteByte('\n')
		}
		if len(view.Copies) > 1 {
			fmt.Fprintf(w, "    Rule: %s\n", view.Rule)
		}
	}
	if len(unaware) > 0 && len(e.Copies) > 0 {
		fmt.Fprintf(w, "  Not found by %s\n", strings.Join(unaware, ", "))
	}
}

func describe(c Entry) string {
	switch {
	case c.State == Hidden && c.HiddenBy.Silent:
		return "silently hidden by a copy that differs"
	case c.State == Hidden && c.HiddenBy.Identical:
		return "hidden by an identical copy"
	}
	return cmp.Or(map[State]string{
		Bare:                    "offered without its description in the latest session",
		State(agent.NameOnly):   "offered without its description",
		State(agent.UserOnly):   "not offered to the model; runs only when typed",
		State(agent.Unloadable): "can't be loaded",
		State(agent.Untrusted):  "skipped, as the folder is not trusted",
	}[c.State], string(c.State))
}

// writeContests tells the declared ones. An automatic one is plain from the copies.
func (e *Explanation) writeContests(w *bytes.Buffer) {
	grid := output.Grid{Columns: []string{"contest", "guard", "intended", "installed rival"}}
	seen := map[[3]string]bool{}
	for _, view := range e.Agents {
		for _, c := range view.Contests {
			for _, rival := range c.Rivals {
				if key := [3]string{c.Name, c.Intended, rival}; c.Declared && !seen[key] {
					seen[key] = true
					grid.Add(c.Name, c.Guard, e.short(c.Intended), e.short(rival))
				}
			}
		}
	}
	if len(seen) > 0 {
		_ = grid.WriteIndented(w, "  ")
	}
}

func (e *Explanation) writeDiffs(w *bytes.Buffer) {
	for _, diff := range e.Diffs {
		fmt.Fprintf(w, "  --- %s\n  +++ %s\n", e.short(diff.From), e.short(diff.To))
		var lines []string
		for _, file := range diff.Files {
			lines = append(lines, file.File+": "+file.Change)
			if _, hunks, found := strings.Cut(file.Unified, "\n@@"); found {
				lines = append(lines, strings.Split("@@"+strings.TrimSuffix(hunks, "\n"), "\n")...)
			}
		}
		for _, line := range lines[:min(len(lines), maxDiffLines)] {
			if len(line) > maxLineBytes {
				line = safetext.Cut(line, maxLineBytes) + "…"
			}
			fmt.Fprintf(w, "  %s\n", safetext.Line(strings.ReplaceAll(line, "\t", "    ")))
		}
		if len(lines) > maxDiffLines {
			fmt.Fprintf(w, "  and %s; --format json has them all\n", output.Plural(len(lines)-maxDiffLines, "more line"))
		}
	}
}

func (e *Explanation) writeHistory(w *bytes.Buffer) {
	h := e.History
	fmt.Fprintf(w, "  %s and %s in the %s read\n", output.Plural(h.Uses, "use"), output.Plural(h.Failures, "failure"), output.Plural(h.Sessions, "session"))
	if len(h.Outcomes) > 0 {
		fmt.Fprintf(w, "  Verdicts: %d intended, %d substituted, %d both, %d neither\n", h.Outcomes[schema.OutcomeIntended],
			h.Outcomes[schema.OutcomeSubstituted], h.Outcomes[schema.OutcomeBoth], h.Outcomes[schema.OutcomeNeither])
	}
	if len(h.Recent) == 0 {
		return
	}
	grid := output.Grid{Columns: []string{"started", "agent", "repo", "verdict", "ran"}}
	for _, s := range h.Recent {
		var outcomes, ran []string
		for _, use := range s.Uses {
			how := string(use.Via)
			if use.Incidental {
				how = "incidental"
			}
			ran = append(ran, fmt.Sprintf("%s (%s)", e.place(use.Dir, use.Skill, use.Scope), how))
		}
		for _, v := range s.Verdicts {
			outcomes = append(outcomes, string(v.Outcome))
			if v.Rival != "" && !e.concerns(v.Rival, v.RivalDir) {
				ran = append(ran, e.place(v.RivalDir, v.Rival, v.RivalScope)+" (rival)")
			}
		}
		for _, failure := range s.Failed {
			ran = append(ran, fmt.Sprintf("%s: %s", failure.Via, failure.Why))
		}
		grid.Add(s.StartedAt.Local().Format("2006-01-02 15:04"), s.Agent, s.Repo, strings.Join(outcomes, ", "), strings.Join(slices.Compact(ran), ", "))
	}
	_ = grid.WriteIndented(w, "  ")
}

// place names a copy that ran, which may have no folder on this disk.
func (e *Explanation) place(dir, name string, scope schema.Scope) string {
	if dir == "" && scope != schema.ScopeBundled {
		return name
	}
	return e.short(dir)
}

func (e *Explanation) writeRemedies(w *bytes.Buffer) {
	for _, remedy := range e.Remedies {
		fmt.Fprintf(w, "  - %s\n", remedy)
	}
	if len(e.Remedies) == 0 {
		w.WriteString("  Nothing: no copy stands in its way.\n")
	}
}
