package codex

import (
	"path"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup, Typed: typedNames,
}

var hookEvents = agent.StageEvents{
	agent.StageSessionStart: "SessionStart",
	agent.StagePrompt:       "UserPromptSubmit",
	agent.StageBeforeTool:   "PreToolUse",
}

// hookStage takes a prompt with a $name for a typed skill, since blocking the
// prompt is the only way to stop that load.
func hookStage(payload jsonl.Value) agent.Stage {
	if len(typedNames(payload)) > 0 {
		return agent.StageBeforeTyped
	}
	return hookEvents.Stage(payload)
}

func typedNames(payload jsonl.Value) (names []string) {
	if hookEvents.Stage(payload) != agent.StagePrompt {
		return nil
	}
	for _, match := range mentionPattern().FindAllStringSubmatch(payload.Get("prompt").Str(), maxOpen) {
		isSkill := match[2] == "" || path.Base(paths.Clean(match[2])) == instructionsFile
		if isSkill && !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

func respond(payload jsonl.Value, response agent.Response) []byte {
	return agent.CommonReply(hookStage(payload), payload, response)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const tools = "Bash|apply_patch"
	handler := func(stage agent.Stage) agent.HookHandler {
		return request.Handler(host.NativeShell(), stage, time.Second)
	}
	return agent.HookSetup{
		File:    request.File(paths.Join(configDir(host), "hooks.json"), ".codex/hooks.json", ""),
		Entries: agent.CommonEntries(&hookEvents, tools, handler),
		Doubt:   trustDoubt(host),
		Notice:  "Codex silently skips hooks that you have not trusted: start codex and trust these, and again whenever they change.",
	}
}
