package kimicode

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/schema"
)

// This file serves transcripts and hook payloads alike.

const skillTool = "Skill"

// How Kimi Code tells that a command which did run ended badly.
const (
	exitedBadly = "Command failed with exit code: "
	timedOut    = "Command killed by timeout"
	interrupted = "Interrupted by user"
)

// maxReasonBytes is more than any reason for not running a call. A longer text is
// a command's output, whose last line may have been cut off.
const maxReasonBytes = 4096

func toolCall(id, tool string, args jsonl.Value, sink agent.Sink) {
	if id == "" || tool == "" {
		sink.Unreadable("a tool call has no id or no name")
		return
	}
	onFile := func(op agent.Op) {
		if file := args.Get("path").Str(); file != "" {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		} else {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no path"})
		}
	}
	switch tool {
	case skillTool:
		sink.Load(agent.Load{ID: id, Via: schema.ViaTool, Name: args.Get("skill").Str(), AnyCase: true})
	case "Read", "ReadMediaFile":
		onFile(agent.Read)
	case "Write":
		onFile(agent.Write)
	case "Edit":
		onFile(agent.Edit)
	case "Grep":
		// The other modes show only names and counts.
		if args.Get("output_mode").Is("content") {
			sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: []string{args.Get("path").Str()}})
		}
	case "Bash": // Git Bash on Windows
		if !args.Get("command").IsString() {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a Bash call has no command"})
		}
		sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: args.Get("command").Str(), Dir: args.Get("cwd").Str()})
	case "Glob", "Agent", "AgentSwarm", "TodoList", "AskUserQuestion", "NotifyUser", "ExitPlanMode", "FetchURL", "WebSearch",
		"CronCreate", "CreateGoal", "UpdateGoal":
	default:
		agent.UnknownTool(id, tool, args, sink)
	}
}

func success(id string, output jsonl.Value) agent.Result {
	result := agent.Result{ID: id, Status: agent.Done, Source: output}
	result.Output = func() string { return kimifamily.Text(output) }

	// A command that goes on in the background is answered with its task's details.
	if strings.HasPrefix(output.Head(16), "task_id: ") {
		details, shown, _ := strings.Cut(output.Str(), "\n\nforeground_output:\n")
		if strings.Contains(details, "\nautomatic_notification: true") {
			result.Output = func() string { return shown }
			if shown == "" {
				result.Status = agent.Unseen
			}
		}
	}
	return result
}

// failure goes by the text, as a refusal is marked like any error. Another
// hook's reason can be anything, so it shows only that nothing ran.
func failure(id, tool string, output jsonl.Value) agent.Result {
	text := kimifamily.Text(output)
	result := agent.Result{ID: id, Status: agent.Failed, Output: func() string { return text }}
	switch {
	case strings.Contains(text, exitedBadly), strings.Contains(text, timedOut), strings.Contains(text, interrupted):
	case isRefusal(text):
		result.Status = agent.Denied
	case tool == "Bash" && len(text) <= maxReasonBytes:
		result.Status = agent.Unstarted
	}
	return result
}

func isRefusal(text string) bool {
	if rest, ofTool := strings.CutPrefix(text, `Tool "`); ofTool {
		_, verdict, _ := strings.Cut(rest, `" `)
		return strings.HasPrefix(verdict, "was not run because ") || strings.HasPrefix(verdict, "was denied by permission ")
	}
	return strings.HasPrefix(text, "skilltail: ") || strings.HasPrefix(text, "Blocked by PreToolUse hook")
}
