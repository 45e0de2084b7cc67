package doctor

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

// screenLines is the height that a summary tries to keep within.
const screenLines = 40

// extent is how much of a report is shown.
type extent struct {
	// findings is for each rule.
	findings, rivals, unused int
	// brief leaves out the tables of costs, and folds the notes into a line.
	brief bool
	// bare leaves out the remedies.
	bare bool
}

var (
	everything = extent{findings: math.MaxInt, rivals: math.MaxInt, unused: math.MaxInt}
	// summaries are tried in order, until one fits the screen.
	summaries = []extent{
		{findings: 5, rivals: 15, unused: 20},
		{findings: 5, rivals: 8, unused: 5},
		{findings: 5, rivals: 10, unused: 5, brief: true},
		{findings: 3, rivals: 8, unused: 3, brief: true},
		{findings: 3, rivals: 6, brief: true},
		{findings: 2, rivals: 5, brief: true},
		{findings: 1, rivals: 3, brief: true},
		{findings: 1, rivals: 3, brief: true, bare: true},
	}
)

// WriteText prints the report for a person. Unless all is set, the inventory is
// left out and long lists are cut to fit a screen. What is new since a base is never cut.
func (r *Report) WriteText(out io.Writer, all bool) error {
	if all || r.Base != nil {
		return r.writeExtent(out, everything)
	}
	var text bytes.Buffer
	for _, shown := range summaries {
		text.Reset()
		if err := r.writeExtent(&text, shown); err != nil {
			return err
		}
		if bytes.Count(text.Bytes(), []byte("\n")) <= screenLines {
			break
		}
	}
	_, err := text.WriteTo(out)
	return err
}

func (r *Report) writeExtent(out io.Writer, shown extent) error {
	w := bufio.NewWriter(out)
	findings, style := r.Findings, []Finding(nil)
	if shown != everything {
		findings, style = r.splitStyle()
	}
	pairs := r.distinctRivals()
	fmt.Fprintln(w, r.headline(findings, pairs, safetext.Line))
	r.writeReach(w)
	if shown == everything && r.Base == nil {
		section(w, "Skills", r.skillGrid())
	}

	var notes []Finding
	for _, group := range groupFindings(findings) {
		if shown.brief && group.findings[0].Severity == Note {
			notes = append(notes, group.findings...)
		} else {
			r.writeFindings(w, group, shown)
		}
	}
	r.writeRivals(w, pairs, shown.rivals)
	r.writeUsage(w, shown)
	if !shown.brief && r.Base == nil {
		section(w, "What the skills' listing costs in every session", r.listingGrid())
	}

	closing := slices.Concat(fold(notes, ""), fold(style, " on the style of skills that are not this project's"), r.nextStep())
	if len(closing) > 0 {
		fmt.Fprintf(w, "\n%s\n", strings.Join(closing, "\n"))
	}
	return w.Flush()
}

// headline counts what is shown. Quote makes other people's text safe.
func (r *Report) headline(findings []Finding, pairs []Rival, quote func(string) string) string {
	counts := map[Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	tally := fmt.Sprintf("%s, %s, %s, %s", output.Plural(counts[Error], "error"), output.Plural(counts[Warning], "warning"),
		output.Plural(counts[Note], "note"), output.Plural(len(pairs), "likely rival"))
	if r.Base == nil {
		return fmt.Sprintf("%s found from %s: %s.", output.Plural(len(r.Skills), "skill"), quote(output.ShortPath(r.Home, r.Dir)), tally)
	}
	if len(findings)+len(pairs) == 0 {
		tally = "nothing"
	}
	return fmt.Sprintf("New since %s (%.7s), among %s: %s. There already: %s, %s.", quote(r.Base.Revision), r.Base.Commit,
		output.Plural(len(r.Skills), "skill"), tally, output.Plural(r.Base.Findings, "finding"), output.Plural(r.Base.Rivals, "likely rival"))
}

// writeReach says what the examination covered.
func (r *Report) writeReach(w io.Writer) {
	fmt.Fprintf(w, "Examined for %s.", strings.Join(r.Agents, ", "))
	if r.leftOut > 0 {
		fmt.Fprintf(w, " Only other agents would find %s; --agent chooses.", output.Plural(r.leftOut, "more skill"))
	}
	fmt.Fprintln(w)
	if n := r.countFromHistory(); n > 0 {
		fmt.Fprintf(w, "%d of the skills lie in projects that sessions ran in. Only their use is counted; give a project as DIR to examine it.\n", n)
	}
	if len(r.Skills) == 0 {
		fmt.Fprintln(w, "To examine a project's skills, run doctor in its folder or give that as DIR.")
	}
}

// splitStyle sets apart the findings that are for a skill's author, where the
// skill is not the project's and every agent loads it anyway.
func (r *Report) splitStyle() (rest, style []Finding) {
	isForeign := map[string]bool{}
	for _, s := range r.Skills {
		isForeign[s.Dir] = s.Scope != schema.ScopeProject && s.Scope != schema.ScopeNested
	}
	for _, f := range r.Findings {
		if f.Rule.isStyle() && isForeign[f.Dir] && len(f.RejectedBy) == 0 {
			style = append(style, f)
		} else {
			rest = append(rest, f)
		}
	}
	return rest, style
}

// fold returns one line that counts the findings by rule, or none.
func fold(findings []Finding, about string) []string {
	if len(findings) == 0 {
		return nil
	}
	var counts []string
	for _, group := range groupFindings(findings) {
		counts = append(counts, fmt.Sprintf("%d %s", len(group.findings), group.rule))
	}
	return []string{fmt.Sprintf("--all shows %s%s: %s.", output.Plural(len(findings), "note"), about, strings.Join(counts, ", "))}
}

// nextStep returns a line that points to tidy, if that has anything to do.
func (r *Report) nextStep() []string {
	hasClash := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Other != "" || f.Rule == ListingOverBudget })
	hasRivals := slices.ContainsFunc(r.Rivals, func(pair Rival) bool { return !pair.Declared })
	hasUnused := slices.ContainsFunc(r.Skills, func(s Skill) bool { return s.Uses == 0 && s.Sessions > 0 })
	if !hasClash && !hasRivals && !hasUnused {
		return nil
	}
	command := strings.Join(append([]string{"skilltail tidy"}, r.TidyArguments...), " ")
	return []string{"Next: `" + command + "` walks through these, worst first, and can undo what it changes."}
}

func (r *Report) listingGrid() *output.Grid {
	grid := &output.Grid{Columns: []string{"agent", "skills", "characters", "budget"}}
	for _, l := range r.Listings {
		var budget any = "unknown"
		if l.Budget > 0 {
			budget = l.Budget
		}
		grid.Add(l.Agent, l.Skills, l.Characters, budget)
	}
	return grid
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

// findingGroup is the findings of one rule and severity.
type findingGroup struct {
	ruleInfo
	findings []Finding
}

// groupFindings returns the gravest group first.
func groupFindings(findings []Finding) (groups []findingGroup) {
	for _, severity := range []Severity{Error, Warning, Note} {
		for _, info := range rules {
			group := findingGroup{ruleInfo: info}
			for _, f := range findings {
				if f.Rule == info.rule && f.Severity == severity {
					group.findings = append(group.findings, f)
				}
			}
			if len(group.findings) > 0 {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

func (r *Report) writeFindings(w io.Writer, group findingGroup, shown extent) {
	first := group.findings[0]
	output.Heading(w, fmt.Sprintf("%s: %s [%s]", first.Severity, group.summary, group.rule))
	for i, f := range group.findings {
		if i == shown.findings {
			fmt.Fprintf(w, "  and %d more, which --all shows\n", len(group.findings)-i)
			break
		}
		fmt.Fprintf(w, "  %s\n", safetext.Line(r.place(f)+f.Message))
		// With one agent, only a refusal is news.
		if agents := f.agentsSentence(); agents != "" && (len(r.Agents) != 1 || len(f.RejectedBy) > 0) {
			fmt.Fprintf(w, "    %s\n", agents)
		}
	}
	if !shown.bare {
		fmt.Fprintf(w, "  To mend: %s\n", first.Remedy)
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

func (r *Report) writeRivals(w io.Writer, pairs []Rival, limit int) {
	if len(pairs) == 0 {
		return
	}
	output.Heading(w, "Likely rivals (suggestions)")
	// Pairs that the policy has answered come last, so that they are cut first.
	isDeclared := func(pair Rival) bool { return pair.Declared }
	open := slices.DeleteFunc(slices.Clone(pairs), isDeclared)
	declared := slices.DeleteFunc(slices.Clone(pairs), func(pair Rival) bool { return !isDeclared(pair) })
	for i, pair := range slices.Concat(open, declared) {
		if i == limit {
			fmt.Fprintf(w, "  and %d more, which --all shows\n", len(pairs)-i)
			break
		}
		fmt.Fprintf(w, "  %.2f  %s and %s\n        %s\n", pair.Score, safetext.Line(r.short(pair.A)), safetext.Line(r.short(pair.B)), safetext.Line(pair.why()))
	}
	if r.Base != nil {
		fmt.Fprintln(w, "  In .skilltail.yaml, watch a pair under contests or dismiss it under not_rivals.")
	}
}

func (pair Rival) why() string {
	if pair.Declared {
		return pair.Reason + " (already a contest in the policy)"
	}
	return pair.Reason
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
