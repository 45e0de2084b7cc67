package explain

import (
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// maxRecent is how many sessions are told one by one.
const maxRecent = 10

// History is what the skill did in the sessions that were read, in any project.
type History struct {
	Sessions int                    `json:"sessions_read"`
	Uses     int                    `json:"uses"`
	Failures int                    `json:"failures"`
	Outcomes map[schema.Outcome]int `json:"outcomes"`
	// Recent holds the latest sessions that concern the skill, newest first.
	Recent []Session `json:"recent"`

	// substitutes are the other names that ran instead in this repository, and
	// unanswered counts its sessions that asked and used nothing.
	substitutes []string
	unanswered  int
	// chosen is set where any use was more than a hit in a broad search.
	chosen bool
}

// Session is the part of one session that concerns the skill.
type Session struct {
	Agent     string           `json:"agent"`
	ID        string           `json:"id"`
	StartedAt time.Time        `json:"started_at"`
	Repo      string           `json:"repo"`
	Uses      []schema.Use     `json:"uses"`
	Failed    []schema.Failure `json:"failed"`
	Verdicts  []schema.Verdict `json:"verdicts"`
}

func (e *Explanation) recall(reports []session.Report) History {
	h := History{Sessions: len(reports), Outcomes: map[schema.Outcome]int{}, Recent: []Session{}}
	for _, report := range slices.Backward(reports) {
		s := Session{
			Agent: report.Agent, ID: report.Session, StartedAt: report.StartedAt, Repo: report.Repo,
			Uses:   only(report.Uses, func(u schema.Use) bool { return e.concerns(u.Skill, u.Dir) }),
			Failed: only(report.Failures, func(f schema.Failure) bool { return e.concerns(f.Skill, f.Dir) }),
			Verdicts: only(report.Verdicts, func(v schema.Verdict) bool {
				return e.concerns(v.Contest, v.IntendedDir) || v.Rival != "" && e.concerns(v.Rival, v.RivalDir)
			}),
		}
		h.Uses += len(s.Uses)
		h.chosen = h.chosen || slices.ContainsFunc(s.Uses, func(u schema.Use) bool { return !u.Incidental })
		h.Failures += len(s.Failed)
		for _, v := range s.Verdicts {
			h.Outcomes[v.Outcome]++
			switch {
			case report.RepoRoot != e.repoRoot || v.Deliberate || v.Maintenance:
			case v.Outcome == schema.OutcomeNeither:
				h.unanswered++
			case v.Outcome == schema.OutcomeSubstituted && !e.concerns(v.Rival, v.RivalDir) && !slices.Contains(h.substitutes, v.Rival):
				h.substitutes = append(h.substitutes, v.Rival)
			}
		}
		if len(s.Uses)+len(s.Failed)+len(s.Verdicts) > 0 && len(h.Recent) < maxRecent {
			h.Recent = append(h.Recent, s)
		}
	}
	return h
}

// concerns reports whether a row with that name and folder is about the skill.
func (e *Explanation) concerns(name, dir string) bool {
	return strings.EqualFold(name, e.Skill) || dir != "" && slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.Dir == dir })
}

func only[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, rows...), func(row T) bool { return !keep(row) })
}
