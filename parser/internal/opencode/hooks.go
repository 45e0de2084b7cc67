package opencode

import (
	_ "embed"
	"encoding/json"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/plugin"
)

//go:embed plugin.js
var pluginScript string

var hooks = plugin.Dialect{Agent: "opencode", Prompt: hookPrompt, Tool: hookTool, Setup: hookSetup}.Hooks()

// heard keeps what userText gives, which is all that it calls of a sink.
type heard struct {
	agent.Sink
	typed    string
	skills   []agent.Load
	byPerson bool
}

func (h *heard) Prompt(text string)      { h.typed, h.byPerson = text, true }
func (h *heard) Expanded(_, text string) { h.Prompt(text) }
func (h *heard) Load(load agent.Load)    { h.skills = append(h.skills, load) }

func hookPrompt(text string) (string, []agent.Load, bool) {
	var h heard
	userText("", text, &h)
	return h.typed, h.skills, h.byPerson
}

// hookTool reads a call as the part that OpenCode stores while it runs.
func hookTool(call plugin.Call, sink agent.Sink) {
	state, _ := json.Marshal(map[string]any{ // the input is JSON already, or nil
		"status":   "running",
		"input":    json.RawMessage(call.Input.Raw()),
		"metadata": map[string]string{"dir": call.SkillDir, "directory": call.SkillDir}, // as each release names it
	})
	toolPart(call.ID, call.Tool, jsonl.Parse(state), sink)
}

func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	const file = "plugins/skilltail.js"
	return agent.HookSetup{
		File:   request.File(paths.Join(configDir(host), file), ".opencode/"+file, ""),
		Format: agent.PluginHooks,
		Plugin: agent.HookPlugin{Source: plugin.Source(pluginScript)},
	}
}
