package pi

import (
	_ "embed"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/harness"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
	"github.com/skilltail/skilltail/parser/internal/plugin"
	"github.com/skilltail/skilltail/schema"
)

//go:embed plugin.js
var pluginScript string

var hooks = plugin.Dialect{Agent: "pi", Prompt: hookPrompt, Tool: hookTool, CanAsk: true, Setup: hookSetup}.Hooks()

// hookPrompt gets a typed skill before pi expands it.
func hookPrompt(text string) (string, []agent.Load, bool) {
	if command, isSkill := strings.CutPrefix(text, "/skill:"); isSkill {
		name, _, _ := strings.Cut(command, " ")
		return "/" + command, []agent.Load{{Via: schema.ViaUser, Name: name, IfInstalled: true}}, true
	}
	_, text = attachedFiles(text)
	text, byPerson := new(harness.Wording).Typed(text)
	return text, nil, byPerson
}

func hookTool(call plugin.Call, sink agent.Sink) {
	toolCall(pifamily.ToolCall{ID: call.ID, Name: call.Tool, Arguments: call.Input}, sink)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const file = "extensions/skilltail.js"
	setup := agent.HookSetup{
		File:   request.File(paths.Join(configDir(host), file), ".pi/"+file, ""),
		Format: agent.PluginHooks,
		Plugin: agent.HookPlugin{Source: plugin.Source(pluginScript)},
	}
	if request.Scope == agent.ProjectHooks {
		setup.Notice = "pi skips a project's extensions until you trust its folder."
	}
	// This is what "pi config" writes to turn an extension off.
	settings := paths.Join(paths.Parent(paths.Parent(setup.File)), settingsFile)
	for _, entry := range host.ReadJSON(settings).Get("extensions").Strs() {
		if entry == "-"+file || entry == "-"+setup.File {
			setup.Obstacles = append(setup.Obstacles, settings+" turns off "+file)
		}
	}
	return setup
}
