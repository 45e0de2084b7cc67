package try

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const (
	lineWidth  = 110
	namesShown = 6
	rowsShown  = 12
)

// Detail is how much of long lists is printed. The verdicts always name every skill.
type Detail uint8

// The details.
const (
	Brief Detail = iota
	Full
)

type page struct {
	bytes.Buffer
	*Report
	detail Detail
}

// WriteText prints the report for a person, and ends with what is safe to take.
func (r *Report) WriteText(w io.Writer, detail Detail) error {
	p := &page{Report: r, detail: detail}
	p.wrap("", fmt.Sprintf("%s has %s. Nothing was installed or run. Seen from %s:",
		r.Source, output.Plural(len(r.Skills), "skill"), p.short(r.Project)))
	for _, section := range []struct {
		title string
		write func()
	}{
		{"", p.writeAgents},
		{"Same name", p.writeClashes},
		{"Likely rivals among your skills", p.writeRivals},
		{"Your past prompts (estimated)", p.writeRequests},
		{"Verdict", p.writeVerdicts},
	} {
		if section.title != "" {
			output.Heading(w, section.title)
		}
		section.write()
		if _, err := p.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) writeAgents() {
	if len(p.LeftOut) > 0 {
		p.wrap("  ", "Not tried, as they would not be installed with it: "+p.some(p.LeftOut)+".")
	}
	if len(p.PluginsElsewhere) > 0 {
		p.wrap("  ", "Not tried, as these plugins lie elsewhere: "+p.some(p.PluginsElsewhere)+".")
	}
	for _, a := range p.Agents {
		how := "in " + p.short(a.Folder)
		if len(a.Plugins) > 0 {
			how = fmt.Sprintf("from %s (%s)", output.Plural(len(a.Plugins), "plugin"), p.some(a.Plugins))
		}
		p.WriteByte('\n')
		p.wrap("", fmt.Sprintf("%s would get %s %s.", a.title, output.Plural(a.Skills, "skill"), how))
		p.writeListing(a.Listing)
	}
}

func (p *page) writeListing(l Listing) {
	size := fmt.Sprintf("Its listing goes from %d to %d characters", l.Before, l.After)
	if l.Budget == nil {
		p.wrap("  ", size+". Its budget is unknown, and so is what it would drop.")
		return
	}
	p.wrap("  ", fmt.Sprintf("%s, and built-ins take %d more. Its budget is %d, or more on some models.", size, *l.BuiltIn, *l.Budget))
	if len(l.Dropped) > 0 {
		p.wrap("  ", fmt.Sprintf("At that budget, %d of yours would lose the description: %s.", len(l.Dropped), p.some(l.Dropped)))
	}
	if len(l.NewBare) > 0 {
		p.wrap("  ", fmt.Sprintf("At that budget, %d of the new would be listed by name alone: %s.", len(l.NewBare), p.some(l.NewBare)))
	}
}

func (p *page) writeClashes() {
	type clash struct{ skill, what string }
	agents := map[clash][]string{}
	add := func(skill, agent, what string) {
		agents[clash{skill, what}] = append(agents[clash{skill, what}], agent)
	}
	for _, s := range p.Shadows {
		if s.NewWins {
			add(s.Skill, s.Agent, "would hide "+p.short(s.Loser))
		} else {
			add(s.Skill, s.Agent, "would be hidden by "+p.short(s.Winner))
		}
	}
	for _, pair := range p.SameNames {
		add(pair.Skill, pair.Agent, "may run, or "+p.short(pair.Installed)+" may")
	}
	for _, pair := range p.Replaced {
		add(pair.Skill, pair.Agent, "would replace "+p.short(pair.Installed))
	}
	grid := output.Grid{Columns: []string{"new", "effect", "in"}}
	byName := func(a, b clash) int { return cmp.Or(cmp.Compare(a.skill, b.skill), cmp.Compare(a.what, b.what)) }
	for _, c := range slices.SortedFunc(maps.Keys(agents), byName) {
		grid.Add(c.skill, c.what, strings.Join(agents[c], ", "))
	}
	p.writeGrid(grid, "None.")
}

func (p *page) writeRivals() {
	grid := output.Grid{Columns: []string{"new", "installed", "score", "why"}}
	for _, r := range p.Rivals {
		grid.Add(r.NewKey, r.InstalledKey, fmt.Sprintf("%.2f", r.Score), r.Reason)
	}
	p.writeGrid(grid, "None.")
}

func (p *page) writeRequests() {
	if p.Contested == nil {
		p.wrap("  ", "Unknown: no prompts were found from sessions that would have had these skills.")
		return
	}
	p.wrap("  ", fmt.Sprintf("Of %s, it would compete with your skills for %d.", output.Plural(p.Prompts, "prompt"), *p.Contested))
	asked := slices.DeleteFunc(slices.Clone(p.Skills), func(s *Skill) bool { return s.Requests.Fits == 0 })
	slices.SortStableFunc(asked, func(a, b *Skill) int {
		return cmp.Or(b.Requests.Contested-a.Requests.Contested, b.Requests.Fits-a.Requests.Fits)
	})
	grid := output.Grid{Columns: []string{"new", "fits", "contested", "with"}}
	for _, skill := range asked {
		from := skill.Requests.From
		names := slices.SortedFunc(maps.Keys(from), func(a, b string) int { return cmp.Or(from[b]-from[a], cmp.Compare(a, b)) })
		grid.Add(skill.Name, skill.Requests.Fits, skill.Requests.Contested, some(names, 3))
	}
	p.writeGrid(grid, "")
}

func (p *page) writeVerdicts() {
	names := map[Verdict][]string{}
	for _, skill := range p.Skills {
		names[skill.Verdict] = append(names[skill.Verdict], skill.Name)
	}
	list := func(verdict Verdict, title string) {
		if found := names[verdict]; len(found) > 0 {
			p.wrap("  ", fmt.Sprintf("%s (%d): %s", title, len(found), strings.Join(found, ", ")))
		}
	}
	list(Installed, "You have these already")
	list(NotLoaded, "No agent would load these")
	list(Clashes, "The name is taken")
	list(Competes, "Would compete with yours")
	if slices.ContainsFunc(p.Agents, func(a AgentReport) bool { return len(a.Listing.Dropped) > 0 }) {
		p.wrap("  ", "Taking all of them may cost some of your skills their descriptions. Take only what you need.")
	}
	switch {
	case len(p.Safe) == 0:
		p.wrap("  ", "Safe to take: none")
	case p.Contested == nil:
		list(Safe, "Safe to take, going by the skills' text alone")
	default:
		list(Safe, "Safe to take")
	}
}

func (p *page) writeGrid(grid output.Grid, ifEmpty string) {
	rows := len(grid.Rows)
	if rows == 0 {
		p.wrap("  ", ifEmpty)
		return
	}
	if p.detail == Brief {
		grid.Rows = grid.Rows[:min(rows, rowsShown)]
	}
	_ = grid.WriteIndented(p, "  ") // a buffer can't fail
	if more := rows - len(grid.Rows); more > 0 {
		p.wrap("  ", fmt.Sprintf("and %d more, which --all lists", more))
	}
}

// wrap prints a text inertly, and indents the lines that it runs on to.
func (p *page) wrap(indent, text string) {
	var line string
	for word := range strings.FieldsSeq(safetext.Line(text)) {
		switch {
		case line == "":
			line = indent + word
		case runewidth.StringWidth(line+word) >= lineWidth:
			fmt.Fprintln(p, line)
			line = indent + "  " + word
		default:
			line += " " + word
		}
	}
	if line != "" {
		fmt.Fprintln(p, line)
	}
}

func (p *page) short(dir string) string {
	if dir == "" {
		return "the built-in skill"
	}
	return output.ShortPath(p.home, dir)
}

func (p *page) some(names []string) string {
	if p.detail == Full {
		return some(names, len(names))
	}
	return some(names, namesShown)
}

func some(names []string, limit int) string {
	listed := safetext.Line(strings.Join(names[:min(len(names), limit)], ", "))
	if more := len(names) - limit; more > 0 {
		return fmt.Sprintf("%s and %d more", listed, more)
	}
	return listed
}

// WriteCSV prints a row for each skill. Its counts of prompts are empty where they are unknown.
func (r *Report) WriteCSV(w io.Writer) error {
	grid := output.Grid{Columns: []string{"skill", "path", "verdict", "rivals", "fits", "contested"}}
	for _, skill := range r.Skills {
		var rivals []string
		for _, rival := range r.rivalsOf(skill) {
			rivals = append(rivals, rival.Installed)
		}
		var fits, contested any = "", ""
		if skill.Requests != nil {
			fits, contested = skill.Requests.Fits, skill.Requests.Contested
		}
		grid.Add(skill.Name, skill.Path, string(skill.Verdict), strings.Join(rivals, " "), fits, contested)
	}
	return grid.Write(w, output.CSV)
}
