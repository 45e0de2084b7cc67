package doctor

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// WriteMarkdown prints the findings and suggestions for a pull request or a job's summary.
func (r *Report) WriteMarkdown(out io.Writer) error {
	w := bufio.NewWriter(out)
	pairs := r.distinctRivals()
	fmt.Fprintf(w, "## Skills\n\n%s\n", r.headline(r.Findings, pairs, code))
	for _, group := range groupFindings(r.Findings) {
		fmt.Fprintf(w, "\n### %s: %s (`%s`)\n\n", group.findings[0].Severity, group.summary, group.rule)
		for _, f := range group.findings {
			fmt.Fprintln(w, strings.TrimSpace("- "+code(r.place(f)+f.Message)+" "+f.agentsSentence()))
		}
		fmt.Fprintf(w, "\nTo mend: %s\n", group.findings[0].Remedy)
	}
	if len(pairs) > 0 {
		fmt.Fprintf(w, "\n### Likely rivals (`%s`)\n\n", likelyRival)
		for _, pair := range pairs {
			fmt.Fprintf(w, "- %s and %s (%.2f): %s\n", code(r.short(pair.A)), code(r.short(pair.B)), pair.Score, code(pair.why()))
		}
		fmt.Fprintln(w, "\nIn `.skilltail.yaml`, watch a pair under `contests` or dismiss it under `not_rivals`.")
	}
	return w.Flush()
}

// code returns text as a code span. Escaping would not do: GitHub makes links,
// mentions and references of escaped text too.
func code(text string) string {
	text = safetext.Line(text)
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	if longest > 0 {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}
