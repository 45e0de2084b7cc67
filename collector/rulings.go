package collector

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/judge/privacy"
)

// maxExamples bounds the repositories and folders that a status names for each count.
const maxExamples = 5

// RuleMatches is what one include or exclude rule has matched.
type RuleMatches struct {
	// Kind is "include" or "exclude".
	Kind     string `json:"kind"`
	Pattern  string `json:"pattern"`
	Sessions int    `json:"sessions"`
	// Repos names the first few of their repositories.
	Repos []string `json:"repos"`
}

// rulings holds what the rules made of each session, by its key. It is empty without rules.
type rulings struct {
	rules    rules
	sessions map[string]sessionRuling
	// posted is set while the status has all that is here.
	posted bool
}

type sessionRuling struct {
	privacy.Ruling
	repo, folder string
	// unknown is set where it is held back only because its repository is.
	unknown bool
}

// restore starts again from the sessions that the state holds.
func (r *rulings) restore(store *state.Store) error {
	if !r.rules.exist() {
		return nil
	}
	origins, err := loadOrigins(store)
	r.sessions, r.posted = map[string]sessionRuling{}, false
	r.note(origins)
	return err
}

func (r *rulings) note(origins map[string]state.Origin) {
	if !r.rules.exist() {
		return
	}
	for key, origin := range origins {
		ruling := sessionRuling{Ruling: r.rules.judge(origin), repo: origin.Name, folder: "(no folder recorded)"}
		ruling.unknown = !origin.Known && len(ruling.Excluded) == 0
		if len(origin.Folders) > 0 {
			ruling.folder = origin.Folders[0]
		}
		r.sessions[key] = ruling
		r.posted = false
	}
}

// post puts the counts into a status.
func (r *rulings) post(s *Status) {
	if r.posted {
		return
	}
	r.posted = true
	s.Rules, s.HeldBack, s.UnknownRepo, s.UnknownFolders = nil, 0, 0, nil
	count := func(kind string, rules []privacy.Rule, matched func(sessionRuling) []string) {
		for _, rule := range rules {
			matches := RuleMatches{Kind: kind, Pattern: rule.Pattern, Repos: []string{}}
			for _, ruling := range r.sessions {
				if slices.Contains(matched(ruling), rule.Pattern) {
					matches.Sessions++
					matches.Repos = addExample(matches.Repos, ruling.repo)
				}
			}
			s.Rules = append(s.Rules, matches)
		}
	}
	count("include", r.rules.repos.Include, func(s sessionRuling) []string { return s.Included })
	count("exclude", r.rules.repos.Exclude, func(s sessionRuling) []string { return s.Excluded })
	for _, ruling := range r.sessions {
		if !ruling.Allowed {
			s.HeldBack++
		}
		if ruling.unknown {
			s.UnknownRepo++
			s.UnknownFolders = addExample(s.UnknownFolders, ruling.folder)
		}
	}
}

// addExample keeps the first few in sorted order, whatever order they come in.
func addExample(examples []string, example string) []string {
	if i, found := slices.BinarySearch(examples, example); !found {
		examples = slices.Insert(examples, i, example)
	}
	return examples[:min(len(examples), maxExamples)]
}

// logRulings says what each rule has matched.
func logRulings(log *slog.Logger, s Status) {
	for _, rule := range s.Rules {
		if rule.Sessions == 0 {
			log.Warn("a rule matches no session; check its spelling", rule.Kind, rule.Pattern)
			continue
		}
		log.Info("a rule matches", rule.Kind, rule.Pattern, "sessions", rule.Sessions, "repos", strings.Join(rule.Repos, ", "))
	}
	if s.UnknownRepo > 0 {
		log.Warn("sessions are held back, because their repository can't be established",
			"sessions", s.UnknownRepo, "folders", strings.Join(s.UnknownFolders, ", "))
	}
}
