package transcript

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/lineage"
	"github.com/skilltail/skilltail/internal/judge/session"
)

// Copies finds the history that files have copied from each other, for whoever
// holds all sessions in memory. Its zero value is ready to use.
type Copies struct {
	mu sync.Mutex
	// threads is keyed by agent, session and thread.
	threads map[[3]string]*tracedThread
}

type tracedThread struct {
	lineage.Trail
	// files are shared, since a file may hold many threads.
	files []*File
}

// Trace is a Reader's Traced. It may be called from several goroutines at once.
func (c *Copies) Trace(file File, trails []*lineage.Trail) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.threads == nil {
		c.threads = map[[3]string]*tracedThread{}
	}
	for _, trail := range trails {
		key := [3]string{trail.Agent, trail.Session, trail.Thread}
		t := c.threads[key]
		if t == nil {
			t = &tracedThread{Trail: lineage.Trail{Agent: trail.Agent, Session: trail.Session, Thread: trail.Thread}}
			c.threads[key] = t
		}
		t.Add(trail.Origin)
		t.Marks = t.Marks.Union(trail.Marks)
		if !slices.ContainsFunc(t.files, func(known *File) bool { return *known == file }) {
			t.files = append(t.files, &file)
		}
	}
}

// Remove takes the copied history out of the sessions, once all files are read.
// It reads again only the files that hold some.
func (c *Copies) Remove(ctx context.Context, machine *Machine, open func(agentName, id string) *session.State) {
	// Work out which threads hold copies, and empty them.
	trails := make([]*lineage.Trail, 0, len(c.threads))
	for _, t := range c.threads {
		trails = append(trails, &t.Trail)
	}
	lineage.Apportion(trails)
	stale := map[string]File{}
	var emptied []*session.State
	for _, t := range c.threads {
		state := open(t.Agent, t.Session)
		if state.SetCopied(t.Thread, t.Copied) {
			emptied = append(emptied, state)
			for _, file := range t.files {
				stale[file.Path] = *file
			}
		}
	}
	c.threads = nil

	// Read them anew. Their bad lines have been reported already.
	quiet := *machine
	quiet.Report = func(fault.Fault) {}
	reader := quiet.NewReader(open)
	defer reader.Close()
	files := slices.Collect(maps.Values(stale))
	SortForReading(files)
	for _, file := range files {
		err := reader.Read(ctx, file, nil)
		if err != nil && ctx.Err() == nil && !disk.IsMissing(err) {
			machine.Report(fault.Fault{File: file.Path, Cause: err.Error()})
		}
	}
	for _, state := range emptied {
		state.KeepObserved(machine.World)
	}
}
