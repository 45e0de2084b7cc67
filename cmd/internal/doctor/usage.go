package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/base/deadweight"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// History is the sessions that the counts of uses cover.
type History struct {
	Sessions int `json:"sessions"`
	// From and To are the first and the last start.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// InputTokens is the agents' own count, cached tokens included.
	InputTokens uint64 `json:"input_tokens"`
	// The rest are estimates of what all skills put in the sessions' contexts.
	ListingTokens      uint64 `json:"listing_tokens"`
	InstructionsTokens uint64 `json:"instructions_tokens"`
	ResourceTokens     uint64 `json:"resource_tokens"`
}

// Usage is what became of one copy in the history.
type Usage struct {
	// Uses leaves out reads that were made in order to edit.
	Uses     int       `json:"uses"`
	LastUsed time.Time `json:"last_used,omitzero"`
	// Sessions counts those that began with the copy installed and within their
	// reach. Where it is 0, having no uses says nothing.
	Sessions int `json:"sessions"`
	// UnusedBecause is set where Uses is 0.
	UnusedBecause deadweight.Reason `json:"unused_because,omitempty"`
}

// AddHistory counts each skill's uses in sessions, which are in the order that
// they started. It also adds the skills of the projects below the examined
// folder in which sessions ran, without examining them for faults.
// It may replace Rivals, so narrow those afterwards.
func (r *Report) AddHistory(machine *transcript.Machine, sessions []session.Report) {
	r.addProjects(machine, sessions)
	r.History = &History{Sessions: len(sessions)}
	if len(sessions) > 0 {
		r.History.From, r.History.To = sessions[0].StartedAt, sessions[len(sessions)-1].StartedAt
	}
	index := r.indexSkills()
	r.weighRivals(index, sessions)
	for i := range sessions {
		s := &sessions[i]
		r.History.add(s)
		for _, use := range s.Uses {
			if skill := index.copyOf(s, use); skill != nil && !use.ForEdit && !use.Incidental {
				skill.Uses++
				if use.At.After(skill.LastUsed) {
					skill.LastUsed = use.At
				}
			}
		}
	}
	for i := range r.Skills {
		r.Skills[i].weigh(sessions)
	}
}

func (h *History) add(s *session.Report) {
	for _, row := range s.Sessions {
		h.InputTokens += row.InputTokens
		h.ListingTokens += row.ListingTokens
	}
	for _, use := range s.Uses {
		if use.Part == schema.PartInstructions {
			h.InstructionsTokens += use.Tokens
		} else {
			h.ResourceTokens += use.Tokens
		}
	}
}

func (r *Report) addProjects(machine *transcript.Machine, sessions []session.Report) {
	roots := map[string]bool{}
	for i := range sessions {
		roots[sessions[i].RepoRoot] = true
	}
	known := map[string]bool{}
	for _, s := range r.Skills {
		known[s.copy.Real] = true
	}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		_, below := paths.Within(r.Dir, root)
		if root == "" || root == r.Repo || !below && r.Dir != r.Home || !machine.Host.Disk.IsDir(root) {
			continue
		}
		x := &examination{machine: machine, report: &Report{Dir: root}, policy: machine.Policies.For(root), byDir: map[string]*entry{}}
		x.survey()
		for _, e := range x.entries {
			if !known[e.copy.Real] && e.copy.InRepository() {
				known[e.copy.Real], e.Project = true, root
				r.Skills = append(r.Skills, e.Skill)
			}
		}
	}
	slices.SortFunc(r.Skills, func(a, b Skill) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Dir, b.Dir)) })
}

type skillIndex struct {
	byDir  map[string]*Skill
	byName map[string][]*Skill
}

func (r *Report) indexSkills() skillIndex {
	index := skillIndex{map[string]*Skill{}, map[string][]*Skill{}}
	for i := range r.Skills {
		s := &r.Skills[i]
		for _, dir := range append([]string{s.Dir, s.copy.Real}, s.Links...) {
			index.byDir[dir] = s
		}
		index.byName[s.Name] = append(index.byName[s.Name], s)
	}
	delete(index.byDir, "")
	return index
}

// copyOf returns the copy that a use counts for, or nil. A plugin's other
// releases count for the installed one, and a repository's other checkouts for this one.
func (x skillIndex) copyOf(s *session.Report, use schema.Use) *Skill {
	if skill := cmp.Or(x.byDir[use.Dir], x.byDir[use.Target]); skill != nil {
		return skill
	}
	rel, inRepo := paths.Within(s.RepoRoot, use.Dir)
	for _, skill := range x.byName[use.Skill] {
		if use.OtherRelease && skill.Scope == use.Scope ||
			inRepo && skill.copy.InRepository() && skill.sharesRepo(s) && paths.Join(skill.repo.Root, rel) == skill.Dir {
			return skill
		}
	}
	return nil
}

func (s *Skill) sharesRepo(with *session.Report) bool {
	return s.repo.Root == with.RepoRoot || s.repo.IsGit && s.repo.Name == with.Repo
}

// weigh counts the sessions that could have used the skill. If none did, the
// reason is that of the agent that had the most of them.
func (s *Skill) weigh(sessions []session.Report) {
	mostReached := -1
	for _, a := range s.Agents {
		reached, exposure := s.exposureIn(a.Agent, sessions)
		s.Sessions += exposure.Sessions
		if s.Uses == 0 && reached > mostReached {
			mostReached = reached
			s.UnusedBecause = deadweight.Why(string(a.presented), exposure)
		}
	}
}

// exposureIn counts an agent's sessions that ran within reach of the skill's
// folder, and describes those of them that began with the skill in it.
func (s *Skill) exposureIn(agentName string, sessions []session.Report) (reached int, exposure deadweight.Exposure) {
	for i := range sessions {
		one := &sessions[i]
		if one.Agent != agentName || s.copy.InRepository() && !s.sharesRepo(one) {
			continue
		}
		reached++
		if s.copy.AbsentUntil(one.StartedAt) {
			continue
		}
		exposure.Sessions++
		if row := &one.Sessions[0]; slices.Contains(row.Bare, s.Name) || slices.Contains(row.Unlisted, s.Name) {
			exposure.Undescribed++
		}
	}
	return reached, exposure
}
