package gemini_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/internal/gemini"
)

// FuzzParsers checks that no input panics, or leaves a state that can't be saved.
func FuzzParsers(f *testing.F) {
	c := newChat("s", "main")
	prompt := c.user("Go", "\nContent from @a:\n")
	c.skill("save", ours)
	c.shell("cat guide.md", "Text\nExit Code: 1")
	c.add(object{"$rewindTo": prompt})
	f.Add(lines(c.records...))
	f.Add(lines(object{"$set": object{"messages": c.records[1:]}}))
	f.Add(hookLog(hooked("activate_skill", object{"name": "save"}, object{}), event("BeforeAgent")))
	m, err := transcript.NewMachine(newMachine(f).Host(), []*agent.Agent{gemini.Agent}, "", func(fault.Fault) {})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parser := range []agent.Parser{gemini.Agent.NewParser(m.Host, chatFile), gemini.Agent.Hooks.NewParser(m.Host)} {
			recorder := session.Recorder{
				World: m.World, Agent: gemini.Agent, Warn: func(string, session.Trouble) {},
				Open: func(name, id string) *session.State { return &session.State{Agent: name, ID: id} },
			}
			var decoder jsonl.Decoder
			for line := range strings.Lines(text) {
				_ = decoder.Records([]byte(line), func(record jsonl.Value) { parser.Parse(record, &recorder) })
			}
			recorder.Close()
			if _, err := json.Marshal(parser); err != nil {
				t.Fatal(err)
			}
		}
	})
}
