package doctor

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
)

func (r *Report) writeUsage(w *bufio.Writer, shown extent) {
	h := r.History
	if h == nil || len(r.Skills) == 0 {
		return
	}
	output.Heading(w, "Dead weight")
	if h.Sessions == 0 {
		fmt.Fprintln(w, "  No session was found on this machine in the period, so nothing is known of use.")
		return
	}
	var unused []Skill
	used := 0
	for _, s := range r.Skills {
		if s.Uses > 0 {
			used++
		} else if s.Sessions > 0 {
			unused = append(unused, s)
		}
	}
	fmt.Fprintf(w, "  In %s on this machine, from %s to %s: %s used, %d unused.\n", output.Plural(h.Sessions, "session"),
		h.From.Local().Format(time.DateOnly), h.To.Local().Format(time.DateOnly), output.Plural(used, "skill"), len(unused))
	if untried := len(r.Skills) - used - len(unused); untried > 0 {
		fmt.Fprintf(w, "  Not judged: %s that no session had within reach yet.\n", output.Plural(untried, "skill"))
	}
	r.writeUnused(w, unused, shown.unused)
	if shown.brief {
		return
	}

	cost := &output.Grid{Columns: []string{"what", "tokens", "a session"}}
	add := func(what string, tokens uint64) { cost.Add(what, tokens, tokens/uint64(h.Sessions)) }
	add("listing (estimate)", h.ListingTokens)
	add("instructions (estimate)", h.InstructionsTokens)
	add("resources (estimate)", h.ResourceTokens)
	add("all input, as the agents counted it", h.InputTokens)
	section(w, "Context cost in those sessions", cost)
	fmt.Fprintln(w, "  Estimates count a text once; the agents count it again in every request.")
}

func (r *Report) writeUnused(w *bufio.Writer, unused []Skill, limit int) {
	if len(unused) == 0 || limit == 0 {
		return
	}
	slices.SortStableFunc(unused, func(a, b Skill) int { return cmp.Compare(b.Sessions, a.Sessions) })
	shown := unused[:min(len(unused), limit)]
	grid := &output.Grid{Columns: []string{"skill", "unused because", "sessions", "folder"}}
	for _, s := range shown {
		grid.Add(s.Name, string(s.UnusedBecause), s.Sessions, r.short(s.Dir))
	}
	fmt.Fprintln(w)
	_ = grid.WriteIndented(w, "  ") // w's Flush reports any error
	if more := len(unused) - len(shown); more > 0 {
		fmt.Fprintf(w, "  and %d more, which --all shows\n", more)
	}
}
