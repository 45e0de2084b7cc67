// Package explain answers "why didn't my skill run?" for one name: which copies
// exist, which one each agent loads, what ran lately, and what to do. It also
// shows which skills a prompt asks for.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// Explanation is all that is known of one name from one folder. Its JSON is a
// lasting format: keys may be added, and none may change.
type Explanation struct {
	Skill string `json:"skill"`
	Dir   string `json:"dir"`
	// Copies has an entry for each folder, with an intended one first.
	Copies []Copy `json:"copies"`
	Agents []View `json:"agents"`
	// Diffs compares each differing copy with the first.
	Diffs    []Diff   `json:"diffs"`
	History  History  `json:"history"`
	Requests Requests `json:"requests"`
	Remedies []string `json:"remedies"`

	home, repoRoot string
	// declared is the policy's contest for the skill, or nil.
	declared *policy.Contest
}

// Copy is one installed copy, whichever agents find it.
type Copy struct {
	Dir         string       `json:"dir"`
	Scope       schema.Scope `json:"scope"`
	Version     string       `json:"version"`
	Target      string       `json:"target"`
	Description string       `json:"description"`
	// Intended is set where it is a contest's intended copy in some agent.
	Intended bool `json:"intended"`

	installed *skills.Copy
}

// View is how one agent sees the name.
type View struct {
	Agent string `json:"agent"`
	Rule  string `json:"rule"`
	// Winner is the folder that answers to the name. It is null where none does
	// or nothing tells which, and empty for a built-in.
	Winner *string `json:"winner"`
	// Copies are in the agent's order of precedence.
	Copies   []Entry   `json:"copies"`
	Contests []Contest `json:"contests"`

	title     string
	inventory *skills.Inventory
}

// Entry is a copy as one agent treats it.
type Entry struct {
	Dir     string       `json:"dir"`
	Scope   schema.Scope `json:"scope"`
	KnownAs string       `json:"known_as"`
	State   State        `json:"state"`
	// HiddenBy is set for a hidden copy.
	HiddenBy *schema.Shadow `json:"shadow,omitempty"`

	installed *skills.Copy
	// contested is set where another copy has the name too, and none surely wins.
	contested bool
}

// State is how far a copy reaches the model: one of the constants, or else a
// schema.Standing.
type State string

// The states that are not standings.
const (
	Offered State = "offered"
	Hidden  State = "hidden"
	// Bare means that the agent's latest session in the repository listed the
	// name without its description.
	Bare State = "bare"
)

func stateOf(standing schema.Standing) State {
	if standing == schema.StandingShadowed {
		return Hidden
	}
	return State(standing)
}

// Contest is one that the skill takes part in, on either side.
type Contest struct {
	Name     string   `json:"contest"`
	Declared bool     `json:"declared"`
	Guard    string   `json:"guard"`
	Intended string   `json:"intended"`
	Rivals   []string `json:"rivals"`
}

// Explain looks at name from dir, a folder on the machine. History is in the
// order that the sessions started. It fails, suggesting near names, if the name
// is neither installed nor in the history.
func Explain(machine *transcript.Machine, name, dir string, history []session.Report) (*Explanation, error) {
	e := &Explanation{Skill: name, Dir: dir, Copies: []Copy{}, home: machine.Host.Home, repoRoot: machine.Skills.Repo(dir).Root}
	for _, a := range machine.Agents {
		e.Agents = append(e.Agents, View{Agent: a.Name, Rule: a.Precedence, title: a.Title, inventory: machine.Skills.Inventory(a, dir, nil)})
	}
	e.Skill = e.resolve(name)
	e.declared = machine.Policies.For(e.repoRoot).ContestOf(e.Skill)
	e.findCopies(machine.Skills)
	for i := range e.Agents {
		view := &e.Agents[i]
		e.judge(view, session.Assess(view.inventory, machine.Policies.For(e.repoRoot)), latestIn(history, view.Agent, e.repoRoot))
	}
	rank := func(c Copy) int {
		return slices.Index([]bool{c.Intended, c.installed.InRepository(), c.Dir != "", true}, true)
	}
	slices.SortStableFunc(e.Copies, func(a, b Copy) int { return cmp.Compare(rank(a), rank(b)) })
	e.History = e.recall(history)
	e.Requests = e.recallRequests(history)
	if len(e.Copies) == 0 && len(e.History.Recent)+len(e.Requests.Recent) == 0 {
		return nil, e.unknownName()
	}
	e.Diffs = compareCopies(machine, e.Copies)
	e.Remedies = e.remedies(history)
	return e, nil
}

// untyped returns the name in /name or $name, as people type it to an agent.
func untyped(typed string) string { return strings.Trim(strings.TrimSpace(typed), "/$") }

// resolve returns an installed skill's name as it is spelled.
func (e *Explanation) resolve(typed string) string {
	name := untyped(typed)
	known := e.knownNames()
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 && !slices.Contains(known, name) {
		return known[i]
	}
	return name
}

// findCopies also takes in copies that share an agent's name with a match, as
// they compete with it whatever their folders are called.
func (e *Explanation) findCopies(finder *skills.Finder) {
	for _, view := range e.Agents {
		for i := range view.inventory.Copies {
			match := &view.inventory.Copies[i]
			if !session.GoesBy(match, e.Skill) {
				continue
			}
			for _, c := range view.inventory.WithKey(match.Key) {
				if e.copyOf(c) == nil {
					doc, _ := finder.Document(c)
					e.Copies = append(e.Copies, Copy{
						Dir: c.Dir, Scope: c.Scope, Version: c.Version, Target: c.Target(),
						Description: strings.TrimSpace(doc.Fields["description"]), installed: c,
					})
				}
			}
		}
	}
}

func (e *Explanation) copyOf(c *skills.Copy) *Copy {
	if i := slices.IndexFunc(e.Copies, func(known Copy) bool { return known.installed.Is(c) }); i >= 0 {
		return &e.Copies[i]
	}
	return nil
}

// latestIn returns an agent's last session in a repository, or nil.
func latestIn(history []session.Report, agentName, repoRoot string) *session.Report {
	for i := len(history) - 1; i >= 0; i-- {
		if history[i].Agent == agentName && history[i].RepoRoot == repoRoot {
			return &history[i]
		}
	}
	return nil
}

// judge fills in a view from the agent's assessment and its latest session.
func (e *Explanation) judge(view *View, assessment session.Assessment, latest *session.Report) {
	view.Copies, view.Contests = []Entry{}, []Contest{}

	// List each folder once for each name that the agent knows it by.
	inv := view.inventory
	for i := range inv.Copies {
		c := &inv.Copies[i]
		isLink := func(listed Entry) bool { return listed.KnownAs == c.Key && listed.installed.Is(c) }
		if e.copyOf(c) == nil || slices.ContainsFunc(view.Copies, isLink) {
			continue
		}
		entry := Entry{
			Dir: c.Dir, Scope: c.Scope, KnownAs: c.Key, installed: c,
			State:     stateOf(assessment.StandingOf(c)),
			HiddenBy:  assessment.ShadowOf(c),
			contested: c.Loadable() && len(assessment.Candidates(c.Key)) > 1,
		}
		if entry.State == Offered && latest != nil && slices.Contains(latest.Bare, c.Key) {
			entry.State = Bare
		}
		view.Copies = append(view.Copies, entry)
	}
	if winner := assessment.Winner(e.Skill); winner != nil {
		view.Winner = &winner.Dir
	}

	// Add the contests that have one of the copies on either side.
	for _, found := range assessment.Contests {
		intended := e.copyOf(found.Intended)
		if intended != nil {
			intended.Intended = true
		} else if !slices.ContainsFunc(found.Rivals, func(c *skills.Copy) bool { return e.copyOf(c) != nil }) {
			continue
		}
		contest := Contest{Name: found.Name, Declared: found.Declared != nil, Guard: "off", Intended: found.Intended.Dir, Rivals: []string{}}
		if contest.Declared {
			contest.Guard = found.Declared.Guard.String()
		}
		for _, rival := range found.Rivals {
			contest.Rivals = append(contest.Rivals, rival.Dir)
		}
		view.Contests = append(view.Contests, contest)
	}
}
