package claudecode

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// toolCall serves transcripts and hook payloads alike.
func toolCall(id, tool string, input jsonl.Value, sink agent.Sink) {
	call := agent.Call{ID: id}
	argument := "file_path"
	switch tool {
	case "Skill", "SlashCommand":
		name := input.Get("skill").Str()
		if name == "" { // early releases
			name, _, _ = strings.Cut(input.Get("command").Str(), " ")
		}
		sink.Load(agent.Load{ID: id, Via: schema.ViaTool, Name: strings.TrimPrefix(strings.TrimSpace(name), "/")})
		return
	case "Grep":
		if input.Get("output_mode").Is("content") {
			sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: []string{input.Get("path").Str()}})
		}
		return
	case "Read":
		call.Op = agent.Read
	case "Write":
		call.Op = agent.Write
	case "Edit", "MultiEdit":
		call.Op = agent.Edit
	case "NotebookEdit":
		call.Op, argument = agent.Edit, "notebook_path"
	case "Bash":
		call.Op, argument = agent.Bash, "command"
	case "Monitor":
		if !input.Get("command").Exists() { // it watches a socket
			return
		}
		call.Op, argument = agent.Bash, "command"
	case "PowerShell":
		call.Op, argument = agent.PowerShell, "command"
	case "Glob", "LS", "Agent", "Task", "TodoWrite", "TaskCreate", "TaskUpdate", "WebFetch", "WebSearch", "ToolSearch", "AskUserQuestion", "ExitPlanMode":
		return
	default:
		agent.UnknownTool(id, tool, input, sink)
		return
	}
	switch value := input.Get(argument); {
	case id == "" || !value.IsString():
		sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no id or no " + argument})
		return
	case argument == "command":
		call.Command = value.Str()
	default:
		call.Paths = []string{value.Str()}
	}
	sink.Call(call)
}

func toolResult(record, block jsonl.Value, sink agent.Sink) {
	content := block.Get("content")
	result := agent.Result{ID: block.Get("tool_use_id").Str(), Status: agent.Done, Output: func() string { return textOf(content) }, Source: content}
	if block.Get("is_error").Bool() {
		result.Status = agent.Failed
		if record.Get("toolDenialKind").Exists() || record.Get("permissionDecision", "decision").Is("reject") ||
			isDenial(cmp.Or(content.Head(300), content.First().Get("text").Head(300))) {
			result.Status = agent.Denied
		}
	}
	if result.ID == "" {
		sink.Unreadable("a tool result has no tool_use_id")
	}
	sink.Result(result)
}

// isDenial knows the wording of refusals, for records that don't flag them.
func isDenial(text string) bool {
	text = strings.TrimPrefix(text, "<tool_use_error>")
	for _, start := range []string{"PreToolUse:", "The user doesn't want to", "Permission to use ", "Permission to read ", "Claude requested permissions to ",
		"Skill execution blocked", "File is in a directory that is denied", "This command requires approval"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return false
}

// textOf joins content, which is a string or a list of blocks.
func textOf(content jsonl.Value) string {
	if content.IsString() {
		return content.Str()
	}
	var texts []string
	for block := range content.Items() {
		if text := block.Get("text"); text.IsString() {
			texts = append(texts, text.Str())
		}
	}
	return strings.Join(texts, "\n")
}
