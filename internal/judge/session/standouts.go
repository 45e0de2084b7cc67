package session

import (
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

// standouts holds the few of a thread's loads and touches that later records ask
// about, so that a long session isn't searched again for each. It is never stored.
type standouts struct {
	// outsiders holds a copy for each name that was reached outside the inventory.
	outsiders []*skills.Copy
	// written holds the copies that the thread changed.
	written []*skills.Copy
	// ahead holds the loads that were recorded before their prompts.
	ahead []*load
	// endedAsks counts the first asks whose turns have all ended, by endedBy.
	endedAsks int
	endedBy   time.Time
}

func standoutsOf(t *thread) *standouts {
	s := new(standouts)
	for _, l := range t.Loads {
		s.addLoad(l)
	}
	for _, touched := range t.Touches {
		s.addTouch(touched)
	}
	return s
}

// standouts returns the current thread's. Whoever adds or amends a load, or adds a touch, must tell them.
func (r *Recorder) standouts() *standouts {
	s := r.standoutsByThread[r.thread]
	if s == nil {
		s = standoutsOf(r.thread)
		if r.standoutsByThread == nil {
			r.standoutsByThread = map[*thread]*standouts{}
		}
		r.standoutsByThread[r.thread] = s
	}
	return s
}

// asksBeyond returns the last of a thread's asks, with every one whose turn lasts beyond a time.
func (s *standouts) asksBeyond(asks []ask, at time.Time) []ask {
	s.endedAsks = min(s.endedAsks, len(asks)) // a snapshot drops them all
	for ; s.endedAsks < len(asks) && !asks[s.endedAsks].Until.IsZero(); s.endedAsks++ {
		if until := asks[s.endedAsks].Until; until.After(s.endedBy) {
			s.endedBy = until
		}
	}
	if at.Before(s.endedBy) {
		return asks
	}
	return asks[s.endedAsks:]
}

func (s *standouts) addLoad(l *load) {
	if l.Copy != nil {
		s.addIfOutsider(l.Copy)
	}
	if l.BeforePrompt && !slices.Contains(s.ahead, l) {
		s.ahead = append(s.ahead, l)
	}
}

func (s *standouts) addTouch(t *touch) {
	c := &t.Copy
	s.addIfOutsider(c)
	isAlike := func(kept *skills.Copy) bool { return kept.Dir == c.Dir && kept.Real == c.Real && kept.Name == c.Name }
	if t.Change != "" && !slices.ContainsFunc(s.written, isAlike) {
		s.written = append(s.written, c)
	}
}

func (s *standouts) addIfOutsider(c *skills.Copy) {
	isAlike := func(kept *skills.Copy) bool { return kept.Name == c.Name && kept.Alias == c.Alias }
	if c.Key == "" && !slices.ContainsFunc(s.outsiders, isAlike) {
		s.outsiders = append(s.outsiders, c)
	}
}

func (s *standouts) wasWritten(c *skills.Copy) bool { return slices.ContainsFunc(s.written, c.Is) }
