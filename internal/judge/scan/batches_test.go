package scan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/guardlog"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const (
	ours = testhome.Repo + "/.claude/skills/save"
	// outsider is known only to the sessions whose top level has loaded it.
	outsider = "/opt/kit/extra"
	// oneBatch holds every session to the end.
	oneBatch = 1000
)

type history struct {
	*testhome.Machine
	data string
}

func newHistory(t *testing.T) history {
	h := history{testhome.New(t), t.TempDir()}
	h.Skill(ours, "Commit the work.")
	h.Write(outsider+"/notes.md", "Notes.\n")
	return h
}

func (h history) machine(t *testing.T, report fault.Reporter) *transcript.Machine {
	all, err := agents.With(h.Host(), nil)
	if err != nil {
		t.Fatal(err)
	}
	machine, err := transcript.NewMachine(h.Host(), all, "", report)
	if err != nil {
		t.Fatal(err)
	}
	machine.DataDir = h.data
	return machine
}

// put writes a file that was last changed so many hours after the skills were installed.
func (h history) put(file, text string, hours int) {
	h.Write(file, text)
	h.Touch(file, testhome.Installed.Add(time.Duration(hours)*time.Hour))
}

// randomHistory spreads each session's files over time, so that batches part them.
func randomHistory(t *testing.T, r *rand.Rand) history {
	h := newHistory(t)
	put := func(file, text string) { h.put(file, text, r.IntN(1000)) }
	const sessions = 8
	for i := range sessions {
		c := testhome.NewClaude(fmt.Sprint("s", i))
		c.Now = c.Now.Add(time.Duration(i) * time.Hour)
		if r.IntN(3) == 0 {
			machine := h.machine(t, func(fault.Fault) {})
			snapshot := machine.Skills.Inventory(machine.Agents[0], testhome.Repo, nil)
			record := session.Record{Time: c.Now, Agent: machine.Agents[0].Name, Session: c.ID, Cwd: testhome.Repo, Snapshot: snapshot}
			if err := guardlog.Append(h.data, record); err != nil {
				t.Fatal(err)
			}
		}
		text := c.Prompt("Help with save.").Skill("save", ours).Skill("extra", outsider).Take()
		put(c.Path(), text+"not JSON\n")

		if r.IntN(2) == 0 { // a subagent, which may lie in another session's folder
			file := c.Subagent("a").Path()
			if r.IntN(2) == 0 {
				file = strings.Replace(file, c.ID+"/subagents/agent-", fmt.Sprint("s", r.IntN(sessions), "/subagents/agent-", c.ID), 1)
			}
			put(file, c.Subagent("a").Read(outsider+"/notes.md").Take())
		}
		if r.IntN(3) == 0 { // a fork
			fork := testhome.NewClaude(c.ID + "-fork")
			fork.Now = c.Now.Add(time.Minute)
			copied := strings.ReplaceAll(text, `"sessionId":"`+c.ID+`"`, `"sessionId":"`+fork.ID+`"`)
			put(fork.Path(), copied+fork.Read(ours+"/SKILL.md").Take())
		}
		if r.IntN(3) == 0 { // the session, moved to another folder and carried on
			put(path.Dir(c.Path())+"-moved/"+c.ID+".jsonl", text+c.Typed("save", ours).Take())
		}
	}
	return h
}

func (h history) scan(t *testing.T, batchFiles int) string {
	var log fault.Log
	result, err := scan.Run(t.Context(), h.machine(t, log.Report), scan.Options{BatchFiles: batchFiles})
	if err != nil {
		t.Fatal(err)
	}
	found, err := json.MarshalIndent([]any{result.Sessions, result.Parsing, log.Count()}, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(found)
}

func TestLettingSessionsGoChangesNothing(t *testing.T) {
	for seed := range uint64(40) {
		h := randomHistory(t, rand.New(rand.NewPCG(seed, 0)))
		want := h.scan(t, oneBatch)
		for _, batchFiles := range []int{1, 3} {
			if got := h.scan(t, batchFiles); got != want {
				t.Fatalf("seed %d: batches of %d gave\n%s\nbut holding every session gave\n%s", seed, batchFiles, got, want)
			}
		}
	}
}

func TestAFileThatGoesBeforeItsSecondReadingIsReported(t *testing.T) {
	h := newHistory(t)
	c := testhome.NewClaude("moved")
	text := c.Skill("save", ours).Take()
	h.put(c.Path(), text, 10)
	for hour := range 3 {
		other := testhome.NewClaude(fmt.Sprint("other", hour))
		h.put(other.Path(), other.Reply("Done.").Take(), 5+hour)
	}
	h.put(path.Dir(c.Path())+"-before/moved.jsonl", text, 1)

	var log fault.Log
	var removed bool
	_, err := scan.Run(t.Context(), h.machine(t, log.Report), scan.Options{BatchFiles: 1, Progress: func(int64, int64) {
		if !removed {
			h.Remove(c.Path())
			removed = true
		}
	}})
	if kept := log.Kept(); err != nil || len(kept) != 1 || kept[0].File != c.Path() || !strings.Contains(kept[0].Cause, "second time") {
		t.Errorf("the warnings are %v (%v)", kept, err)
	}
}

func TestAForkThatGoesBeforeItsCopiesAreRemovedIsReported(t *testing.T) {
	h := newHistory(t)
	original, fork := testhome.NewClaude("s"), testhome.NewClaude("fork")
	text := original.Skill("save", ours).Take()
	h.put(original.Path(), text, 1)
	fork.Now = original.Now.Add(time.Minute)
	h.put(fork.Path(), strings.ReplaceAll(text, `"sessionId":"s"`, `"sessionId":"fork"`)+fork.Reply("Done.").Take(), 2)

	var log fault.Log
	_, err := scan.Run(t.Context(), h.machine(t, log.Report), scan.Options{Progress: func(done, total int64) {
		if done == total {
			h.Remove(fork.Path())
		}
	}})
	if kept := log.Kept(); err != nil || len(kept) != 1 || kept[0].File != fork.Path() || !strings.Contains(kept[0].Cause, "second time") {
		t.Errorf("the warnings are %v (%v)", kept, err)
	}
}
