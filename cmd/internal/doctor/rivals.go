package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/similar"
	"github.com/skilltail/skilltail/schema"
)

func (x *examination) suggestRivals() {
	x.report.Rivals = x.rivals(nil)
	x.report.rivalsGiven = x.rivals
}

// rivals takes, by each skill's folder, keys for the past requests that it fitted.
func (x *examination) rivals(requests map[string][]string) []Rival {
	origins := x.origins()
	library := make([]similar.Skill, len(x.entries))
	for i, e := range x.entries {
		library[i] = similar.Skill{
			Name: e.DeclaredName, Description: e.listedText(), Body: e.Body,
			Origins: origins[i], Requests: requests[e.Dir],
		}
	}
	rivals := []Rival{}
	for _, pair := range similar.Suggest(library, func(a, b int) bool { return !x.canCompete(x.entries[a], x.entries[b]) }) {
		a, b := x.entries[pair.A], x.entries[pair.B]
		if x.silenced(a, b) {
			continue
		}
		if b.isTeams() && !a.isTeams() {
			a, b = b, a
		}
		rivals = append(rivals, Rival{
			A: a.Dir, B: b.Dir, AName: a.Name, BName: b.Name, Score: math.Round(pair.Score*100) / 100,
			Reason: reasonFor(pair), Requests: pair.Requests, Declared: x.declared(a, b) || x.declared(b, a),
		})
	}
	return rivals
}

// listedText is what a model may be shown of the skill before it chooses.
func (e *entry) listedText() string {
	return strings.TrimSpace(e.Description + " " + e.doc.Fields["when_to_use"])
}

func reasonFor(pair similar.Pair) string {
	reason := "both speak of " + strings.Join(pair.Words, ", ")
	if pair.Requests > 0 {
		reason += fmt.Sprintf("; both fit %d of your requests", pair.Requests)
	}
	return reason
}

// weighRivals suggests rivals afresh, if any request in sessions fitted more than one skill.
func (r *Report) weighRivals(index skillIndex, sessions []session.Report) {
	requests := map[string][]string{}
	for i := range sessions {
		for _, row := range sessions[i].Requests {
			asked := index.copyOf(&sessions[i], schema.Use{Skill: row.Skill, Dir: row.Dir, Scope: row.Scope})
			if asked == nil || row.Instead == "" && len(row.AlsoFit) == 0 {
				continue
			}
			fitted := []*Skill{asked}
			if instead := index.byDir[row.InsteadDir]; instead != nil {
				fitted = append(fitted, instead)
			}
			for _, name := range row.AlsoFit {
				fitted = append(fitted, index.byName[name]...)
			}
			// Each skill that a prompt asked for has a row, and all bear its time.
			prompt := fmt.Sprint(i, " ", row.At.UnixNano())
			for _, skill := range fitted {
				requests[skill.Dir] = append(requests[skill.Dir], prompt)
			}
		}
	}
	if len(requests) > 0 && r.rivalsGiven != nil {
		r.Rivals = r.rivalsGiven(requests)
	}
}

// canCompete reports whether some agent could put both skills before its
// model. Copies of one name can only where the agent lists them side by side.
func (x *examination) canCompete(a, b *entry) bool {
	if a.sameAs(b) && a.Name == b.Name {
		return false
	}
	for _, v := range x.views {
		inA, okA := a.in(v)
		inB, okB := b.in(v)
		if okA && okB && (inA.Key != inB.Key || v.inventory.Clash == agent.AllListed) {
			return true
		}
	}
	return false
}

// in returns what an agent makes of the skill, and whether its model could
// choose it once the folder is trusted.
func (e *entry) in(v view) (Availability, bool) {
	for _, a := range e.Agents {
		if a.Agent == v.agent.Name {
			return a, a.loads() && a.Standing != agent.UserOnly || a.Standing == agent.Untrusted
		}
	}
	return Availability{}, false
}

func (e *entry) isTeams() bool { return e.copy.InRepository() || e.Scope == schema.ScopeManaged }

// silenced reports whether one group in not_rivals names both skills.
func (x *examination) silenced(a, b *entry) bool {
	return slices.ContainsFunc(x.policy.NotRivals, func(group []string) bool {
		return slices.ContainsFunc(group, a.goesBy) && slices.ContainsFunc(group, b.goesBy)
	})
}

func (e *entry) goesBy(name string) bool {
	return session.GoesBy(e.copy, name) || strings.EqualFold(e.DeclaredName, name)
}

// declared reports whether a contest in the policy sets rival against intended.
func (x *examination) declared(intended, rival *entry) bool {
	for _, v := range x.views {
		for _, contest := range v.Contests {
			if contest.Declared == nil || x.byDir[contest.Intended.Dir] != intended {
				continue
			}
			for _, c := range contest.Rivals {
				if x.byDir[c.Dir] == rival {
					return true
				}
			}
		}
	}
	return false
}
