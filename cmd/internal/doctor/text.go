package doctor

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// How much a summary shows of each kind of finding, and of the suggestions.
const (
	findingsShown = 5
	rivalsShown   = 15
)

// WriteText prints the report for a person. Unless all is set, long lists are
// cut and the inventory is left out.
func (r *Report) WriteText(out io.Writer, all bool) error {
	w := bufio.NewWriter(out)
	counts := map[Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	distinct := r.distinctRivals()
	fmt.Fprintf(w, "%s found from %s: %s, %s, %s, %s.\n", output.Plural(len(r.Skills), "skill"), safetext.Line(output.ShortPath(r.Home, r.Dir)),
		output.Plural(counts[Error], "error"), output.Plural(counts[Warning], "warning"), output.Plural(counts[Note], "note"), output.Plural(len(distinct), "likely rival"))
	if n := r.countFromHistory(); n > 0 {
		fmt.Fprintf(w, "%d of them lie in projects that sessions ran in. Only their use is counted; give a project as DIR to examine it.\n", n)
	}
	if len(r.Skills) == 0 {
		fmt.Fprintln(w, "To examine a project's skills, run doctor in its folder or give that as DIR.")
	}
	if all {
		section(w, "Skills", r.skillGrid())
	}
	for _, severity := range []Severity{Error, Warning, Note} {
		for _, info := range rules {
			r.writeFindings(w, severity, info, all)
		}
	}
	r.writeRivals(w, distinct, all)
	r.writeUsage(w, all)
	listings := &output.Grid{Columns: []string{"agent", "skills", "characters", "budget"}}
	for _, l := range r.Listings {
		var budget any = "unknown"
		if l.Budget > 0 {
			budget = l.Budget
		}
		listings.Add(l.Agent, l.Skills, l.Characters, budget)
	}
	section(w, "What the skills' listing costs in every session", listings)
	return w.Flush()
}

func (r *Report) countFromHistory() (n int) {
	for _, s := range r.Skills {
		if s.Project != "" {
			n++
		}
	}
	return n
}

// section leaves any error to w's Flush.
func section(w *bufio.Writer, title string, grid *output.Grid) {
	if len(grid.Rows) > 0 {
		output.Heading(w, title)
		_ = grid.WriteIndented(w, "  ")
	}
}

func (r *Report) skillGrid() *output.Grid {
	grid := &output.Grid{Columns: []string{"skill", "scope", "folder", "tokens", "uses", "loaded by"}}
	for _, s := range r.Skills {
		var agents []string
		for _, a := range s.Agents {
			if a.loads() && !a.Hidden {
				agents = append(agents, a.Agent)
			}
		}
		grid.Add(s.Name, string(s.Scope), r.short(s.Dir), s.BodyTokens, s.Uses, strings.Join(agents, ", "))
	}
	return grid
}

func (r *Report) writeFindings(w io.Writer, severity Severity, info ruleInfo, all bool) {
	count, remedy := 0, ""
	for _, f := range r.Findings {
		if f.Rule != info.rule || f.Severity != severity {
			continue
		}
		if count++; count == 1 {
			output.Heading(w, fmt.Sprintf("%s: %s [%s]", severity, info.summary, info.rule))
			remedy = f.Remedy
		}
		if count > findingsShown && !all {
			continue
		}
		fmt.Fprintf(w, "  %s\n", safetext.Line(r.place(f)+f.Message))
		if agents := f.agentsSentence(); agents != "" {
			fmt.Fprintf(w, "    %s\n", agents)
		}
	}
	if count > findingsShown && !all {
		fmt.Fprintf(w, "  and %d more, which --all shows\n", count-findingsShown)
	}
	if count > 0 {
		fmt.Fprintf(w, "  To mend: %s\n", remedy)
	}
}

func (r *Report) place(f Finding) string {
	switch {
	case f.File == "":
		return ""
	case f.Line == 0:
		return r.short(f.File) + ": "
	}
	return r.short(f.File) + ":" + strconv.Itoa(f.Line) + ": "
}

func (f Finding) agentsSentence() string {
	var parts []string
	add := func(label string, agents []string) {
		if len(agents) > 0 {
			parts = append(parts, label+" "+strings.Join(agents, ", ")+".")
		}
	}
	if f.Rule != ResolvesApart && f.Rule != ListingOverBudget { // their messages name the agents
		add("In", f.Agents)
	}
	add("Not loaded by", f.RejectedBy)
	add("Still loaded by", f.LoadedBy)
	return strings.Join(parts, " ")
}

// distinctRivals keeps the likeliest suggestion for each pair of names.
func (r *Report) distinctRivals() (distinct []Rival) {
	seen := map[[2]string]bool{}
	for _, pair := range r.Rivals {
		if key := [2]string{min(pair.AName, pair.BName), max(pair.AName, pair.BName)}; !seen[key] {
			seen[key], distinct = true, append(distinct, pair)
		}
	}
	return distinct
}

func (r *Report) writeRivals(w io.Writer, pairs []Rival, all bool) {
	if len(pairs) == 0 {
		return
	}
	output.Heading(w, "Likely rivals (suggestions, from names and descriptions)")
	for i, pair := range pairs {
		if i == rivalsShown && !all {
			fmt.Fprintf(w, "  and %d more, which --all shows\n", len(pairs)-i)
			break
		}
		reason := pair.Reason
		if pair.Declared {
			reason += " (already a contest in the policy)"
		}
		fmt.Fprintf(w, "  %.2f  %s and %s\n        %s\n", pair.Score, safetext.Line(r.short(pair.A)), safetext.Line(r.short(pair.B)), safetext.Line(reason))
	}
	fmt.Fprintln(w, "  In .skilltail.yaml, watch a pair under contests or silence it under not_rivals; `skilltail init` drafts the file.")
}

// WriteCSV prints a row for each finding, and then for each suggestion.
func (r *Report) WriteCSV(w io.Writer) error {
	grid := &output.Grid{Columns: []string{"severity", "rule", "skill", "dir", "other", "file", "line", "message", "agents", "loaded_by", "rejected_by", "score"}}
	for _, f := range r.Findings {
		grid.Add(string(f.Severity), string(f.Rule), f.Skill, f.Dir, f.Other, f.File, f.Line, f.Message,
			strings.Join(f.Agents, " "), strings.Join(f.LoadedBy, " "), strings.Join(f.RejectedBy, " "), "")
	}
	for _, pair := range r.Rivals {
		grid.Add("suggestion", likelyRival, pair.AName, pair.A, pair.B, "", 0, pair.Reason, "", "", "", pair.Score)
	}
	return grid.Write(w, output.CSV)
}
