package claudecode

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

var hooks = &agent.Hooks{
	Claim: claim, NewParser: func(agent.Host) agent.Parser { return new(hookParser) },
	Stage: hookStage, Respond: respond, Setup: hookSetup, ByHand: byHand, Scheduled: scheduled, CanAsk: true,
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

// notTyped runs from the first tag of a paste or of another's message to the last,
// since the text between may hold such tags itself.
var notTyped = sync.OnceValue(func() *regexp.Regexp {
	const tags = `(?:pasted_content|task-notification|teammate-message|channel)\b`
	return regexp.MustCompile(`(?s)<` + tags + `.*</` + tags + `[^>]*>`)
})

func byHand(payload jsonl.Value) string {
	text := textOf(payload.Get("prompt"))
	if strings.Contains(text, "</") {
		text = notTyped().ReplaceAllString(text, "\n")
	}
	typed, _ := wording.Typed(text)
	return typed
}

func scheduled(payload jsonl.Value) string {
	if tool := payload.Get("tool_name"); !tool.Is("CronCreate") && !tool.Is("ScheduleWakeup") {
		return ""
	}
	typed, _ := wording.Typed(payload.Get("tool_input", "prompt").Str())
	return typed
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const tools = "Skill|SlashCommand|Read|Grep|Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|CronCreate|ScheduleWakeup"
	handler := func(stage agent.Stage) agent.HookHandler {
		h := request.Handler(agent.POSIXHook, stage, time.Second)
		// Windows may have bash or only PowerShell, so no shell is used there. Claude Code
		// goes on when a hook can't start, unless it is told to block.
		if paths.IsWindows(host.Home) {
			h.Command = request.Program
			h.Args = request.Args
			if request.FailClosed && stage == agent.StageBeforeTool {
				h.OnFailure = "block"
			}
		}
		return h
	}
	user := paths.Join(configDir(host), "settings.json")
	managed := host.BySystem(managedDirs[0], managedDirs[1], managedDirs[2]) + "/managed-settings.json"
	return agent.HookSetup{
		File:      request.File(user, ".claude/settings.json", managed),
		Entries:   agent.CommonEntries(&hookEvents, tools, handler),
		Obstacles: hookObstacles(host, request.HookTarget, user, managed),
	}
}

// hookObstacles knows that only managed settings can stop a managed hook.
func hookObstacles(host agent.Host, target agent.HookTarget, user, managed string) (obstacles []string) {
	files := []string{managed}
	dropIns := paths.Join(paths.Parent(managed), "managed-settings.d")
	entries, _ := host.Disk.ReadDir(dropIns) // most machines have none
	for _, entry := range entries {
		if path.Ext(entry.Name()) == ".json" {
			files = append(files, paths.Join(dropIns, entry.Name()))
		}
	}
	if target.Scope != agent.ManagedHooks {
		if file := host.SwitchedTo(true, files, "allowManagedHooksOnly"); file != "" {
			obstacles = append(obstacles, file+" sets allowManagedHooksOnly; have an administrator install with --managed")
		}
		project := paths.Join(target.Project, ".claude")
		files = append([]string{user, project + "/settings.json", project + "/settings.local.json"}, files...)
	}
	if file := host.SwitchedTo(true, files, "disableAllHooks"); file != "" {
		obstacles = append(obstacles, file+" sets disableAllHooks; remove that setting")
	}
	return obstacles
}
