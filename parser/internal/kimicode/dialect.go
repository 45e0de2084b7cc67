package kimicode

import (
	"cmp"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

var hooks = &agent.Hooks{
	Claim:     claim,
	NewParser: func(host agent.Host) agent.Parser { return &hookParser{host: host} },
	Stage:     hookStage,
	Respond:   respond,
	Setup:     hookSetup,
}

// guardedEvents has no stage at which a typed skill can be refused. Kimi Code 2.1.0
// keeps a refused prompt, with its skills' text, for the model's next request, and
// its terminal then waits for a turn that never began.
var guardedEvents = []struct {
	name    string
	stage   agent.Stage
	matcher string
}{
	{"SessionStart", agent.StageSessionStart, ""},
	{"UserPromptSubmit", agent.StagePrompt, ""},
	// A prompt that opens with a skill fires only this. It does end the turn before it.
	{"TurnStarted", agent.StagePrompt, "^skill_activation$"},
	{"PreToolUse", agent.StageBeforeTool, "^(Skill|Read|ReadMediaFile|Grep|Bash|Write|Edit)$"},
}

func hookStage(payload jsonl.Value) agent.Stage {
	name := payload.Get("hook_event_name")
	if name.Is("TurnStarted") && !opensWithSkill(payload) {
		return agent.StageOther
	}
	for _, event := range guardedEvents {
		if name.Is(event.name) {
			return event.stage
		}
	}
	return agent.StageOther
}

type reply struct {
	Message  string             `json:"message,omitempty"`
	Specific agent.HookSpecific `json:"hookSpecificOutput,omitzero"`
}

// unshownWarning stands in for words that are meant for the user alone.
const unshownWarning = `skilltail: the guard has a warning that Kimi Code can't show. The user can run "skilltail doctor" to check the policy.`

// respond has little to work with. Kimi Code hears a call's denial, and a message after
// a prompt, which it shows to the user and the model alike.
func respond(payload jsonl.Value, response agent.Response) []byte {
	event := payload.Get("hook_event_name").Str()
	switch {
	case event == "PreToolUse" && response.Deny:
		return agent.EncodeReply(reply{Specific: agent.HookSpecific{Event: event, Permission: "deny", Reason: response.ToolReason()}})
	case event == "UserPromptSubmit" && response.ForModel+response.ForUser != "":
		return agent.EncodeReply(reply{Message: cmp.Or(response.ForModel, unshownWarning)})
	}
	return nil
}

// hookTable is one of config.toml's [[hooks]]. Any other key makes it invalid.
type hookTable struct {
	Event   string `json:"event" toml:"event"`
	Matcher string `json:"matcher,omitempty" toml:"matcher,omitempty"`
	Command string `json:"command" toml:"command"`
	Timeout int64  `json:"timeout" toml:"timeout"`
}

// hookSetup has a file only for the user, as Kimi Code reads hooks from no other.
func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	if request.Scope != agent.UserHooks {
		return agent.HookSetup{Format: agent.TOMLHooks}
	}
	setup := agent.HookSetup{
		File:   configFile(host),
		Format: agent.TOMLHooks,
		Notice: "Kimi Code shows no warning at a tool call or a session's start. A skill that is typed as /skill:NAME " +
			"can't be kept from the model.",
	}
	for _, event := range guardedEvents {
		table := hookTable{
			Event: event.name, Matcher: event.matcher,
			Command: hookCommand(host, request, event.stage), Timeout: int64(agent.HookTimeout / time.Second),
		}
		setup.Entries = append(setup.Entries, agent.HookEntry{Event: event.name, Stage: event.stage, Value: table})
	}
	return setup
}

// hookCommand is for /bin/sh, or on Windows for cmd.exe.
func hookCommand(host agent.Host, request agent.HookRequest, stage agent.Stage) string {
	script := request.Script(host.NativeShell(), stage, "message")
	if host.NativeShell() == agent.PowerShellHook {
		return `powershell.exe -NoProfile -NonInteractive -Command "` + script + `"`
	}
	return script
}
