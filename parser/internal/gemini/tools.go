package gemini

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const (
	skillTool    = "activate_skill"
	subagentTool = "invoke_agent"
)

// harmlessTools show no file's content and change no skill.
var harmlessTools = []string{
	"glob", "list_directory", subagentTool, "delegate_to_agent", "complete_task", "codebase_investigator", "cli_help", "generalist",
	"update_topic", "write_todos", "save_memory", "ask_user", "enter_plan_mode", "exit_plan_mode", "get_internal_docs",
	"web_fetch", "google_web_search",
}

// toolCall is a call from a chat file or from a hook payload.
type toolCall struct {
	id, name, cwd string
	// output is what the model got, and display what the user saw.
	args, output, display jsonl.Value
	status                agent.Status
	// typed is set for a /name that the program turned into a call.
	typed bool
}

// file and dir also know the argument names of older releases.
func (c toolCall) file() string {
	return cmp.Or(c.args.Get("file_path").Str(), c.args.Get("absolute_path").Str())
}

func (c toolCall) dir() string {
	return cmp.Or(c.args.Get("dir_path").Str(), c.args.Get("directory").Str(), c.args.Get("path").Str())
}

// give passes the call on, with its result if it has ended, and reports
// whether it could be a use.
func (c toolCall) give(sink agent.Sink) bool {
	call, result := agent.Call{ID: c.id, Paths: []string{c.file()}}, agent.Result{ID: c.id, Status: c.status}
	switch c.name {
	case skillTool:
		return c.has(c.args.Get("name").Str(), "name", sink) && giveLoad(c.load(), sink)
	case "read_many_files":
		if c.status == agent.Pending {
			return c.givePatterns(sink)
		}
		if c.status != agent.Done {
			sink.Result(result)
			return false
		}
		return readFiles(agent.Call{ID: c.id, Paths: linesBetween(textOf(c.output), "--- ", " ---")}, sink)
	case "grep_search", "search_file_content":
		if c.args.Get("names_only").Bool() {
			return false
		}
		if c.status == agent.Done {
			return readFiles(agent.Call{ID: c.id, Paths: c.matchedFiles(), Dir: c.dir(), Found: true}, sink)
		}
		call.Op, call.Paths = agent.Search, []string{c.dir()}
	case "run_shell_command":
		call = agent.Call{ID: c.id, Op: agent.Bash, Command: c.args.Get("command").Str(), Dir: c.dir()}
		if paths.IsWindows(c.cwd) {
			call.Op = agent.PowerShell
		}
		if result = c.shellResult(); !c.has(call.Command, "command", sink) {
			return false
		}
	case "read_file":
		call.Op = agent.Read
	case "write_file":
		call.Op = agent.Write
	case "replace":
		call.Op = agent.Edit
	default:
		if c.status == agent.Done && !slices.Contains(harmlessTools, c.name) {
			agent.UnknownTool("", c.name, c.args, sink)
		}
		return false
	}
	if call.Paths != nil && call.Op != agent.Search && !c.has(call.Paths[0], "file_path", sink) {
		return false
	}
	sink.Call(call)
	sink.Result(result)
	return true
}

// givePatterns gives a read of many files that is yet to run, as a search of
// what it names. Only its result tells which files it showed.
func (c toolCall) givePatterns(sink agent.Sink) bool {
	call := agent.Call{ID: c.id, Op: agent.Search}
	for _, argument := range []string{"include", "paths"} {
		for pattern := range c.args.Get(argument).Items() {
			call.Paths = append(call.Paths, pattern.Str())
		}
	}
	if len(call.Paths) == 0 {
		return false
	}
	sink.Call(call)
	return true
}

// has checks a required argument. A call that fails without it is the model's
// mistake, but one that succeeds shows that the format has changed.
func (c toolCall) has(value, argument string, sink agent.Sink) bool {
	if value == "" && c.status == agent.Done {
		sink.Misfit(agent.Misfit{ID: c.id, Cause: "a call of " + c.name + " has no " + argument})
		sink.Result(agent.Result{ID: c.id, Status: c.status})
	}
	return value != ""
}

func (c toolCall) load() agent.Load {
	load := agent.Load{ID: c.id, Via: schema.ViaTool, Name: c.args.Get("name").Str(), Status: c.status}
	if c.typed {
		load.Via = schema.ViaUser
		load.BeforePrompt = true
	}
	if c.status == agent.Done {
		load.Dir = c.skillDir()
	}
	return load
}

func giveLoad(load agent.Load, sink agent.Sink) bool {
	if root := paths.Parent(paths.Clean(load.Dir)); strings.HasSuffix(root, "/"+builtinRoot) || strings.HasSuffix(root, "/src/skills/builtin") {
		load.Dir, load.Scope = "", schema.ScopeBundled
	}
	sink.Load(load)
	return true
}

// skillDir returns the folder of the copy that was activated.
func (c toolCall) skillDir() string {
	_, rest, _ := strings.Cut(c.display.Head(2*maxPathBytes), "Resources loaded from `")
	if dir, _, found := strings.Cut(rest, "`:"); found {
		return dir
	}
	output := textOf(c.output)
	if i := strings.LastIndex(output, "<available_resources>"); i >= 0 {
		for line := range strings.Lines(output[i:]) {
			if line = strings.TrimSpace(line); paths.IsAbs(line) {
				return line
			}
		}
	}
	return ""
}

// matchedFiles returns the files whose lines a search showed.
func (c toolCall) matchedFiles() (files []string) {
	for match := range c.display.Get("matches").Items() {
		if file := match.Get("absolutePath").Str(); file != "" {
			files = append(files, file)
		}
	}
	if files == nil {
		return linesBetween(textOf(c.output), "File: ", "")
	}
	return slices.Compact(files)
}

// linesBetween returns the middle of each line with that start and end.
func linesBetween(text, start, end string) (middles []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if rest, starts := strings.CutPrefix(line, start); starts && strings.HasSuffix(rest, end) {
			middles = append(middles, strings.TrimSuffix(rest, end))
		}
	}
	return middles
}

// readFiles gives a finished read, and reports whether there were any files.
// Its result also ends the search that a hook showed before it ran.
func readFiles(call agent.Call, sink agent.Sink) bool {
	if len(call.Paths) > 0 {
		call.Op = agent.Read
		sink.Call(call)
	}
	sink.Result(agent.Result{ID: call.ID, Status: agent.Done})
	return len(call.Paths) > 0
}

// shellResult finds the exit status in the output: a call succeeds whenever
// its command ran.
func (c toolCall) shellResult() agent.Result {
	result := agent.Result{ID: c.id, Status: c.status, Output: func() string {
		output, _ := unwrapShell(textOf(c.output))
		return output
	}}
	switch {
	case c.status == agent.Failed:
		result.Status = agent.Unstarted
	case c.status != agent.Done:
	case c.args.Get("is_background").Bool() && !bytes.Contains(c.output.Raw(), []byte("Output: ")):
		result.Status = agent.Unseen
	case bytes.Contains(c.output.Raw(), []byte("Exit Code: ")) || bytes.Contains(c.output.Raw(), []byte("Signal: ")):
		if _, failed := unwrapShell(textOf(c.output)); failed {
			result.Status = agent.Failed
		}
	}
	return result
}

// unwrapShell strips the labelled lines around a command's own output. Each
// comes at most once and in a fixed order, so they are taken from the end.
func unwrapShell(text string) (output string, failed bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "} {
		i := strings.LastIndexByte(text, '\n')
		if value, found := strings.CutPrefix(text[i+1:], label); found && i >= 0 {
			text = text[:i]
			failed = failed || (label == "Signal: " || label == "Exit Code: ") && value != "0" && value != "(none)"
		}
	}
	if strings.HasPrefix(text, "Command: ") { // older releases
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "\nError: (none)"), "\nOutput: ")
	}
	if text = strings.TrimPrefix(text, "Output: "); text == "(empty)" {
		text = ""
	}
	return text, failed
}

// statusOfError knows the wording of refusals, which have no status of their own.
func statusOfError(message string) agent.Status {
	for _, start := range []string{"Tool execution blocked", "Tool execution denied", "Path not in workspace", "[Operation Cancelled]"} {
		if strings.HasPrefix(message, start) {
			return agent.Denied
		}
	}
	return agent.Failed
}
