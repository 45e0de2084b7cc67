package codex

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

func shellNamed(program string) (agent.Op, bool) {
	switch strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe") {
	case "sh", "bash", "zsh", "dash", "ksh":
		return agent.Bash, true
	case "powershell", "pwsh":
		return agent.PowerShell, true
	case "cmd":
		return agent.Cmd, true
	}
	return 0, false
}

// commandOf turns a program's arguments into a shell's command line.
func commandOf(argv []string) (agent.Op, string) {
	if op, isShell := shellNamed(argv[0]); isShell {
		flag := slices.IndexFunc(argv, func(arg string) bool {
			return slices.Contains([]string{"-c", "-lc", "-command", "/c"}, strings.ToLower(arg))
		})
		if flag > 0 && (op != agent.Bash || flag == len(argv)-2) {
			return op, strings.Join(argv[flag+1:], " ")
		}
	}
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return agent.Bash, strings.Join(quoted, " ")
}

// giveCommand gives a shell call. Codex applies a patch itself, even one that
// is handed to the shell.
func giveCommand(call agent.Call, sink agent.Sink) {
	if !strings.HasPrefix(strings.TrimLeft(call.Command, "' \n"), "apply_patch") || !givePatch(call.ID, call.Dir, strings.Lines(call.Command), sink) {
		sink.Call(call)
	}
}

// patchMark starts the lines of a patch that name its files.
const patchMark = "*** "

// givePatch gives a call for each file in a patch, and reports whether it had any.
func givePatch(id, dir string, lines iter.Seq[string], sink agent.Sink) (found bool) {
	var previous string
	for line := range lines {
		header, isHeader := strings.CutPrefix(line, patchMark)
		if !isHeader {
			continue
		}
		verb, file, _ := strings.Cut(strings.TrimSpace(header), ": ")
		call := agent.Call{ID: id, Dir: dir, Paths: []string{file}}
		switch verb {
		case "Add File":
			call.Op = agent.Write
		case "Update File":
			call.Op = agent.Edit
		case "Delete File":
			call.Op = agent.Delete
		case "Move to":
			sink.Call(agent.Call{ID: id, Dir: dir, Op: agent.Delete, Paths: []string{previous}})
			call.Op = agent.Write
		default:
			continue
		}
		sink.Call(call)
		previous, found = file, true
	}
	return found
}

func statusOf(event jsonl.Value) agent.Status {
	switch status, success := event.Get("status"), event.Get("success"); {
	case status.Is("declined"):
		return agent.Denied
	case status.Is("failed"), event.Get("exit_code").Int() != 0, success.Exists() && !success.Bool():
		return agent.Failed
	}
	return agent.Done
}

func patchEnded(id string, event jsonl.Value, sink agent.Sink) {
	changes, status := event.Get("changes"), statusOf(event)
	if id == "" || !changes.IsObject() && status == agent.Done {
		sink.Unreadable("a patch's event has no id or no changes")
		return
	}
	for file, change := range changes.Fields() {
		op := agent.Edit
		switch kind, target := change.Get("type"), change.Get("move_path"); {
		case kind.Is("add"):
			op = agent.Write
		case kind.Is("delete"):
			op = agent.Delete
		case target.IsString():
			op = agent.Delete
			sink.Call(agent.Call{ID: id, Op: agent.Write, Paths: []string{paths.FromFileURL(target.Str())}})
		}
		sink.Call(agent.Call{ID: id, Op: op, Paths: []string{paths.FromFileURL(file)}})
	}
	sink.Result(agent.Result{ID: id, Status: status})
}

// commandEnded reads the event of a command that a tool call, a script or the
// user started.
func (p *parser) commandEnded(id string, event jsonl.Value, sink agent.Sink) {
	source, output := event.Get("source"), event.Get("aggregated_output")
	if source.Is("unified_exec_interaction") { // repeats the command that write_stdin talks to
		return
	}
	result := agent.Result{ID: id, Status: statusOf(event), Output: output.Str, Source: output}
	if i := p.callIndex(id); i >= 0 {
		// Some releases strip an event of its output, which the call's own then gives.
		if len(output.Raw()) > len(`""`) || result.Status == agent.Denied || p.Calls[i].Process != "" {
			sink.Result(result)
			p.Calls[i].Ended = true
		}
		return
	}
	argv := event.Get("command").Strs()
	if id == "" || len(argv) == 0 {
		sink.Unreadable("a command's event has no id or no command")
		return
	}
	call := agent.Call{ID: id, Dir: paths.FromFileURL(event.Get("cwd").Str())}
	call.Op, call.Command = commandOf(argv)
	giveCommand(call, sink)
	if len(p.Scripts) == 0 || source.Is("user_shell") {
		sink.Result(result)
		return
	}
	p.nestedCommandEnded(call.Command, result, output, sink)
}
