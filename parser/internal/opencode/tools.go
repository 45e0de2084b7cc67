package opencode

import (
	"cmp"
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/patch"
	"github.com/skilltail/skilltail/schema"
)

// toolPart gives a call and its result, which share one part, and reports
// whether the call has ended. It knows the tools of both releases, since
// OpenCode 2 keeps the calls that it took over as they were.
func toolPart(id, tool string, state jsonl.Value, sink agent.Sink) (finished bool) {
	output := state.Get("output")
	if !output.Exists() {
		output = state.Get("content").First().Get("text") // any further text is OpenCode's own note
	}
	result := agent.Result{ID: id, Output: output.Str}
	switch status := state.Get("status"); {
	case tool == "":
		sink.Unreadable("a tool part doesn't name its tool")
		return true
	case status.Is("pending"), status.Is("streaming"): // the input is still arriving
		return false
	case status.Is("running"):
	case status.Is("completed"):
		result.Status = agent.Done
	case status.Is("error") && isDenial(state.Get("error")):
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
		name := "filePath"
		if !input.Get(name).Exists() && input.Get("path").Exists() {
			name = "path"
		}
		if file, ok := argument(name); ok {
			sink.Call(agent.Call{ID: id, Op: op, Paths: []string{file}})
		}
	}
	switch tool {
	case "skill":
		loadSkill(id, state, result.Status, sink)
	case "read":
		if head := output.Head(4096); strings.HasPrefix(head, "Read directory ") || strings.Contains(head, "</path>\n<type>directory</type>") {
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
		result.Output = func() string { return matchingFiles(output.Str()) }
	case "bash", "shell":
		if command, ok := argument("command"); ok {
			sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: command, Dir: input.Get("workdir").Str()})
		}
		result.Status = shellStatus(result.Status, state)
	case "execute": // a script, which may call the tools of plugins and MCP servers
		for call := range state.Get("metadata", "toolCalls").Items() {
			if finished {
				agent.UnknownTool(id, call.Get("tool").Str(), call.Get("input"), sink)
			}
		}
	case "glob", "list", "task", "subagent", "todowrite", "todoread", "webfetch", "websearch", "codesearch", "question", "lsp", "batch",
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
func isDenial(failure jsonl.Value) bool {
	text := strings.TrimPrefix(cmp.Or(failure.Head(100), failure.Get("message").Head(100)), "Error: ")
	return failure.Get("type").Is("permission.rejected") ||
		strings.HasPrefix(text, "The user rejected permission") || strings.HasPrefix(text, "The user has specified a rule") ||
		strings.HasPrefix(text, "skilltail: ")
}

// shellStatus allows for a command that ran being "completed" whatever its exit
// status. One in error never started, or was cut off with an unknown outcome.
func shellStatus(status agent.Status, state jsonl.Value) agent.Status {
	switch {
	case status == agent.Done && state.Get("metadata", "exit").Int() != 0:
		return agent.Failed
	case status == agent.Failed && wasCutOff(state.Get("error")):
		return agent.Pending
	case status == agent.Failed:
		return agent.Unstarted
	}
	return status
}

func wasCutOff(failure jsonl.Value) bool {
	kind := failure.Get("type")
	return kind.Is("aborted") || kind.Is("tool.interrupted") ||
		strings.Contains(cmp.Or(failure.Head(100), failure.Get("message").Head(100)), "aborted")
}

func loadSkill(id string, state jsonl.Value, status agent.Status, sink agent.Sink) {
	load := agent.Load{
		ID: id, Via: schema.ViaTool, Status: status,
		Name: state.Get("input", "name").Str(), Dir: skillDir(state.Get("metadata", "dir").Str()),
	}
	if key := state.Get("input", "id").Str(); key != "" {
		load = loadByID(key, state.Get("metadata", "name").Str(), state.Get("metadata", "directory").Str())
		load.ID, load.Via, load.Status = id, schema.ViaTool, status
	}
	if load.Name == "" && status != agent.Done {
		return
	}
	if load.Name == bundledSkill && load.Dir == "" && status == agent.Done {
		load.Scope = schema.ScopeBundled
	}
	sink.Load(load)
}

// builtInDir is the folder that OpenCode 2 gives for its own skills.
const builtInDir = "/builtin"

// loadByID says which skill OpenCode 2 loaded. It calls a skill by the name of
// its folder, or of its one file: the folder is then a root, and not the skill's.
func loadByID(id, declared, folder string) agent.Load {
	switch dir := skillDir(folder); {
	case dir == builtInDir:
		return agent.Load{Name: id, Scope: schema.ScopeBundled}
	case dir != "" && path.Base(dir) != id:
		return agent.Load{Name: id, Folderless: true}
	default:
		return agent.Load{Name: cmp.Or(declared, id), Dir: dir}
	}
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
