package explain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

const (
	// quoteWidth keeps a quoted prompt to a line of a terminal.
	quoteWidth = 110
	maxWords   = 6
)

// Requests is the estimates that concern the skill, in any project.
type Requests struct {
	// Outcomes counts the requests for its own job.
	Outcomes map[schema.Outcome]int `json:"outcomes"`
	// Took counts the requests for another skill's job in which it ran.
	Took int `json:"took"`
	// Recent holds the latest of both kinds, newest first.
	Recent []Request `json:"recent"`

	// substitutes are the other names that ran instead in this repository, and
	// unanswered counts its requests where nothing ran.
	substitutes []string
	unanswered  int
}

// Request is one estimate, with its session. It holds no word of the prompt.
type Request struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Repo    string `json:"repo"`
	schema.Request
}

func (e *Explanation) recallRequests(reports []session.Report) Requests {
	r := Requests{Outcomes: map[schema.Outcome]int{}, Recent: []Request{}}
	for _, report := range slices.Backward(reports) {
		for _, request := range report.Requests {
			isOwn := e.concerns(request.Skill, request.Dir)
			switch {
			case isOwn:
				r.Outcomes[request.Outcome]++
			case request.Instead != "" && e.concerns(request.Instead, request.InsteadDir):
				r.Took++
			default:
				continue
			}
			r.Recent = append(r.Recent, Request{report.Agent, report.Session, report.Repo, request})
			switch {
			case !isOwn || report.RepoRoot != e.repoRoot:
			case request.Outcome == schema.OutcomeNeither:
				r.unanswered++
			case request.Instead != "" && !e.concerns(request.Instead, request.InsteadDir) && !slices.Contains(r.substitutes, request.Instead):
				r.substitutes = append(r.substitutes, request.Instead)
			}
		}
	}
	slices.SortStableFunc(r.Recent, func(a, b Request) int { return b.At.Compare(a.At) })
	r.Recent = r.Recent[:min(len(r.Recent), maxRecent)]
	return r
}

// requestRemedies leaves out what the verdicts' remedies have said.
func (e *Explanation) requestRemedies() (remedies []string) {
	for _, rival := range e.Requests.substitutes {
		isDeclared := e.declared != nil && e.declared.IsRival(rival)
		if isDeclared {
			continue
		}
		skill, other := safetext.Argument(e.Skill, "SKILL"), safetext.Argument(rival, "RIVAL")
		remedies = append(remedies, fmt.Sprintf(
			"%s seems to take its requests. In the project, declare that with `skilltail init --contest %s --rival %s`, "+
				"or dismiss it with `skilltail init --not-rivals %[2]s,%[3]s`.", safetext.Line(rival), skill, other))
	}
	if n := e.Requests.unanswered; n > 0 && e.History.unanswered == 0 {
		remedies = append(remedies, fmt.Sprintf(
			"In %s a prompt seems to have asked for the job, and nothing ran. If it did ask, put its words into the description. "+
				"If not, add it to a contest's not_examples.", output.Plural(n, "session")))
	}
	return remedies
}

// Quotes keeps the starts of the prompts that fit a skill, in memory, while
// transcripts are read. Only WriteText shows them. Its zero value is ready.
type Quotes struct {
	mu   sync.Mutex
	kept map[quoteKey]quote
}

type quoteKey struct {
	agent, session, dir string
	atMillis            int64
}

type quote struct {
	text string
	// words are those that spoke for the skill, which may lie past the end of text.
	words []string
}

// Overhear is for session.World. Where a transcript gives several prompts one
// time, nothing tells which was the request, so none is quoted.
func (q *Quotes) Overhear(prompt session.Overheard) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.kept == nil {
		q.kept = map[quoteKey]quote{}
	}
	for _, fit := range prompt.Reading.Fits {
		if fit.Copy == nil || fit.Grade < intent.Plausible {
			continue
		}
		found := quote{text: shorten(prompt.Text)}
		words, _ := prompt.Reading.Words(fit)
		for _, word := range words[:min(len(words), maxWords)] {
			found.words = append(found.words, strings.Clone(word))
		}
		key := quoteKey{prompt.Agent, prompt.Session, fit.Copy.Dir, prompt.At.UnixMilli()}
		if earlier, known := q.kept[key]; known && earlier.text != found.text {
			found = quote{}
		}
		q.kept[key] = found
	}
}

// shorten returns a prompt's start on one line that is safe for a terminal.
func shorten(prompt string) string {
	start := safetext.Cut(prompt, 16*quoteWidth)
	line := safetext.Line(strings.Join(strings.Fields(start), " "))
	if len(start) < len(prompt) {
		line += "…"
	}
	return strings.Clone(runewidth.Truncate(line, quoteWidth, "…"))
}

func (e *Explanation) writeRequests(w *bytes.Buffer, quotes *Quotes) {
	r := e.Requests
	if len(r.Outcomes) > 0 {
		fmt.Fprintf(w, "  For its job: %d intended, %d substituted, %d both, %d neither\n", r.Outcomes[schema.OutcomeIntended],
			r.Outcomes[schema.OutcomeSubstituted], r.Outcomes[schema.OutcomeBoth], r.Outcomes[schema.OutcomeNeither])
	}
	if r.Took > 0 {
		fmt.Fprintf(w, "  It ran for %s of other skills\n", output.Plural(r.Took, "request"))
	}
	for _, request := range r.Recent {
		fmt.Fprintf(w, "  %s  %s\n", request.At.Local().Format("2006-01-02 15:04"),
			safetext.Line(request.Agent+" in "+request.Repo+": "+e.whatRan(request.Request)))
		found := quotes.kept[quoteKey{request.Agent, request.Session, request.Dir, request.At.UnixMilli()}]
		if found.text != "" {
			fmt.Fprintf(w, "    > %s\n", found.text)
		}
		if len(found.words) > 0 {
			fmt.Fprintf(w, "      matched on: %s\n", safetext.Line(strings.Join(found.words, ", ")))
		}
	}
}

func (e *Explanation) whatRan(r schema.Request) string {
	other := e.place(r.InsteadDir, r.Instead, r.InsteadScope)
	if r.InsteadDir == "" && r.InsteadScope == schema.ScopeBundled {
		other = "the built-in " + r.Instead
	}
	text := map[schema.Outcome]string{
		schema.OutcomeIntended:    r.Skill + " ran",
		schema.OutcomeSubstituted: other + " ran instead of " + r.Skill,
		schema.OutcomeBoth:        other + " ran as well as " + r.Skill,
		schema.OutcomeNeither:     "nothing ran",
	}[r.Outcome]
	if len(r.AlsoFit) > 0 {
		text += "; " + strings.Join(r.AlsoFit, ", ") + " fit too"
	}
	return text + map[schema.Offer]string{
		schema.OfferBare:   "; " + r.Skill + " was listed without its description",
		schema.OfferHidden: "; " + r.Skill + " was hidden from the model",
	}[r.Offered]
}
