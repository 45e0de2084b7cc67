package collector

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/collector/internal/revise"
	"github.com/skilltail/skilltail/collector/internal/state"
)

// stalledAfter is far longer than a transaction takes. A read that outlasts it
// hangs, as on a lost network disk, or while the system asks for consent.
const stalledAfter = 5 * time.Minute

// statusBoard is where the collector's goroutines post their parts of the status.
type statusBoard struct {
	mu     sync.Mutex
	status Status
	// outboxFails is set while the outbox's last round has failed.
	outboxFails bool
	// progressAt is when the turn under way began or last got further, and zero between turns.
	progressAt time.Time

	warnings *warnings
	now      func() time.Time
	// file belongs to the goroutine that reads.
	file statusFile
}

// newStatusBoard starts from status, and the last acknowledgement of an earlier run.
func newStatusBoard(folder state.Folder, warnings *warnings, now func() time.Time, status Status) *statusBoard {
	file := statusFileIn(folder)
	last, _ := file.read() // there is none at first
	status.LastAck = last.LastAck
	return &statusBoard{status: status, warnings: warnings, now: now, file: file}
}

func (b *statusBoard) post(change func(*Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
}

func (b *statusBoard) read() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.status
}

// beginTurn notes that reading is under way, until end is called.
func (b *statusBoard) beginTurn() (end func()) {
	b.post(func(*Status) { b.progressAt = b.now() })
	return func() { b.post(func(*Status) { b.progressAt = time.Time{} }) }
}

func (b *statusBoard) isStalled() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.progressAt.IsZero() && b.now().Sub(b.progressAt) > stalledAfter
}

// noteHeartbeat leaves the outbox's trouble standing: a small message may pass where batches don't.
func (b *statusBoard) noteHeartbeat(err error) {
	b.post(func(s *Status) {
		if err != nil {
			s.Undelivered = err.Error()
			return
		}
		s.LastAck = b.now().Truncate(time.Second)
		if !b.outboxFails {
			s.Undelivered = ""
		}
	})
}

func (b *statusBoard) noteDelivery(sent int, err error) {
	b.post(func(s *Status) {
		b.outboxFails = err != nil
		if sent > 0 {
			s.LastAck, s.Undelivered = b.now().Truncate(time.Second), ""
		}
		if err != nil {
			s.Undelivered = err.Error()
		}
	})
}

// noteTrouble posts why reading is stalled, or with nil that it is not.
func (c *Collector) noteTrouble(err error) {
	before, trouble := c.board.read().Paused, ""
	if err != nil {
		trouble = err.Error()
	}
	switch {
	case trouble == before:
	case err != nil:
		c.log.Warn("reading is paused, and will go on from where it stopped", "cause", err)
	default:
		c.log.Info("reading has resumed")
	}
	c.board.post(func(s *Status) { s.Paused = trouble })
	c.noteReading()
}

// noteReading posts how far reading has come.
func (c *Collector) noteReading() {
	watcher, before := c.reader.watcher, c.board.read()
	newest, found := watcher.Newest()
	behind := found && newest.Time().Sub(c.board.now()) > time.Hour
	if behind && !before.ClockBehind {
		c.log.Warn("a transcript was written in the future, so the clock is or was wrong; nothing is lost, but check it",
			"file", newest.Path)
	}
	c.board.post(func(s *Status) {
		s.Files, s.PendingFiles = watcher.Len(), len(c.reader.backlog.pending)
		s.Degraded, s.ClockBehind = watcher.Degraded(), behind
		if !c.board.progressAt.IsZero() {
			c.board.progressAt = c.board.now()
		}
	})
	c.board.post(c.reader.rulings.post)
	if before.Files != watcher.Len() {
		c.noteSources()
	}
}

// noteSources counts the files by agent.
func (c *Collector) noteSources() {
	var sources []Source
	for file := range c.reader.watcher.Files {
		name := "hook logs"
		if file.Agent != nil {
			name = file.Agent.Name
		}
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Agent == name })
		if i < 0 {
			i = len(sources)
			sources = append(sources, Source{Agent: name})
		}
		sources[i].Files++
		if file.Time().After(sources[i].Newest) {
			sources[i].Newest = revise.Storable(file.Time())
		}
	}
	slices.SortFunc(sources, func(a, b Source) int { return strings.Compare(a.Agent, b.Agent) })
	c.board.post(func(s *Status) {
		s.Sources = sources
		s.Files, s.PendingFiles = c.reader.watcher.Len(), len(c.reader.backlog.pending)
	})
}

func (c *Collector) saveStatus() { c.board.file.write(c.Status()) }
