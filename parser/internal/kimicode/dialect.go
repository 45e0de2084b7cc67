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
	Typed:     func(jsonl.Value) []string { return nil }, // a prompt comes with its skills' text, so the parser gives them
	Respond:   respond,
	Setup:     hookSetup,
}

// hookEvents has TurnStarted for a prompt that opens with a skill, which fires
// nothing else. It can't be refused, but it does end the turn before it.
var hookEvents = agent.StageEvents{
	agent.StageSessionStart: "SessionStart",
	agent.StagePrompt:       "TurnStarted",
	agent.StageBeforeTool:   "PreToolUse",
	agent.StageBeforeTyped:  "UserPromptSubmit",
}

func hookStage(payload jsonl.Value) agent.Stage {
	stage := hookEvents.Stage(payload)
	if stage == agent.StagePrompt && !opensWithSkill(payload) {
		return agent.StageOther
	}
	return stage
}

type reply struct {
	Message  string             `json:"message,omitempty"`
	Specific agent.HookSpecific `json:"hookSpecificOutput,omitzero"`
}

// unshownWarning stands in for words that are meant for the user alone.
const unshownWarning = `skilltail: the guard has a warning that Kimi Code can't show. The user can run "skilltail doctor" to check the policy.`

// respond has little to work with. Kimi Code hears a denial, and a message after
// a prompt, which it shows to the user and the model alike.
func respond(payload jsonl.Value, response agent.Response) []byte {
	stage := hookStage(payload)
	denial := agent.HookSpecific{Event: hookEvents[stage], Permission: "deny", Reason: response.ToolReason()}
	switch {
	case response.Deny && stage.CanBlock():
		return agent.EncodeReply(reply{Specific: denial})
	case stage == agent.StageBeforeTyped && response.ForModel+response.ForUser != "":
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
		Notice: "Kimi Code shows no warning at a tool call or a session's start, and a prompt that opens with /skill:NAME can't be refused.",
	}
	matchers := agent.StageEvents{
		agent.StagePrompt:     "^skill_activation$",
		agent.StageBeforeTool: "^(Skill|Read|ReadMediaFile|Grep|Bash|Write|Edit)$",
	}
	for i, event := range hookEvents {
		if event == "" {
			continue
		}
		stage := agent.Stage(i)
		table := hookTable{
			Event: event, Matcher: matchers[stage], Command: hookCommand(host, request, stage), Timeout: int64(agent.HookTimeout / time.Second),
		}
		setup.Entries = append(setup.Entries, agent.HookEntry{Event: event, Stage: stage, Value: table})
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
