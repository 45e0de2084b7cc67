package explain

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

// maxFits is how many of an agent's skills are shown to a person.
const maxFits = 8

const gradesLegend = `
asked: a request. plausible: one only if the model then chooses it or a rival. related: none, but no fault if it runs.
`

// WriteText prints the trial for a person. Agents that agree share a section.
func (t *Trial) WriteText(out io.Writer) error {
	var bodies []string
	titles := map[string][]string{}
	hasFits := false
	for _, view := range t.Agents {
		body := t.describe(&view)
		if titles[body] == nil {
			bodies = append(bodies, body)
		}
		titles[body] = append(titles[body], view.title)
		hasFits = hasFits || len(view.Fits) > 0
	}
	fmt.Fprintf(out, "What the prompt asks for, as estimated from %s\n", safetext.Line(output.ShortPath(t.home, t.Dir)))
	for _, body := range bodies {
		output.Heading(out, strings.Join(titles[body], ", "))
		if _, err := io.WriteString(out, body); err != nil {
			return err
		}
	}
	ending := gradesLegend
	if !hasFits {
		ending = "\nIf one should fit, put the prompt's words into its description, or the prompt into its contest's examples.\n"
	}
	_, err := io.WriteString(out, ending)
	return err
}

func (t *Trial) describe(view *AgentTrial) string {
	var w bytes.Buffer
	var requested []string
	grid := output.Grid{Columns: []string{"fit", "skill", "copy", "description shown", "words"}}
	for i, fit := range view.Fits {
		if fit.Requested {
			requested = append(requested, fit.Skill)
		}
		if i < maxFits {
			grid.Add(fit.Grade, fit.Skill, t.where(&fit), fit.shown(), fit.decidingWords())
		}
	}
	switch {
	case len(view.Fits) == 0:
		w.WriteString("  No skill that the model may choose fits.\n")
	case len(requested) == 0:
		w.WriteString("  By itself, it is no request.\n")
	default:
		fmt.Fprintf(&w, "  It is a request for %s.\n", safetext.Line(strings.Join(requested, ", ")))
	}
	if len(view.Contests) > 0 {
		fmt.Fprintf(&w, "  It asks for the contest of %s.\n", safetext.Line(strings.Join(view.Contests, ", ")))
	}
	if len(view.Fits) > 0 {
		_ = grid.WriteIndented(&w, "  ") // a buffer can't fail
	}
	if len(view.Fits) > maxFits {
		fmt.Fprintf(&w, "  and %d more; --format json has them all\n", len(view.Fits)-maxFits)
	}
	return w.String()
}

func (t *Trial) where(fit *Fit) string {
	if rel, isInside := paths.Within(t.repoRoot, fit.Dir); isInside && t.repoRoot != t.home {
		return rel
	}
	return output.ShortPath(t.home, fit.Dir)
}

func (f *Fit) shown() string {
	switch f.Offered {
	case schema.OfferWhole:
		return "yes"
	case schema.OfferUnknown:
		return "perhaps: " + f.Why
	}
	return "no: " + f.Why
}

func (f *Fit) decidingWords() string {
	text := strings.Join(f.Words[:min(len(f.Words), maxWords)], ", ")
	if len(f.Against) > 0 {
		text += " (against: " + strings.Join(f.Against[:min(len(f.Against), maxWords)], ", ") + ")"
	}
	return text
}

// WriteCSV prints a line for each agent and skill that fits.
func (t *Trial) WriteCSV(w io.Writer) error {
	grid := output.Grid{Columns: []string{"agent", "skill", "dir", "scope", "fit", "requested", "words", "against", "offered", "why"}}
	for _, view := range t.Agents {
		for _, f := range view.Fits {
			grid.Add(view.Agent, f.Skill, f.Dir, f.Scope, f.Grade, f.Requested, strings.Join(f.Words, " "), strings.Join(f.Against, " "), f.Offered, f.Why)
		}
	}
	return grid.Write(w, output.CSV)
}
