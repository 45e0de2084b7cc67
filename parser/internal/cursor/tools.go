package cursor

import (
	"cmp"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/applypatch"
)

// toolCall serves transcripts and hook payloads alike.
func toolCall(id, tool string, input jsonl.Value, cwd string, sink agent.Sink) {
	onFile := func(op agent.Op) {
		if file := fileOf(input); file != "" {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		} else {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no path"})
		}
	}
	switch tool {
	case "Read", "ReadFile":
		onFile(agent.Read)
	case "Write":
		onFile(agent.Write)
	case "StrReplace":
		onFile(agent.Edit)
	case "ApplyPatch":
		if !input.IsString() {
			sink.Misfit(agent.Misfit{ID: id, Cause: "an ApplyPatch call has no patch text"})
		}
		applypatch.Give(id, input.Str(), sink)
	case "Grep":
		sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: []string{fileOf(input)}})
	case "Shell":
		call := agent.Call{ID: id, Op: agent.Bash, Command: input.Get("command").Str()}
		call.Dir = cmp.Or(input.Get("working_directory").Str(), input.Get("cwd").Str())
		if paths.IsWindows(cmp.Or(cwd, call.Dir)) {
			call.Op = agent.PowerShell
		}
		if !input.Get("command").IsString() {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a Shell call has no command"})
		}
		sink.Call(call)
	case "Glob", "Task", "WebFetch", "WebSearch":
	case "":
		sink.Unreadable("a tool call has no name")
	default:
		agent.UnknownTool(id, tool, input, sink)
	}
}

// fileOf reads a transcript's name for the file, or a hook's.
func fileOf(input jsonl.Value) string {
	return cmp.Or(input.Get("path").Str(), input.Get("file_path").Str())
}
