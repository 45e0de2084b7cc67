package codex

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// mentionPattern finds $name, and [$name](path).
var mentionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([\w-]+(?::[\w-]+)?)(?:\]\(([^)\n]+)\))?`) })

func claim(payload jsonl.Value) (string, agent.Certainty) {
	session, transcript := payload.Get("session_id").Str(), payload.Get("transcript_path").Str()
	switch {
	case session == "" || !payload.Get("hook_event_name").IsString():
	case strings.HasPrefix(path.Base(paths.Clean(transcript)), "rollout-"):
		return session, agent.Certain
	case transcript != "" || payload.Get("timestamp").Exists():
	case payload.Get("turn_id").IsString():
		return session, agent.Certain
	default:
		return session, agent.Plausible
	}
	return "", agent.NotMine
}

// hookParser needs no state, since every payload carries its ids. Payloads tell
// neither a command's exit status nor whether a script printed its output.
type hookParser struct{}

func (*hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	cwd := paths.FromFileURL(payload.Get("cwd").Str())
	sink.Begin(agent.Record{
		Session: payload.Get("session_id").Str(), Thread: payload.Get("agent_id").Str(), Turn: payload.Get("turn_id").Str(),
		Cwd: cwd, Model: payload.Get("model").Str(),
	})
	switch event := payload.Get("hook_event_name"); {
	case event.Is("UserPromptSubmit"):
		prompt := payload.Get("prompt").Str()
		wording.Give(prompt, sink)
		mentionedSkills(payload.Get("turn_id").Str(), prompt, sink)
	case event.Is("Stop"):
		sink.Reply(payload.Get("last_assistant_message").Str)
	case event.Is("PreToolUse"), event.Is("PostToolUse"):
		hookedTool(payload, usualShell(cwd), event.Is("PostToolUse"), sink)
	}
}

// mentionedSkills infers loads from a prompt, since they fire no hook.
func mentionedSkills(turn, prompt string, sink agent.Sink) {
	for _, match := range mentionPattern().FindAllStringSubmatch(prompt, maxOpen) {
		load := agent.Load{Via: schema.ViaUser, Name: match[1], Status: agent.Done, IfInstalled: true}
		if file := paths.Clean(match[2]); path.Base(file) == instructionsFile {
			load.Dir = paths.Parent(file)
		} else if match[2] != "" {
			continue // a link to an app or a plugin
		}
		load.ID = turn + " " + cmp.Or(load.Dir, load.Name)
		sink.Load(load)
	}
}

func hookedTool(payload jsonl.Value, shell agent.Op, ended bool, sink agent.Sink) {
	id, tool, input := payload.Get("tool_use_id").Str(), payload.Get("tool_name").Str(), payload.Get("tool_input")
	command, response := input.Get("command"), payload.Get("tool_response")
	result := agent.Result{ID: id, Status: agent.Done, Output: func() string { return textOf(response) }}
	switch {
	case tool != "Bash" && tool != "apply_patch":
		if !ended && !isHarmless(tool) {
			agent.UnknownTool("", tool, input, sink)
		}
		return
	case id == "" || !command.IsString():
		sink.Unreadable("a " + tool + " payload has no tool_use_id or no command")
		return
	case tool == "Bash":
		giveCommand(agent.Call{ID: id, Op: shell, Command: command.Str()}, sink)
	default:
		givePatch(id, "", strings.Lines(command.Str()), sink)
		outcome, _ := readOutput(response)
		result.Status = outcome.Status
	}
	if ended {
		sink.Result(result)
	}
}
