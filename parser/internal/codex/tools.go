package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

const (
	// maxOpen bounds each list of unfinished things in the parser's state.
	maxOpen = 256
	// headerBytes is enough of an output for the header that Codex puts before it.
	headerBytes = 320
	hookDenial  = "blocked by PreToolUse hook"
)

// openCall is a direct call of a shell tool that has not given its last output.
type openCall struct {
	ID string `json:"id"`
	// Process is set once the command has outlived its call. Poll is then the id
	// of the latest write_stdin call that waits for it.
	Process string `json:"process,omitempty"`
	Poll    string `json:"poll,omitempty"`
	// Ended is set once its Result was given.
	Ended bool `json:"ended,omitempty"`
}

func (p *parser) callIndex(id string) int {
	return slices.IndexFunc(p.Calls, func(c openCall) bool { return id != "" && (c.ID == id || c.Poll == id) })
}

// isHarmless knows the tools that show the model no local file.
func isHarmless(tool string) bool {
	switch strings.TrimPrefix(tool, "collaboration") {
	case "update_plan", "list_dir", "request_user_input", "request_permissions", "web_search", "tool_search", "write_stdin", "wait",
		"spawn_agent", "wait_agent", "send_input", "send_message", "followup_task", "list_agents", "close_agent", "resume_agent", "interrupt_agent":
		return true
	}
	return false
}

func (p *parser) toolCall(item jsonl.Value, sink agent.Sink) {
	id, tool, input := item.Get("call_id").Str(), item.Get("name").Str(), item.Get("input")
	arguments := jsonl.Parse([]byte(item.Get("arguments").Str()))
	if item.Get("type").Is("local_shell_call") {
		tool, arguments = "shell", item.Get("action")
	}
	if id == "" || tool == "" {
		sink.Unreadable("a tool call has no call_id or no name")
		return
	}
	if strings.HasPrefix(item.Get("namespace").Head(8), "mcp_") {
		return
	}
	switch tool {
	case "exec":
		p.scriptStarted(id, input, sink)
	case "wait":
		if i := slices.IndexFunc(p.Scripts, func(s script) bool { return s.Cell != "" && arguments.Get("cell_id").Is(s.Cell) }); i >= 0 {
			p.Scripts[i].Wait = id
		}
	case "write_stdin":
		process := strconv.FormatInt(arguments.Get("session_id").Int(), 10)
		if i := slices.IndexFunc(p.Calls, func(c openCall) bool { return c.Process == process }); i >= 0 {
			p.Calls[i].Poll = id
			id = p.Calls[i].ID
		}
		// The process may be a shell, which runs what is typed into it.
		if strings.ContainsFunc(arguments.Get("chars").Str(), unicode.IsLetter) {
			sink.Call(agent.Call{ID: id, Op: agent.Bash, Partial: true})
		}
	case "exec_command", "shell_command", "shell", "container.exec":
		p.shellCall(id, arguments, sink)
	case "apply_patch":
		if !input.IsString() || input.Is("") {
			input = arguments.Get("input")
		}
		givePatch(id, "", slices.Values(input.LinesStarting(patchMark)), sink)
	case "view_image":
		sink.Call(agent.Call{ID: id, Op: agent.Read, Paths: []string{arguments.Get("path").Str()}})
	default:
		if !isHarmless(tool) {
			agent.UnknownTool(id, tool, cmp.Or(arguments, input), sink)
			p.awaitMisfit(id)
		}
	}
}

func (p *parser) shellCall(id string, arguments jsonl.Value, sink agent.Sink) {
	call := agent.Call{ID: id, Op: cmp.Or(p.Shell, agent.Bash), Dir: cmp.Or(arguments.Get("workdir"), arguments.Get("working_directory")).Str()}
	command := cmp.Or(arguments.Get("cmd"), arguments.Get("command"))
	switch argv := command.Strs(); {
	case command.IsString():
		call.Command = command.Str()
		if op, known := shellNamed(arguments.Get("shell").Str()); known {
			call.Op = op
		}
	case len(argv) > 0:
		call.Op, call.Command = commandOf(argv)
	default:
		sink.Misfit(agent.Misfit{ID: id, Cause: "a shell call has no command"})
		return
	}
	giveCommand(call, sink)
	if i := p.callIndex(id); i >= 0 {
		p.Calls[i] = openCall{ID: id}
	} else {
		p.Calls = append(p.Calls[max(0, len(p.Calls)+1-maxOpen):], openCall{ID: id})
	}
}

func (p *parser) toolOutput(item jsonl.Value, sink agent.Sink) {
	id, output := item.Get("call_id").Str(), item.Get("output")
	if id == "" || !output.IsString() && !output.IsArray() {
		sink.Unreadable("a tool's output has no call_id or no output")
		return
	}
	if i := slices.IndexFunc(p.Scripts, func(s script) bool { return s.ID == id || s.Wait == id }); i >= 0 {
		p.scriptAnswered(i, textsOf(output), sink)
		return
	}
	if i := slices.Index(p.Misfits, id); i >= 0 {
		p.Misfits = slices.Delete(p.Misfits, i, i+1)
		sink.Result(agent.Result{ID: id, Status: misfitStatus(output)})
		return
	}
	result, process := readOutput(output)
	result.ID = id
	if i := p.callIndex(id); i >= 0 {
		call := &p.Calls[i]
		if process != "" {
			call.Process = process
			return
		}
		if id == call.Poll && result.Status == agent.Denied {
			return // only the input was refused
		}
		result.ID = call.ID
		p.Calls = slices.Delete(p.Calls, i, i+1)
	}
	sink.Result(result)
}

func (p *parser) awaitMisfit(id string) {
	if !slices.Contains(p.Misfits, id) {
		p.Misfits = append(p.Misfits[max(0, len(p.Misfits)+1-maxOpen):], id)
	}
}

// misfitStatus is for a call whose output has no known form. Unless Codex
// refused it, it is taken to have run.
func misfitStatus(output jsonl.Value) agent.Status {
	head := cmp.Or(output.First().Get("text"), output).Head(headerBytes)
	for _, refusal := range []string{"unsupported call: ", "unsupported custom tool call: ", "failed to parse function arguments"} {
		if strings.HasPrefix(head, refusal) {
			return agent.Failed
		}
	}
	return agent.Done
}

// readOutput reads how a direct call ended, or else the id of the process that
// it left running.
func readOutput(output jsonl.Value) (result agent.Result, process string) {
	head := cmp.Or(output.First().Get("text"), output).Head(headerBytes)
	if strings.HasPrefix(head, `{"output":`) { // the shell tool
		wrapped := jsonl.Parse([]byte(textOf(output)))
		return agent.Result{Status: statusOf(wrapped.Get("metadata")), Output: wrapped.Get("output").Str}, ""
	}
	header, _, hasHeader := strings.Cut(head, "\nOutput:")
	if !hasHeader {
		result = agent.Result{Status: agent.Failed, Output: func() string { return textOf(output) }}
		switch {
		case head == "", strings.HasPrefix(head, "Success."), strings.HasPrefix(head, "attached local image"):
			result.Status = agent.Done
		case strings.Contains(head, hookDenial), strings.Contains(strings.ToLower(head), "rejected"):
			result.Status = agent.Denied
		case strings.Contains(head, "aborted"):
			result.Status = agent.Skipped
		}
		return result, ""
	}
	result = agent.Result{Status: agent.Done, Output: func() string {
		_, body, _ := strings.Cut(textOf(output), "\nOutput:")
		return strings.TrimPrefix(body, "\n")
	}}
	if code := cmp.Or(lineAfter(header, "Process exited with code "), lineAfter(header, "Exit code: ")); code != "" && code != "0" {
		result.Status = agent.Failed
	}
	return result, lineAfter(header, "Process running with session ID ")
}

// lineAfter returns the rest of the line in which label stands.
func lineAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	rest, _, _ = strings.Cut(rest, "\n")
	return strings.TrimSpace(rest)
}

// endCalls counts the commands that outlive their turn, such as a server, which
// may never report an exit. They stay listed, so that a late one adds nothing.
func (p *parser) endCalls(sink agent.Sink) {
	p.Calls = slices.DeleteFunc(p.Calls, func(c openCall) bool { return c.Ended })
	for _, call := range p.Calls {
		if call.Process != "" {
			sink.Result(agent.Result{ID: call.ID, Status: agent.Done})
		}
	}
}
