package kimicli

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
)

// splitCall is a call that another record cut into while its arguments were streamed.
type splitCall struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// arguments may hold a command, so they are not saved. A call that a restart
	// cuts in two is reported when its result comes.
	arguments string
}

func (p *parser) call(thread string, payload jsonl.Value, sink agent.Sink) {
	call := &splitCall{ID: payload.Get("id").Str(), Tool: payload.Get("function", "name").Str()}
	if call.ID == "" || call.Tool == "" {
		sink.Unreadable("a ToolCall has no id or no function.name")
		return
	}
	if earlier := p.Split[thread]; earlier != nil && earlier.ID != call.ID {
		earlier.giveUp(sink)
	}
	if p.Split == nil {
		p.Split = map[string]*splitCall{}
	}
	p.Split[thread] = call
	p.continueCall(thread, payload.Get("function", "arguments").Str(), sink)
}

// continueCall gives the thread's latest call once its arguments are whole.
func (p *parser) continueCall(thread, more string, sink agent.Sink) {
	call := p.Split[thread]
	if call == nil {
		return
	}
	call.arguments += more
	if args := jsonl.Parse([]byte(call.arguments)); args.IsObject() {
		delete(p.Split, thread)
		toolCall(call.ID, call.Tool, args, sink)
	}
}

// giveUp reports a call whose arguments never came, if its tool needs any.
func (c *splitCall) giveUp(sink agent.Sink) {
	if c.Tool == "Grep" {
		sink.Misfit(agent.Misfit{ID: c.ID, Cause: "a Grep call has no arguments"})
	}
	toolCall(c.ID, c.Tool, jsonl.Value{}, sink)
}

func toolCall(id, tool string, args jsonl.Value, sink agent.Sink) {
	onFile := func(op agent.Op) {
		if file := args.Get("path").Str(); file != "" {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		} else {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no path"})
		}
	}
	switch tool {
	case "ReadFile", "ReadMediaFile":
		onFile(agent.Read)
	case "WriteFile":
		onFile(agent.Write)
	case "StrReplaceFile":
		onFile(agent.Edit)
	case "Grep":
		// The other modes show only names and counts. Lines name their file from the searched folder on.
		if args.Get("output_mode").Is("content") {
			sink.Call(agent.Call{ID: id, Op: agent.Search, Dir: cmp.Or(args.Get("path").Str(), ".")})
		}
	case "Shell": // Git Bash on Windows
		if !args.Get("command").IsString() {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a Shell call has no command"})
		}
		sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: args.Get("command").Str()})
	case "Glob", "Agent", "Task", "Think", "SetTodoList", "AskUserQuestion", "ExitPlanMode", "FetchURL", "SearchWeb", "SendDMail":
	default:
		agent.UnknownTool(id, tool, args, sink)
	}
}

func (p *parser) result(thread string, payload jsonl.Value, sink agent.Sink) {
	id := payload.Get("tool_call_id").Str()
	returned := payload.Get("return_value")
	if id == "" || !returned.IsObject() {
		sink.Unreadable("a ToolResult has no tool_call_id or no return_value")
		return
	}
	if call := p.Split[thread]; call != nil && call.ID == id {
		delete(p.Split, thread)
		call.giveUp(sink)
	}
	output := returned.Get("output")
	sink.Result(agent.Result{
		ID: id, Status: statusOf(returned), Source: output, Output: func() string { return kimifamily.Text(output) },
	})
}

// statusOf goes by the words for the user, as a refusal is marked like any error.
func statusOf(returned jsonl.Value) agent.Status {
	var brief string
	for block := range returned.Get("display").Items() {
		if block.Get("type").Is("brief") {
			brief = block.Get("text").Str()
		}
	}
	switch {
	case !returned.Get("is_error").Bool():
		if strings.HasPrefix(returned.Get("message").Head(64), "Background task started") {
			return agent.Unseen
		}
		return agent.Done
	case brief == "Hook blocked", strings.HasPrefix(brief, "Rejected"):
		return agent.Denied
	}
	return agent.Failed
}
