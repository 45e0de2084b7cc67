package scantest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

// RunPayloads is Run with a hook log that holds the given lines.
func RunPayloads(t testing.TB, m *testhome.Machine, lines string) Result {
	t.Helper()
	const file = testhome.Home + "/hooks.jsonl"
	m.Write(file, lines)
	var faults fault.Log
	machine, err := transcript.NewMachine(m.Host(), agents.All(), "", faults.Report)
	must(t, err)
	machine.HookLogs = []string{file}
	scanned, err := scan.Run(t.Context(), machine, scan.Options{})
	must(t, err)
	return Result{Sessions: scanned.Sessions, Warnings: faults.Kept()}
}

// FuzzDialect feeds lines to an agent's transcript and hook parsers. Whatever
// they are, each parser must survive them and being saved and restored.
func FuzzDialect(f *testing.F, a *agent.Agent, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	host := testhome.New(f).Host()
	machine, err := transcript.NewMachine(host, agents.All(), "", func(fault.Fault) {})
	must(f, err)
	f.Fuzz(func(t *testing.T, text []byte) {
		parsers := []agent.Parser{a.NewParser(host, "fuzz.jsonl")}
		if a.Hooks != nil {
			parsers = append(parsers, a.Hooks.NewParser(host))
		}
		for _, parser := range parsers {
			recorder := &session.Recorder{
				World: machine.World, Agent: a, Warn: func(string, session.Trouble) {},
				Open:    func(name, id string) *session.State { return &session.State{Agent: name, ID: id} },
				Undated: func(*session.State) (time.Time, bool) { return testhome.Installed, false },
			}
			var decoder jsonl.Decoder
			_, _ = decoder.Document(text, func(record jsonl.Value) { // most inputs end in damage
				a.Recognizes(record)
				if a.Hooks != nil {
					a.Hooks.Claim(record)
				}
				parser.Parse(record, recorder)
				saved, err := json.Marshal(parser)
				must(t, err)
				must(t, json.Unmarshal(saved, parser))
			})
			recorder.Close()
		}
	})
}
