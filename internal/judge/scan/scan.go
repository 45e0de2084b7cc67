// Package scan judges a whole history in one pass, with no servers and
// nothing stored.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

// maxWorkers bounds memory, since each holds the longest line that it has met.
const maxWorkers = 16

// Options say what to scan.
type Options struct {
	// Files are loose transcripts on this machine. Without any, the agents'
	// own folders are searched.
	Files []string
	// Since leaves out sessions that started earlier.
	Since time.Time
	// Progress, if set, is told how many bytes of how many have been read. It
	// may be called from several goroutines at once.
	Progress func(done, total int64)
	// BatchFiles, if set, replaces the usual size of a batch. It changes what a
	// scan costs, and not what it finds.
	BatchFiles int
}

// Result is a judged history.
type Result struct {
	// Sessions are in the order that they started.
	Sessions []session.Report
	// Searched holds the folders that were looked in.
	Searched []transcript.Tree
	Files    int
	Bytes    int64
	// Parsing says, for each agent and version, how well it was understood.
	Parsing []transcript.Tally
	// Unverified holds the agents of these sessions whose counts can't be vouched for.
	Unverified []Caveat
}

// Caveat says why an agent's counts can't be vouched for.
type Caveat struct {
	Agent  string `json:"agent"`
	Reason string `json:"reason"`
}

// Run scans a machine. Bad input goes to the machine's Report.
func Run(ctx context.Context, machine *transcript.Machine, options Options) (*Result, error) {
	result := new(Result)
	files, err := result.find(machine, options.Files)
	if err != nil {
		return nil, err
	}
	transcript.SortByFamily(files)
	for _, file := range files {
		if file.Format != agent.GuardLog {
			result.Files++
		}
		result.Bytes += file.Size
	}

	sessions := newSessionSet(ctx, machine, func(state *session.State) *session.Report {
		if len(options.Files) > 0 && !state.HasActions() {
			return nil // the hook logged it, but it is not in the named files
		}
		if report, ok := state.Judge(machine.World); ok && !report.StartedAt.Before(options.Since) {
			return &report
		}
		return nil
	})
	var copies transcript.Copies
	var done atomic.Int64
	var tallying sync.Mutex
	readers := make([]*transcript.Reader, min(runtime.GOMAXPROCS(0), maxWorkers))
	for i := range readers {
		readers[i] = machine.NewReader(nil)
		readers[i].Traced = copies.Trace
		readers[i].Tallied = func(_ transcript.File, tallies []transcript.Tally) {
			tallying.Lock()
			defer tallying.Unlock()
			result.Parsing = transcript.AddTallies(result.Parsing, tallies)
		}
		if options.Progress != nil {
			readers[i].Progress = func(bytes int64) { options.Progress(done.Add(bytes), result.Bytes) }
		}
	}
	readInBatches(ctx, readers, sessions, files, cmp.Or(options.BatchFiles, usualBatchFiles))
	for _, reader := range readers {
		reader.Close()
	}
	sessions.mendOrder()
	copies.Remove(ctx, machine, sessions.opener(nil))
	if err := ctx.Err(); err != nil {
		return nil, errors.New("interrupted")
	}

	result.Sessions = sessions.reports()
	slices.SortFunc(result.Sessions, func(a, b session.Report) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Session, b.Session))
	})
	for _, a := range machine.Agents {
		isOwn := func(report session.Report) bool { return report.Agent == a.Name }
		if a.Unverified != "" && slices.ContainsFunc(result.Sessions, isOwn) {
			result.Unverified = append(result.Unverified, Caveat{Agent: a.Name, Reason: a.Unverified})
		}
	}
	return result, nil
}

// find fails for a named file that isn't there, or if none can be read. One bad
// file among several is only reported.
func (r *Result) find(machine *transcript.Machine, names []string) (files []transcript.File, err error) {
	for i, name := range names {
		file, err := transcript.Loose(name, machine.Agents)
		switch {
		case err == nil:
			files = append(files, file)
		case disk.IsMissing(err) || len(files) == 0 && i == len(names)-1:
			return nil, fmt.Errorf("%s: %w; name transcript files, or none to search the agents' folders", name, err)
		default:
			machine.Report(fault.Fault{File: name, Cause: err.Error()})
		}
	}
	for _, log := range machine.HookLogs {
		if _, err := machine.Host.Disk.Stat(log); err != nil {
			return nil, fmt.Errorf("--hook-log %s: %w; give its path as seen from the root", log, disk.Cause(err))
		}
	}
	walker := transcript.Walker{Disk: machine.Host.Disk, Report: machine.Report, Found: func(file transcript.File) { files = append(files, file) }}
	for _, tree := range machine.Trees() {
		if tree.Agent == nil || len(names) == 0 {
			walker.Walk(&tree)
		}
		if tree.Agent != nil {
			r.Searched = append(r.Searched, tree)
		}
	}
	return files, nil
}
