package own

import (
	"cmp"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

var currentFormat = sync.OnceValue(newFormat)

// parser remembers nothing: each line stands alone, so a bad one costs no other.
type parser struct{ name string }

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	if cause := currentFormat().fault(record, p.name); cause != "" {
		sink.Unreadable(cause)
		return
	}
	text := func(key string) string { return record.Get(key).Str() }
	event := text("event")

	// Say whose line it is.
	at := agent.Record{Session: text("session"), Thread: text("subagent"), Time: record.Get("time").Time(), Cwd: text("cwd")}
	if event == "session" {
		at.Model = text("model")
		at.Version = text("agent_version")
		at.Branch = text("branch")
	}
	sink.Begin(at)

	// Give its action.
	switch event {
	case "prompt":
		sink.Prompt(text("text"))
	case "offer":
		var listing agent.Listing
		for _, name := range record.Get("skills").Strs() {
			listing.Skills = append(listing.Skills, agent.Listed{Name: name, Described: true})
		}
		sink.Listing(listing)
	case "load":
		via := cmp.Or(schema.Via(text("via")), schema.ViaTool)
		sink.Load(agent.Load{ID: text("id"), Via: via, Name: text("name"), Dir: text("dir")})
	case "read":
		sink.Call(agent.Call{ID: text("id"), Op: agent.Read, Paths: []string{text("path")}})
	case "shell":
		sink.Call(agent.Call{ID: text("id"), Op: shellOf(text("dialect")), Command: text("command")})
	case "result":
		output := record.Get("output")
		sink.Result(agent.Result{ID: text("id"), Status: statusOf(text("status")), Output: output.Str, Source: output})
	case "reply":
		sink.Reply(record.Get("text").Str)
	}
}

func shellOf(dialect string) agent.Op {
	switch dialect {
	case "powershell":
		return agent.PowerShell
	case "cmd":
		return agent.Cmd
	}
	return agent.Bash
}

func statusOf(status string) agent.Status {
	switch status {
	case "ok":
		return agent.Done
	case "denied":
		return agent.Denied
	}
	return agent.Failed
}
