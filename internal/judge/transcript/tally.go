package transcript

import (
	"cmp"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/session"
)

// A file that is past these sizes and has given nothing is not just new.
const (
	minSilentRecords       = 3
	minSilentDocumentBytes = 16 << 10
)

// Tally says how well one agent's records were understood.
type Tally struct {
	// Agent is "unknown" for hook payloads that no agent claims.
	Agent string `json:"agent"`
	// Version is the agent's, where its records tell.
	Version      string `json:"agent_version"`
	Records      uint64 `json:"records"`
	Unreadable   uint64 `json:"unreadable"`
	Unattributed uint64 `json:"unattributed"`
	// Understood is set once the parser has made sense of any record.
	Understood bool `json:"understood"`
}

// AddTallies adds more to total, which is sorted by agent and version.
func AddTallies(total, more []Tally) []Tally {
	for _, t := range more {
		i, found := slices.BinarySearchFunc(total, t, func(a, b Tally) int {
			return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Version, b.Version))
		})
		if !found {
			total = slices.Insert(total, i, Tally{Agent: t.Agent, Version: t.Version})
		}
		sum := &total[i]
		sum.Records, sum.Unreadable, sum.Unattributed = sum.Records+t.Records, sum.Unreadable+t.Unreadable, sum.Unattributed+t.Unattributed
		sum.Understood = sum.Understood || t.Understood
	}
	return total
}

// tally returns the current record's agent's tally.
func (rd *reading) tally() *Tally {
	name := "unknown"
	if rd.recorder.Agent != nil {
		name = rd.recorder.Agent.Name
	}
	i := slices.IndexFunc(rd.tallies, func(t Tally) bool { return t.Agent == name })
	if i < 0 {
		i, rd.tallies = len(rd.tallies), append(rd.tallies, Tally{Agent: name})
	}
	tally := &rd.tallies[i]
	tally.Version = cmp.Or(rd.recorder.AgentVersion(), tally.Version)
	return tally
}

func (rd *reading) warn(cause string) { rd.count(cause, session.UnreadableRecord) }

func (rd *reading) count(cause string, kind session.Trouble) {
	if kind == session.UnattributedCall {
		rd.tally().Unattributed++
	} else {
		rd.tally().Unreadable++
	}
	rd.Report(fault.Fault{File: rd.file.Path, Line: rd.line, Cause: cause})
}

// finishTallies catches the worst failure: a parser that finds nothing at all.
func (rd *reading) finishTallies() {
	for i := range rd.tallies {
		t := &rd.tallies[i]
		isLarge := t.Records >= minSilentRecords || rd.file.Format == agent.Document && rd.file.Size >= minSilentDocumentBytes
		if !t.Understood && isLarge && t.Unreadable < t.Records {
			t.Unreadable = t.Records
			rd.Report(fault.Fault{File: rd.file.Path, Cause: "none of its records is in a format that this release knows"})
		}
	}
	if rd.Tallied != nil {
		rd.Tallied(rd.file, rd.tallies)
	}
}
