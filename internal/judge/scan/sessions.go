package scan

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// maxSessionsInFile is the most that a file may hold for any of them to be let
// go. Restoring each of a database's sessions would read it once for each.
const maxSessionsInFile = 4

type sessionKey struct{ agent, id string }

// sessionSet holds a scan's sessions. A state takes several times the room of its
// report, so a session that seems complete is judged and let go. If it is
// opened after all, its files are read again first, so no reader can tell.
//
// The openers may be called from several goroutines at once. All other methods
// are for the times between reading.
type sessionSet struct {
	// judge returns nil for a session that is left out.
	judge func(*session.State) *session.Report
	// readAgain is the machine's ReadAgain.
	readAgain func(files []*transcript.File, open func(agentName, id string) *session.State)

	mu  sync.Mutex
	all map[sessionKey]*entry
	// current holds the sessions that this batch has opened, and previous those of the one before.
	current, previous map[sessionKey]*entry
	sessionsIn        map[*transcript.File]int
}

type entry struct {
	// restoring guards state and report.
	restoring sync.Mutex
	// state is nil while the session is let go, and report is then its judgement.
	state  *session.State
	report *session.Report
	// hooked is the state as the hook's own log left it, or nil.
	hooked *session.State
	// files holds the others that it was read from, in that order.
	files []*transcript.File
	// restored is set once letting it go has proved wrong, which is not risked twice.
	restored bool
}

func newSessionSet(ctx context.Context, machine *transcript.Machine, judge func(*session.State) *session.Report) *sessionSet {
	readAgain := func(files []*transcript.File, open func(agentName, id string) *session.State) {
		machine.ReadAgain(ctx, files, open)
	}
	return &sessionSet{
		judge: judge, readAgain: readAgain,
		all: map[sessionKey]*entry{}, current: map[sessionKey]*entry{}, sessionsIn: map[*transcript.File]int{},
	}
}

// opener returns the Open of a reader of that file. With nil, it is for files that were read before.
func (s *sessionSet) opener(file *transcript.File) func(agentName, id string) *session.State {
	return func(agentName, id string) *session.State {
		key := sessionKey{agentName, id}
		e := s.enter(key)
		e.restoring.Lock()
		defer e.restoring.Unlock()
		if e.state == nil {
			s.restore(key, e)
		}
		if file != nil && !slices.Contains(e.files, file) {
			e.files = append(e.files, file)
			s.countSessionIn(file)
		}
		return e.state
	}
}

func (s *sessionSet) enter(key sessionKey) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.all[key]
	if e == nil {
		e = &entry{state: key.newState()}
		s.all[key] = e
	}
	s.current[key] = e
	return e
}

func (s *sessionSet) countSessionIn(file *transcript.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessionsIn[file]++
}

func (k sessionKey) newState() *session.State { return &session.State{Agent: k.agent, ID: k.id} }

// restore folds a session anew, from all that it was read from.
func (s *sessionSet) restore(key sessionKey, e *entry) {
	e.state = key.newState()
	if e.hooked != nil {
		e.state = e.hooked.CloneUnread()
	}
	e.report = nil
	e.restored = true
	open := func(agentName, id string) *session.State {
		if other := (sessionKey{agentName, id}); other != key {
			return other.newState() // what the file says of others has been folded already
		}
		return e.state
	}
	s.readAgain(e.files, open)
}

// endGuardLogs keeps what those logs said, since they are too long to read again for one session.
func (s *sessionSet) endGuardLogs() {
	for _, e := range s.all {
		e.hooked = e.state.CloneUnread()
		e.files = nil
	}
	clear(s.current)
}

// endBatch lets go of the sessions that the batch before opened, and this one didn't.
func (s *sessionSet) endBatch() {
	isCrowded := func(file *transcript.File) bool { return s.sessionsIn[file] > maxSessionsInFile }
	for key, e := range s.previous {
		if s.current[key] == nil && !e.restored && !slices.ContainsFunc(e.files, isCrowded) {
			e.report = s.judge(e.state)
			e.state = nil
		}
	}
	s.previous = s.current
	s.current = map[sessionKey]*entry{}
}

// mendOrder folds anew each session that had a subagent's file read before one of its own.
func (s *sessionSet) mendOrder() {
	byPhase := func(a, b *transcript.File) int { return cmp.Compare(a.Phase(), b.Phase()) }
	for key, e := range s.all {
		if !slices.IsSortedFunc(e.files, byPhase) {
			slices.SortStableFunc(e.files, byPhase)
			s.restore(key, e)
		}
	}
}

// reports judges the remaining sessions, and empties the set.
func (s *sessionSet) reports() []session.Report {
	reports := make([]session.Report, 0, len(s.all))
	s.current, s.previous = nil, nil
	for key, e := range s.all {
		delete(s.all, key) // its memory can serve the reports
		if e.state != nil {
			e.report = s.judge(e.state)
		}
		if e.report != nil {
			reports = append(reports, *e.report)
		}
	}
	return reports
}
