package qwen

import (
	"cmp"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup, CanAsk: true,
}

// Qwen Code drops a hook's context before a tool, and shows its message to nobody.
var hookEvents = agent.StageEvents{
	agent.StageSessionStart: "SessionStart",
	agent.StagePrompt:       "UserPromptSubmit",
	agent.StageBeforeTool:   "PreToolUse",
	agent.StageBeforeTyped:  "UserPromptExpansion",
	agent.StageAfterTool:    "PostToolUse",
}

func hookStage(payload jsonl.Value) agent.Stage { return hookEvents.Stage(payload) }

func respond(payload jsonl.Value, response agent.Response) []byte {
	return agent.CommonReply(hookStage(payload), payload, response)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const tools = "^(skill|read_file|grep_search|run_shell_command|monitor|write_file|edit|notebook_edit|tool_call)$"
	handler := func(stage agent.Stage) agent.HookHandler {
		// Qwen Code once counted in milliseconds, and still takes a large timeout for that.
		h := request.Handler(host.NativeShell(), stage, time.Millisecond)
		if host.NativeShell() == agent.PowerShellHook {
			h.Shell = "powershell" // else it is cmd or bash, by where Qwen Code was started
		}
		return h
	}
	const project = ".qwen/settings.json"
	user := paths.Join(configDir(host), "settings.json")
	system := host.BySystem("/etc/qwen-code", "/Library/Application Support/QwenCode", "C:/ProgramData/qwen-code")
	managed := cmp.Or(paths.Clean(host.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH")), system+"/settings.json")
	setup := agent.HookSetup{
		File:    request.File(user, project, managed),
		Entries: agent.CommonEntries(&hookEvents, tools, handler),
	}
	files := []string{user, paths.Join(request.Project, project), managed}
	if file := host.SwitchedTo(true, files, "disableAllHooks"); file != "" {
		setup.Obstacles = []string{file + " sets disableAllHooks; remove that setting"}
	}
	return setup
}
