package qwen

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup,
}

var hookEvents = agent.StageEvents{
	agent.StageSessionStart: "SessionStart",
	agent.StagePrompt:       "UserPromptSubmit",
	agent.StageBeforeTool:   "PreToolUse",
	agent.StageBeforeTyped:  "UserPromptExpansion",
}

func hookStage(payload jsonl.Value) agent.Stage { return hookEvents.Stage(payload) }

func respond(payload jsonl.Value, response agent.Response) []byte {
	return agent.CommonReply(hookStage(payload), payload, response)
}

func hookSetup(host agent.Host, command string) agent.HookSetup {
	const tools = "^(skill|read_file|grep_search|run_shell_command|write_file|edit|tool_call)$"
	return agent.HookSetup{
		File:       paths.Join(configDir(host), "settings.json"),
		Entries:    agent.CommonEntries(&hookEvents, tools, command),
		PowerShell: true,
	}
}
