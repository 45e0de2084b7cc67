package cursor

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim:     claim,
	NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage:     hookStage,
	Typed:     typedNames,
	Respond:   respond,
	Setup:     hookSetup,
}

// hookStage takes a prompt as the last moment to stop a typed skill, whose attaching fires no hook.
func hookStage(payload jsonl.Value) agent.Stage {
	switch payload.Get("hook_event_name").Str() {
	case sessionStart:
		return agent.StageSessionStart
	case beforeTool, beforeRead:
		return agent.StageBeforeTool
	case beforePrompt:
		if len(typedNames(payload)) > 0 {
			return agent.StageBeforeTyped
		}
		return agent.StagePrompt
	}
	return agent.StageOther
}

// typedNames returns the /name that a prompt starts with. Further on, one may be a mere mention.
func typedNames(payload jsonl.Value) []string {
	for word := range strings.FieldsSeq(payload.Get("prompt").Str()) {
		if name, slashed := strings.CutPrefix(word, "/"); slashed && name != "" && !strings.Contains(name, "/") {
			return []string{name}
		}
		break
	}
	return nil
}

type reply struct {
	Permission string `json:"permission,omitempty"`
	Continue   *bool  `json:"continue,omitempty"`
	ForUser    string `json:"user_message,omitempty"`
	ForModel   string `json:"agent_message,omitempty"`
	Context    string `json:"additional_context,omitempty"`
}

// respond has no way to reach the model from a prompt's hook.
func respond(payload jsonl.Value, response agent.Response) []byte {
	answer := reply{ForUser: response.ForUser}
	switch stage := hookStage(payload); {
	case stage == agent.StageOther:
		return nil
	case stage == agent.StageSessionStart:
		answer.Context = response.ForModel
	case stage == agent.StageBeforeTool && response.Deny:
		answer.Permission = "deny"
		answer.ForModel = response.ToolReason()
	case stage == agent.StageBeforeTool:
		answer.ForModel = response.ForModel
	case stage == agent.StageBeforeTyped && response.Deny:
		answer.Continue = new(false)
		answer.ForUser = cmp.Or(response.ForUser, response.ToolReason())
	}
	return agent.EncodeReply(answer)
}

// hookSetup never asks for Cursor's own failClosed, under which a hook that says nothing refuses the call.
func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	setup := agent.HookSetup{
		File:  request.File(paths.Join(configDir(host), "hooks.json"), ".cursor/hooks.json", ""),
		Blank: "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n",
		Notice: "The guard is unverified in Cursor. Check that an ordinary tool call still runs, and that a rival is refused. " +
			"Cursor also runs Claude Code's hooks, so with both installed a warning may show twice.",
	}

	// The editor has been seen to skip preToolUse for a SKILL.md, so reads have their own event too.
	setup.Entries = []agent.HookEntry{
		{Event: sessionStart, Stage: agent.StageSessionStart},
		{Event: beforePrompt, Stage: agent.StagePrompt},
		{Event: beforeTool, Stage: agent.StageBeforeTool},
		{Event: beforeRead, Stage: agent.StageBeforeTool},
	}
	for i, entry := range setup.Entries {
		setup.Entries[i].Value = map[string]string{"command": request.Script(host.NativeShell(), entry.Stage, "user_message")}
	}
	return setup
}
