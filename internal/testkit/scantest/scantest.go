// Package scantest judges a throwaway machine, and describes the result in
// short lines for table tests. Use it from an external test package.
package scantest

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

// Result is a scanned machine.
type Result struct {
	// Sessions are in the order that they started.
	Sessions []session.Report
	Warnings []fault.Fault
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Run scans the machine for all agents, and the given ones.
func Run(t testing.TB, m *testhome.Machine, own ...agents.Own) Result {
	t.Helper()
	return RunHost(t, m.Host(), own...)
}

// RunHost is Run for a host that the test has changed, such as its Getenv.
func RunHost(t testing.TB, host agent.Host, own ...agents.Own) Result {
	t.Helper()
	var log fault.Log
	all, err := agents.With(host, own)
	must(t, err)
	machine, err := transcript.NewMachine(host, all, "", log.Report)
	must(t, err)
	result, err := scan.Run(t.Context(), machine, scan.Options{})
	must(t, err)
	return Result{result.Sessions, log.Kept()}
}

// Check fails the test unless a scan gives the wanted Lines, and tailing the
// same files gives the same rows.
func Check(t testing.TB, m *testhome.Machine, want ...string) Result {
	t.Helper()
	return CheckOwn(t, m, nil, want...)
}

// CheckOwn is Check with a team's own agents.
func CheckOwn(t testing.TB, m *testhome.Machine, own []agents.Own, want ...string) Result {
	t.Helper()
	result := Run(t, m, own...)
	result.Want(t, want...)
	states, world := Tail(t, m, own...)
	for _, scanned := range result.Sessions {
		var tailed session.Report
		if state := states[scanned.Agent+"/"+scanned.Session]; state != nil {
			tailed, _ = state.Judge(world)
		}
		got, err := json.Marshal(tailed)
		must(t, err)
		wanted, err := json.Marshal(scanned)
		must(t, err)
		if !slices.Equal(got, wanted) {
			t.Errorf("tailing gave\n%s\nbut a scan gave\n%s", got, wanted)
		}
	}
	return result
}

// Tail reads the machine's transcripts the hard way: as they grow by a line,
// with every state stored and restored after each, and then all over again. The
// states are keyed by "AGENT/ID".
func Tail(t testing.TB, m *testhome.Machine, own ...agents.Own) (map[string]*session.State, *session.World) {
	t.Helper()
	all, err := agents.With(m.Host(), own)
	must(t, err)
	machine, err := transcript.NewMachine(m.Host(), all, "", func(fault.Fault) {})
	must(t, err)
	var files []transcript.File
	walker := transcript.Walker{Disk: machine.Host.Disk, Report: machine.Report, Found: func(file transcript.File) { files = append(files, file) }}
	for _, tree := range transcript.Trees(machine.Host, machine.Agents) {
		walker.Walk(&tree)
	}
	transcript.SortForReading(files)

	states := map[string]*session.State{}
	reader := machine.NewReader(func(agentName, id string) *session.State {
		key := agentName + "/" + id
		if states[key] == nil {
			states[key] = &session.State{Agent: agentName, ID: id}
		}
		return states[key]
	})
	var copies transcript.Copies
	read := func(file transcript.File, cursor *transcript.Cursor) {
		must(t, reader.Read(t.Context(), file, cursor))
		for key, state := range states {
			stored, err := json.Marshal(state)
			must(t, err)
			states[key] = &session.State{Inventory: state.Inventory}
			must(t, json.Unmarshal(stored, states[key]))
		}
	}
	for _, file := range files {
		var cursor transcript.Cursor
		if file.Format != agent.Lines {
			read(file, &cursor)
			continue
		}
		text, err := os.ReadFile(file.Local)
		must(t, err)
		growing, size := file, 0
		growing.Local = m.Local("/growing.jsonl")
		for line := range strings.Lines(string(text)) {
			size += len(line)
			m.Write("/growing.jsonl", string(text[:size]))
			read(growing, &cursor)
		}
	}
	reader.Traced = copies.Trace
	for _, file := range files {
		read(file, new(transcript.Cursor))
	}
	copies.Remove(t.Context(), machine, reader.Open)
	return states, machine.World
}

// Want fails the test unless Lines gives exactly these.
func (r Result) Want(t testing.TB, want ...string) {
	t.Helper()
	if got := r.Lines(); !slices.Equal(got, want) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// Lines describes each session's rows in this order, and then the warnings.
// Empty words are left out, and a session is named only if there are several.
//
//	session ID
//	use SKILL VIA PART SCOPE DIR [subagent] [incidental]
//	failure SKILL VIA WHY [subagent]
//	write SKILL CHANGE DIR [subagent]
//	shadow SKILL WINNER > LOSER [silent] [identical]
//	verdict CONTEST OUTCOME [FIRST-first] [asked] [deliberate] [maintenance] [edited-first] [named]
//	warning LINE: CAUSE
//
// In paths "." stands for testhome.Repo and "~" for testhome.Home.
func (r Result) Lines() (lines []string) {
	short := strings.NewReplacer(testhome.Repo+"/", "./", testhome.Home+"/", "~/")
	add := func(words ...any) {
		lines = append(lines, short.Replace(strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")))
	}
	for _, s := range r.Sessions {
		if len(r.Sessions) > 1 {
			add("session", s.Session)
		}
		for _, u := range s.Uses {
			add("use", u.Skill, u.Via, u.Part, u.Scope, u.Dir, flag(u.Subagent, "subagent"), flag(u.Incidental, "incidental"))
		}
		for _, f := range s.Failures {
			add("failure", f.Skill, f.Via, f.Why, flag(f.Subagent, "subagent"))
		}
		for _, w := range s.Writes {
			add("write", w.Skill, w.Change, w.Dir, flag(w.Subagent, "subagent"))
		}
		for _, h := range s.Shadows {
			add("shadow", h.Skill, h.Winner, ">", h.Loser, flag(h.Silent, "silent"), flag(h.Identical, "identical"))
		}
		for _, v := range s.Verdicts {
			add("verdict", v.Contest, v.Outcome, flag(v.First != "", string(v.First)+"-first"), flag(v.Asked, "asked"),
				flag(v.Deliberate, "deliberate"), flag(v.Maintenance, "maintenance"), flag(v.EditedFirst, "edited-first"), flag(v.Named, "named"))
		}
	}
	for _, w := range r.Warnings {
		add(fmt.Sprintf("warning %d:", w.Line), w.Cause)
	}
	return lines
}

func flag(set bool, word string) string {
	if set {
		return word
	}
	return ""
}
