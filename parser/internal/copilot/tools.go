package copilot

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

const skillTool = "skill"

// toolCall serves transcripts and hook payloads alike. The capitalised names are
// those that hooks get when their events are configured with a capital.
func toolCall(id, tool string, input jsonl.Value, sink agent.Sink) {
	call, argument := agent.Call{ID: id}, "path"
	switch tool {
	case skillTool:
		sink.Load(agent.Load{ID: id, Via: schema.ViaTool, Name: input.Get("skill").Str()})
		return
	case "grep", "rg", "Grep":
		if input.Get("output_mode").Is("content") {
			where := input.Get("paths")
			sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: append(where.Strs(), cmp.Or(where.Str(), input.Get("path").Str()))})
		}
		return
	case "apply_patch":
		patch(id, input, sink)
		return
	case "view", "Read":
		call.Op = agent.Read
	case "create", "Write":
		call.Op = agent.Write
	case "edit", "Edit":
		if input.IsString() {
			patch(id, input, sink)
			return
		}
		call.Op = agent.Edit
	case "bash", "Bash":
		call.Op, argument = agent.Bash, "command"
	case "powershell":
		call.Op, argument = agent.PowerShell, "command"
	case "glob", "Glob", "task", "Task", "Agent", "sql", "report_intent", "ask_user", "exit_plan_mode", "task_complete", "web_fetch":
		return
	default:
		agent.UnknownTool(id, tool, input, sink)
		return
	}
	value := input.Get(argument)
	if !value.IsString() {
		sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no " + argument})
		return
	}
	if argument == "path" {
		call.Paths = []string{value.Str()}
	} else {
		call.Command = value.Str()
	}
	sink.Call(call)
}

// patch gives a call for each file that a patch names.
func patch(id string, input jsonl.Value, sink agent.Sink) {
	if !input.IsString() {
		sink.Misfit(agent.Misfit{ID: id, Cause: "an apply_patch call has no patch text"})
	}
	for line := range strings.Lines(input.Str()) {
		header, file, _ := strings.Cut(line, ": ")
		call := agent.Call{ID: id}
		switch header {
		case "*** Add File", "*** Move to":
			call.Op = agent.Write
		case "*** Update File":
			call.Op = agent.Edit
		case "*** Delete File":
			call.Op = agent.Delete
		default:
			continue
		}
		call.Paths = []string{strings.TrimSpace(file)}
		sink.Call(call)
	}
}

// success is the result of a call that Copilot says succeeded. It says so of a
// shell command whatever its exit status, which a last line then gives.
func success(id string, content jsonl.Value) agent.Result {
	code, isShell := exitCode(content.Raw())
	result := agent.Result{ID: id, Status: agent.Done, Output: func() string {
		text := content.Str()
		if isShell {
			return text[:max(strings.LastIndexByte(text, '<'), 0)]
		}
		if text == "No matches found." {
			return ""
		}
		return text
	}}
	if isShell && code != "0" {
		result.Status = agent.Failed
	}
	return result
}

// exitCode reads the end of an undecoded string, as the rest is seldom needed.
func exitCode(raw []byte) (code string, ok bool) {
	const tailBytes = 40
	_, rest, _ := bytes.Cut(raw[max(len(raw)-tailBytes, 0):], []byte(" with exit code "))
	end := bytes.TrimLeft(rest, "-0123456789")
	return string(rest[:len(rest)-len(end)]), string(end) == `>"` || strings.EqualFold(string(end), `\u003e"`)
}
