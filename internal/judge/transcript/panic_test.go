package transcript_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

// brittle is a real parser that panics once it has read its second and third records.
type brittle struct {
	agent.Parser
	records int
}

func (b *brittle) Parse(record jsonl.Value, sink agent.Sink) {
	b.Parser.Parse(record, sink)
	b.records++
	switch b.records {
	case 2:
		panic("SECRET")
	case 3:
		_ = []int{}[b.records]
	}
}

func TestAPanicSkipsAndReportsOneRecord(t *testing.T) {
	m := testhome.New(t)
	dir := m.Skill(testhome.Home+"/.claude/skills/deploy", "Deploy.")
	c := testhome.NewClaude("s").Prompt("One").Prompt("Two").Prompt("Three").Skill("deploy", dir)
	c.Save(m)
	claude := *agent.Named(agents.All(), "claude-code")
	sound := claude.NewParser
	claude.NewParser = func(host agent.Host, path string) agent.Parser { return &brittle{Parser: sound(host, path)} }

	var faults []fault.Fault
	machine, err := transcript.NewMachine(m.Host(), []*agent.Agent{&claude}, "", func(f fault.Fault) { faults = append(faults, f) })
	if err != nil {
		t.Fatal(err)
	}
	result, err := scan.Run(t.Context(), machine, scan.Options{})
	if err != nil || len(result.Sessions) != 1 || len(result.Sessions[0].Uses) != 1 || result.Parsing[0].Unreadable != 2 || len(faults) != 2 {
		t.Fatalf("got %+v, %v and the faults %v", result, err, faults)
	}
	for i, f := range faults {
		if f.File != c.Path() || f.Line != i+2 || !strings.Contains(f.Cause, "(*brittle).Parse") || strings.Contains(f.Cause, "SECRET") {
			t.Errorf("the fault is %v", f)
		}
	}
}
