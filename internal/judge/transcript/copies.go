package transcript

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/lineage"
	"github.com/skilltail/skilltail/internal/judge/session"
)

// Copies finds the history that files have copied from each other, for whoever
// reads all files in one go. Its zero value is ready to use.
type Copies struct {
	mu      sync.Mutex
	threads map[threadKey]*tracedThread
}

type threadKey struct{ agent, session, thread string }

type tracedThread struct {
	lineage.Origin
	marks lineage.Packed
	// files are shared, since a file may hold many threads.
	files []*File
}

// Trace is a Reader's Traced. It may be called from several goroutines at once.
func (c *Copies) Trace(file File, trails []*lineage.Trail) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.threads == nil {
		c.threads = map[threadKey]*tracedThread{}
	}
	for _, trail := range trails {
		key := threadKey{trail.Agent, trail.Session, trail.Thread}
		t := c.threads[key]
		if t == nil {
			t = new(tracedThread)
			c.threads[key] = t
		}
		t.Add(trail.Origin)
		t.marks = t.marks.Union(trail.Marks)
		if !slices.ContainsFunc(t.files, func(known *File) bool { return *known == file }) {
			t.files = append(t.files, &file)
		}
	}
}

// Remove takes the copied history out of the sessions, once all files are read.
// It opens only those that hold some, and reads only their files again.
func (c *Copies) Remove(ctx context.Context, machine *Machine, open func(agentName, id string) *session.State) {
	// Work out which threads hold copies, and empty them.
	trails := c.trailsOfKin()
	lineage.Apportion(trails)
	stale := map[string]*File{}
	var emptied []*session.State
	for _, t := range trails {
		if len(t.Copied) == 0 {
			continue
		}
		state := open(t.Agent, t.Session)
		if state.SetCopied(t.Thread, t.Copied) {
			emptied = append(emptied, state)
			for _, file := range c.threads[threadKey{t.Agent, t.Session, t.Thread}].files {
				stale[file.Path] = file
			}
		}
	}
	c.threads = nil

	// Read them anew.
	machine.ReadAgain(ctx, slices.SortedFunc(maps.Values(stale), compareForReading), open)
	for _, state := range emptied {
		state.KeepObserved(machine.World)
	}
}

// trailsOfKin unpacks the threads that share a record, and the top levels by which they are ranked.
func (c *Copies) trailsOfKin() (trails []*lineage.Trail) {
	keys := slices.Collect(maps.Keys(c.threads))
	marks := make([]lineage.Packed, len(keys))
	for i, key := range keys {
		marks[i] = c.threads[key].marks
	}
	kin := map[threadKey]bool{}
	for i, shares := range lineage.Sharing(marks) {
		if shares {
			kin[keys[i]] = true
			kin[threadKey{keys[i].agent, keys[i].session, ""}] = true
		}
	}
	for key := range kin {
		if t := c.threads[key]; t != nil {
			trails = append(trails, &lineage.Trail{
				Agent: key.agent, Session: key.session, Thread: key.thread, Origin: t.Origin, Marks: slices.Collect(t.marks.All()),
			})
		}
	}
	return trails
}
