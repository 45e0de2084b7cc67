package pi

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
)

// shellEndings start the last line of a command that ran and failed.
var shellEndings = []string{"Command exited with code ", "Command timed out after ", "Command aborted", "Command terminated without"}

// toolCall serves transcripts and hook payloads alike.
func toolCall(call pifamily.ToolCall, sink agent.Sink) {
	switch call.Name {
	case "read":
		call.OnFile(agent.Read, sink)
	case "write":
		call.OnFile(agent.Write, sink)
	case "edit":
		call.OnFile(agent.Edit, sink)
	case "bash":
		call.InShell(agent.Bash, "", sink)
	case "powershell":
		call.InShell(agent.PowerShell, "", sink)
	case "grep":
		sink.Call(agent.Call{ID: call.ID, Op: agent.Search, Paths: []string{call.Path()}})
	case "find", "ls", "codemode", "subagent":
	default:
		agent.UnknownTool(call.ID, call.Name, call.Arguments, sink)
	}
}

// call is toolCall for a transcript, where two tools are understood only with their results.
func (p *parser) call(call pifamily.ToolCall, sink agent.Sink) {
	switch call.Name {
	case "grep":
		if p.Searches == nil {
			p.Searches = map[string]string{}
		}
		p.Searches[call.ID] = call.Path()
	case "codemode":
		// This is withdrawn if the result lists all the script's calls.
		if bytes.Contains(bytes.ToLower(call.Arguments.Raw()), []byte("skill")) {
			const cause = "a script that seems to concern a skill made more calls, or longer ones, than pi records"
			sink.Misfit(agent.Misfit{ID: call.ID, Cause: cause, OfSkill: true})
		}
	default:
		toolCall(call, sink)
	}
}

func (p *parser) result(id string, message jsonl.Value, sink agent.Sink) {
	result, ok := pifamily.Result(message, sink)
	if !ok {
		return
	}
	pifamily.Usage(id, message.Get("usage"), sink)
	tool := message.Get("toolName").Str()

	// A tool that calls others lists them, and they count in its place.
	nested := message.Get("nestedCalls")
	for call := range nested.Get("calls").Items() {
		nestedCall(call, result, sink)
	}
	switch {
	case nested.Get("complete").Bool(), tool == "codemode" && !nested.Exists():
		result.Status = agent.Skipped
	case tool == "codemode":
		result.Status = agent.Done
	case result.Status == agent.Failed && !message.Get("durationMs").Exists():
		result.Status = p.untimedFailure(tool, result.Output.String())
	}

	if searched, waits := p.Searches[result.ID]; waits {
		delete(p.Searches, result.ID)
		sink.Call(search(result.ID, searched, message.Get("content").First().Get("text").Head(maxNameBytes)))
	}
	sink.Result(result)
}

// untimedFailure tells how a call ended that failed with no duration. Where pi
// records durations, it never ran. An extension's refusal has no mark, so it is
// what remains after pi's own reasons.
func (p *parser) untimedFailure(tool, text string) agent.Status {
	opens := func(opening string) bool { return strings.HasPrefix(text, opening) }
	ownReason := slices.ContainsFunc([]string{"Validation failed", "Operation aborted", `Tool call "`, "Tool " + tool + " not found"}, opens)
	switch {
	case isShell(tool) && ranToAnEnd(text):
		return agent.Failed
	case p.Timed && !ownReason:
		return agent.Denied
	case isShell(tool):
		return agent.Unstarted
	}
	return agent.Failed
}

func isShell(tool string) bool { return tool == "bash" || tool == "powershell" }

func ranToAnEnd(output string) bool {
	last := output[strings.LastIndexByte(output, '\n')+1:]
	return slices.ContainsFunc(shellEndings, func(ending string) bool { return strings.HasPrefix(last, ending) })
}

// maxNameBytes covers the longest name of a file, and what follows it in a line of grep's.
const maxNameBytes = 1600

// search returns a grep's call. Its lines name files relative to the searched
// folder, or a searched file by its bare name, and only they tell which it was.
func search(id, searched, output string) agent.Call {
	slash := strings.LastIndexAny(searched, `/\`)
	dir, name := searched[:slash+1], searched[slash+1:]
	for line := range strings.Lines(output) {
		rest, named := strings.CutPrefix(line, name)
		if named && name != "" && len(rest) > 1 && strings.ContainsAny(rest[:1], ":-") && '0' <= rest[1] && rest[1] <= '9' {
			return agent.Call{ID: id, Op: agent.Search, Dir: dir, Paths: []string{name}}
		}
	}
	return agent.Call{ID: id, Op: agent.Search, Dir: searched}
}

// nestedCall gives one call that a script or a tool made. Its own output is not
// recorded, and the model got only what its caller passed on.
func nestedCall(record jsonl.Value, caller agent.Result, sink agent.Sink) {
	// Errors are cut at this many characters, and may then lack their ending.
	const maxErrorLength = 500
	call := pifamily.ToolCall{ID: record.Get("id").Str(), Name: record.Get("name").Str(), Arguments: record.Get("arguments")}
	if call.ID == "" || !call.Arguments.Exists() {
		return
	}
	result := agent.Result{ID: call.ID, Status: agent.Done, Output: caller.Output, Source: caller.Source}
	failure := record.Get("error")
	switch status := record.Get("status"); {
	case status.Is("error"):
		result = agent.Result{ID: call.ID, Status: agent.Failed, Output: failure.Str}
		if text := failure.Str(); isShell(call.Name) && len(text) < maxErrorLength && !ranToAnEnd(text) {
			result.Status = agent.Unstarted
		}
	case !status.Is("ok"):
		return
	case printedNothing(caller.Source):
		result.Status = agent.Unseen
	}
	if call.Name == "grep" {
		sink.Call(search(call.ID, call.Path(), result.Output.String()))
	} else {
		toolCall(call, sink)
	}
	sink.Result(result)
}

// printedNothing reports whether a script's result holds only its heading, and perhaps its error.
func printedNothing(content jsonl.Value) bool {
	for block := range content.Items() {
		text := block.Get("text").Head(100)
		isHeading := strings.HasPrefix(text, "Script ") && strings.HasSuffix(text, "\nOutput:\n")
		if !isHeading && !strings.HasPrefix(text, "Script error:") && strings.TrimSpace(text) != "" {
			return false
		}
	}
	return content.IsArray()
}
