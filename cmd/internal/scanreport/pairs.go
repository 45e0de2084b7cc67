package scanreport

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// pair is two skills of equal standing that fitted the same prompts.
type pair struct {
	owner
	// names are in alphabetical order.
	names    [2]string
	sessions map[split]int
}

// split says which of a pair ran in a session.
type split [2]bool

var (
	firstRan  = split{true, false}
	secondRan = split{false, true}
	bothRan   = split{true, true}
	noneRan   = split{}
)

// addPairs counts a session once for each pair, though both may have a row.
func (r *requests) addPairs(report *session.Report) {
	splits := map[*pair]split{}
	for _, request := range report.Requests {
		if request.Outcome == schema.OutcomeSubstituted {
			continue // a third skill ran
		}
		owner := ownerOf(report, request.Scope)
		for _, other := range request.AlsoFit {
			names := [2]string{min(request.Skill, other), max(request.Skill, other)}
			key := [3]string{names[0], names[1], owner.repo}
			if r.pairs[key] == nil {
				r.pairs[key] = &pair{names: names, sessions: map[split]int{}}
			}
			p := r.pairs[key]
			p.owner = owner
			ran := splits[p]
			ran[slices.Index(names[:], request.Skill)] = request.Outcome != schema.OutcomeNeither
			splits[p] = ran
		}
	}
	for p, ran := range splits {
		p.sessions[ran]++
	}
}

// chosen counts the sessions in which the model chose one of the two.
func (p *pair) chosen() int { return p.sessions[firstRan] + p.sessions[secondRan] }

// lesserShare is how often the one that is chosen less was chosen.
func (p *pair) lesserShare() int { return min(p.sessions[firstRan], p.sessions[secondRan]) }

// contested returns the pairs that no policy has settled, the most divided first.
func (r *requests) contested(o *Options) (pairs []*pair) {
	for _, key := range slices.SortedFunc(maps.Keys(r.pairs), compareKeys) {
		p := r.pairs[key]
		isDeclared := o.declaresRival(p.dir, p.names[0], p.names[1]) || o.declaresRival(p.dir, p.names[1], p.names[0])
		if p.chosen() > 0 && !isDeclared {
			pairs = append(pairs, p)
		}
	}
	slices.SortStableFunc(pairs, func(a, b *pair) int { return cmp.Or(b.lesserShare()-a.lesserShare(), b.chosen()-a.chosen()) })
	return pairs
}

func writePairs(w io.Writer, pairs []*pair, o *Options) {
	for _, p := range pairs[:min(len(pairs), maxPairs)] {
		a, b := p.names[0], p.names[1]
		total := p.chosen() + p.sessions[bothRan] + p.sessions[noneRan]
		sentence := fmt.Sprintf("%s and %s both fit %s: %s ran %d, %s ran %d",
			a, b, output.Plural(total, "request"), a, p.sessions[firstRan], b, p.sessions[secondRan])
		if n := p.sessions[bothRan]; n > 0 {
			sentence += fmt.Sprintf(", both ran %d", n)
		}
		if n := p.sessions[noneRan]; n > 0 {
			sentence += fmt.Sprintf(", nothing ran %d", n)
		}
		fmt.Fprintf(w, "  %s.\n", safetext.Line(sentence))
		o.writeSteps(w, "    ", []step{
			declare(p.dir, a, b, "if the first is meant"), declare(p.dir, b, a, "if the second is"), dismiss(p.dir, a, b),
		})
	}
	if len(pairs) > maxPairs {
		fmt.Fprintf(w, "  and %d more; see also_fit in --format csv\n", len(pairs)-maxPairs)
	}
}
