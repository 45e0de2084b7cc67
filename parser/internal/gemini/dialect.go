package gemini

import (
	"cmp"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup,
}

// A typed skill has no event of its own, and comes as a call of the skill tool.
var hookEvents = agent.StageEvents{
	agent.StageSessionStart: "SessionStart",
	agent.StagePrompt:       "BeforeAgent",
	agent.StageBeforeTool:   "BeforeTool",
	agent.StageAfterTool:    "AfterTool",
}

func hookStage(payload jsonl.Value) agent.Stage { return hookEvents.Stage(payload) }

func respond(payload jsonl.Value, response agent.Response) []byte {
	stage := hookStage(payload)
	if stage != agent.StageBeforeTool {
		return agent.CommonReply(stage, payload, response)
	}
	// Before a tool, only a denial's reason reaches the model.
	reply := agent.HookReply{SystemMessage: response.ForUser}
	if response.Deny {
		reply.Decision, reply.Reason = "deny", response.ToolReason()
	}
	return agent.EncodeReply(reply)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const tools = "^(activate_skill|read_file|read_many_files|grep_search|search_file_content|run_shell_command|write_file|replace)$"
	handler := func(stage agent.Stage) agent.HookHandler {
		return request.Handler(host.NativeShell(), stage, time.Millisecond)
	}
	const project = ".gemini/settings.json"
	user := paths.Join(configDir(host), "settings.json")
	system := host.BySystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli")
	managed := cmp.Or(paths.Clean(host.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH")), system+"/settings.json")
	setup := agent.HookSetup{
		File:    request.File(user, project, managed),
		Entries: agent.CommonEntries(&hookEvents, tools, handler),
		Notice:  "Gemini CLI skips these hooks in a folder that you have not trusted, so the guard is off there.",
	}
	files := []string{user, paths.Join(request.Project, project), managed}
	if file := host.SwitchedTo(false, files, "hooksConfig", "enabled"); file != "" {
		setup.Obstacles = []string{file + " turns hooksConfig.enabled off; remove that setting"}
	}
	return setup
}
