package qwen

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const (
	baseDirLine = "Base directory for this skill: "
	// headBytes covers the longest path, so a body needn't be decoded.
	headBytes = 4200
)

// toolCall serves transcripts and hook payloads alike.
func toolCall(id, tool string, args jsonl.Value, cwd string, sink agent.Sink) {
	if id == "" || tool == "" {
		sink.Unreadable("a tool call has no id or no name")
		return
	}
	onFile := func(op agent.Op) {
		if file := cmp.Or(args.Get("file_path").Str(), args.Get("absolute_path").Str(), args.Get("notebook_path").Str()); file != "" {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		} else {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no file_path"})
		}
	}
	switch tool {
	case "skill":
		sink.Load(agent.Load{ID: id, Via: schema.ViaTool, Name: args.Get("skill").Str()})
	case "read_file":
		onFile(agent.Read)
	case "write_file":
		onFile(agent.Write)
	case "edit", "notebook_edit":
		onFile(agent.Edit)
	case "grep_search":
		sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: []string{args.Get("path").Str()}})
	case "run_shell_command", "monitor":
		call := agent.Call{ID: id, Op: agent.Bash, Command: args.Get("command").Str(), Dir: args.Get("directory").Str()}
		if paths.IsWindows(cwd) {
			call.Op = agent.Cmd
		}
		if !args.Get("command").IsString() {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no command"})
		}
		sink.Call(call)
	case "tool_call":
		if raw := args.Raw(); bytes.Contains(raw, []byte(`"skill"`)) || bytes.Contains(raw, []byte("SKILL.md")) {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a call routed through tool_call seems to have reached a skill", OfSkill: true})
		}
	case "glob", "list_directory", "agent", "task", "todo_write", "ask_user_question", "exit_plan_mode", "web_fetch":
	default:
		agent.UnknownTool(id, tool, args, sink)
	}
}

// ending is how a call ended, whether a transcript or a hook tells.
type ending struct {
	id, tool string
	// output and failure are texts, and either may be missing.
	output, failure jsonl.Value
	errorType       jsonl.Value
	execution       jsonl.Value
	status          jsonl.Value
}

func (e ending) give(sink agent.Sink) {
	result, text := agent.Result{ID: e.id, Status: agent.Done}, e.output
	switch {
	case e.errorType.Is("execution_denied"), e.status.Is("cancelled") && e.execution.Is("not_started"):
		result.Status = agent.Denied
	case e.failure.Exists() || e.status.Is("error") || e.status.Is("cancelled"):
		result.Status, text = agent.Failed, e.failure
	}
	switch e.tool {
	case "skill":
		// A skill that is already loaded names no folder, and is the copy loaded before.
		sink.Load(agent.Load{ID: e.id, Dir: baseDir(e.output), Status: result.Status})
	case "run_shell_command":
		result.Output = func() string { return shellOutput(text.Str()) }
	case "grep_search":
		result.Output = func() string { return matchedLines(text.Str()) }
	}
	sink.Result(result)
}

// baseDir returns the folder that a skill's text starts by naming, or "".
func baseDir(text jsonl.Value) string {
	rest, ok := strings.CutPrefix(text.Head(headBytes), baseDirLine)
	if !ok {
		return ""
	}
	dir, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(dir)
}

// shellOutput unwraps a result, which also repeats the command.
func shellOutput(text string) string {
	_, rest, _ := strings.Cut(text, "\nDirectory: ")
	_, output, wrapped := strings.Cut(rest, "\nOutput: ")
	if !wrapped {
		return text
	}
	if end := strings.LastIndex(output, "\nError: "); end >= 0 {
		output = output[:end]
	}
	if output == "(empty)" {
		return ""
	}
	return output
}

// matchedLines drops a search's heading, which is all there is without a match.
func matchedLines(text string) string {
	_, lines, _ := strings.Cut(text, "\n---\n")
	return lines
}
