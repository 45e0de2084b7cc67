package copilot

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup, Typed: typedNames, CanAsk: true,
}

// hookStage goes by the fields where the event has no name. A prompt's hook
// can't block, so there is no stage for typed skills.
func hookStage(payload jsonl.Value) agent.Stage {
	event := field(payload, "hookName", "hook_event_name").Str()
	is := func(name string, shaped bool) bool { return event == name || event == "" && shaped }
	ended := payload.Get("toolResult").Exists() || payload.Get("error").Exists()
	switch {
	case is("PreToolUse", payload.Get("toolName").IsString() && !ended):
		return agent.StageBeforeTool
	case is("UserPromptSubmit", payload.Get("prompt").IsString()):
		// A subagent's prompt is the model's words, not the user's.
		if _, thread := speaker(payload); thread == "" {
			return agent.StagePrompt
		}
	case is("SessionStart", payload.Get("source").IsString()):
		return agent.StageSessionStart
	}
	return agent.StageOther
}

func typedNames(payload jsonl.Value) []string {
	rest, slashed := strings.CutPrefix(strings.TrimSpace(payload.Get("prompt").Str()), "/")
	words := strings.Fields(rest)
	if !slashed || len(words) == 0 || strings.Contains(words[0], "/") || hookStage(payload) != agent.StagePrompt {
		return nil
	}
	return words[:1]
}

// respond has no field for the user, so a warning goes to the model.
func respond(payload jsonl.Value, response agent.Response) []byte {
	var reply agent.HookSpecific
	switch stage := hookStage(payload); {
	case response.Deny && stage == agent.StageBeforeTool:
		reply.Permission, reply.Reason = "deny", response.ToolReason()
	case response.Question != "" && stage == agent.StageBeforeTool:
		reply.Permission, reply.Reason = "ask", response.Question
	case stage != agent.StageOther:
		reply.Context = cmp.Or(response.ForModel, response.ForUser)
	}
	return agent.EncodeReply(reply)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const file = "hooks/skilltail.json"
	setup := agent.HookSetup{
		File:  request.File(paths.Join(configDir(host), file), ".github/"+file, ""),
		Blank: "{\n  \"version\": 1\n}\n",
	}
	shellKey := "bash"
	if host.NativeShell() == agent.PowerShellHook {
		shellKey = "powershell"
	}
	events := agent.StageEvents{
		agent.StageSessionStart: "sessionStart",
		agent.StagePrompt:       "userPromptSubmitted",
		agent.StageBeforeTool:   "preToolUse",
	}
	for stage, event := range events {
		if event == "" {
			continue
		}
		setup.Entries = append(setup.Entries, agent.HookEntry{Event: event, Stage: agent.Stage(stage), Value: map[string]any{
			"type":       "command",
			shellKey:     request.Script(host.NativeShell(), agent.Stage(stage), "additionalContext"),
			"timeoutSec": agent.HookTimeout.Seconds(),
		}})
	}
	return setup
}
