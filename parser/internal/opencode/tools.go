package opencode

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/patch"
	"github.com/skilltail/skilltail/schema"
)

// toolPart gives a call and its result, which share one part, and reports
// whether the call has ended.
func toolPart(id, tool string, state jsonl.Value, sink agent.Sink) (finished bool) {
	result := agent.Result{ID: id, Output: state.Get("output").Str}
	switch status := state.Get("status"); {
	case tool == "":
		sink.Unreadable("a tool part doesn't name its tool")
		return true
	case status.Is("pending"): // the input is still arriving
		return false
	case status.Is("running"):
	case status.Is("completed"):
		result.Status = agent.Done
	case status.Is("error") && isDenial(state.Get("error").Head(100)):
		result.Status = agent.Denied
	case status.Is("error"):
		result.Status = agent.Failed
	default:
		sink.Unreadable("a tool part has no known status")
		return false
	}
	finished = result.Status != agent.Pending

	input := state.Get("input")
	// A call that failed may have done so for the very lack of its argument.
	argument := func(name string) (string, bool) {
		value := input.Get(name)
		if !value.IsString() && result.Status == agent.Done {
			sink.Misfit(agent.Misfit{ID: id, Cause: "a " + tool + " call has no " + name})
		}
		return value.Str(), value.IsString()
	}
	onFile := func(op agent.Op) {
		if file, ok := argument("filePath"); ok {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		}
	}
	switch tool {
	case "skill":
		loadSkill(id, state, result.Status, sink)
	case "read":
		if strings.Contains(state.Get("output").Head(4096), "</path>\n<type>directory</type>") {
			sink.Result(agent.Result{ID: id, Status: agent.Skipped}) // names only
			return finished
		}
		onFile(agent.Read)
	case "write":
		onFile(agent.Write)
	case "edit", "multiedit":
		if input.Get("oldString").Is("") { // creates the file
			onFile(agent.Write)
		} else {
			onFile(agent.Edit)
		}
	case "apply_patch", "patch":
		text, _ := argument("patchText")
		patch.Give(id, text, sink)
	case "grep":
		sink.Call(agent.Call{ID: id, Op: agent.Search, Paths: []string{input.Get("path").Str()}})
		result.Output = func() string { return matchingFiles(state.Get("output").Str()) }
	case "bash":
		if command, ok := argument("command"); ok {
			sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: command, Dir: input.Get("workdir").Str()})
		}
		result.Status = shellStatus(result.Status, state)
	case "glob", "list", "task", "todowrite", "todoread", "webfetch", "websearch", "codesearch", "question", "lsp", "batch",
		"invalid", "plan_enter", "plan_exit":
	default:
		if finished {
			agent.UnknownTool(id, tool, input, sink)
		}
	}
	sink.Result(result)
	return finished
}

// isDenial knows OpenCode's own refusals and the guard's. Another plugin's look like any other error.
func isDenial(text string) bool {
	text = strings.TrimPrefix(text, "Error: ")
	return strings.HasPrefix(text, "The user rejected permission") || strings.HasPrefix(text, "The user has specified a rule") ||
		strings.HasPrefix(text, "skilltail: ")
}

// shellStatus allows for a command that ran being "completed" whatever its exit
// status. One in error never started, or was cut off with an unknown outcome.
func shellStatus(status agent.Status, state jsonl.Value) agent.Status {
	switch {
	case status == agent.Done && state.Get("metadata", "exit").Int() != 0:
		return agent.Failed
	case status == agent.Failed && strings.Contains(state.Get("error").Head(100), "aborted"):
		return agent.Pending
	case status == agent.Failed:
		return agent.Unstarted
	}
	return status
}

func loadSkill(id string, state jsonl.Value, status agent.Status, sink agent.Sink) {
	load := agent.Load{
		ID: id, Via: schema.ViaTool, Status: status,
		Name: state.Get("input", "name").Str(), Dir: skillDir(state.Get("metadata", "dir").Str()),
	}
	if load.Name == "" && status != agent.Done {
		return
	}
	if load.Name == bundledSkill && load.Dir == "" && status == agent.Done {
		load.Scope = schema.ScopeBundled
	}
	sink.Load(load)
}

// matchingFiles turns the grep tool's headings, each followed by "  Line N: text",
// into one line for each file in the form of grep -n.
func matchingFiles(output string) string {
	var lines strings.Builder
	var previous string
	for line := range strings.Lines(output) {
		if file, isHeading := strings.CutSuffix(previous, ":"); isHeading && !strings.HasPrefix(file, " ") && strings.HasPrefix(line, "  Line ") {
			lines.WriteString(file + ":1:match\n")
		}
		previous = strings.TrimRight(line, "\r\n")
	}
	return lines.String()
}
