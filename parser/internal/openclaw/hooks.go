package openclaw

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
	"github.com/skilltail/skilltail/parser/internal/plugin"
	"github.com/skilltail/skilltail/schema"
)

//go:embed plugin.js
var pluginScript string

const (
	pluginID      = "skilltail"
	pluginPackage = `{
  "name": "skilltail",
  "version": "1.0.0",
  "description": "` + agent.PluginMark + `",
  "type": "module",
  "openclaw": {"extensions": ["./index.js"]}
}
`
	pluginManifest = `{
  "id": "` + pluginID + `",
  "description": "The guard against rival skills. ` + agent.PluginMark + `",
  "activation": {"onStartup": true},
  "configSchema": {"type": "object"}
}
`
)

var hooks = plugin.Dialect{Agent: "openclaw", Prompt: hookPrompt, Tool: hookTool, CanAsk: true, Setup: hookSetup}.Hooks()

var (
	// promptEnvelope matches the time and the blocks about the chat that come before a prompt.
	promptEnvelope = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\s*(?:\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\]|` +
			".*⟦openclaw:ctx⟧\n(?:```json\n(?s:.*?)\n```|(?:.+\n)*)))*\\s*")
	})
	// skillReferences matches what a typed skill puts before the prompt, a line for each skill.
	skillReferences = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^Use the following explicitly referenced skills.*\n((?:- .*\n)+)\nUser request:\n`)
	})
)

// hookPrompt gets the prompt as the model will, with typed skills under their real names.
func hookPrompt(text string) (typed string, skills []agent.Load, byPerson bool) {
	text = text[len(promptEnvelope().FindString(text)):]
	references := skillReferences().FindStringSubmatch(text)
	if references == nil {
		return text, nil, true
	}
	for line := range strings.Lines(references[1]) {
		name, _, _ := strings.Cut(strings.TrimSpace(line[len("- "):]), " (SKILL.md: ")
		skills = append(skills, agent.Load{Via: schema.ViaUser, Name: name, IfInstalled: true})
	}
	return text[len(references[0]):], skills, true
}

func hookTool(call plugin.Call, sink agent.Sink) {
	s := session{Header: pifamily.Header{Cwd: call.Cwd}}
	s.call(pifamily.ToolCall{ID: call.ID, Name: call.Tool, Arguments: call.Input}, sink)
}

// hookSetup has a plugin only for the user, since a workspace is not shared as a repository is.
func hookSetup(host agent.Host, request agent.HookRequest) agent.HookSetup {
	return agent.HookSetup{
		File:   userOnly(request, paths.Join(stateDir(host), "extensions/"+pluginID+"/index.js")),
		Format: agent.PluginHooks,
		Plugin: agent.HookPlugin{
			Source: plugin.Source(pluginScript),
			Beside: map[string]string{"package.json": pluginPackage, "openclaw.plugin.json": pluginManifest},
			Enabler: &agent.HookEnabler{
				File:  settingsFile(host),
				Keys:  []string{"plugins", "entries", pluginID},
				Value: map[string]any{"enabled": true, "hooks": map[string]bool{"allowConversationAccess": true}},
			},
		},
		Notice:    "OpenClaw shows the guard's warnings only in its log. Restart its Gateway to load the plugin.",
		Obstacles: pluginObstacles(host),
	}
}

func userOnly(request agent.HookRequest, file string) string {
	if request.Scope != agent.UserHooks {
		return ""
	}
	return file
}

func pluginObstacles(host agent.Host) (obstacles []string) {
	plugins := readSettings(host).Get("plugins")
	add := func(holds bool, what string) {
		if holds {
			obstacles = append(obstacles, settingsFile(host)+" "+what)
		}
	}
	all, own := plugins.Get("enabled"), plugins.Get("entries", pluginID, "enabled")
	allowed := plugins.Get("allow").Strs()
	add(all.Exists() && !all.Bool(), "sets plugins.enabled to false")
	add(own.Exists() && !own.Bool(), "sets plugins.entries."+pluginID+".enabled to false")
	add(slices.Contains(plugins.Get("deny").Strs(), pluginID), `has "`+pluginID+`" in plugins.deny`)
	add(len(allowed) > 0 && !slices.Contains(allowed, pluginID), `lacks "`+pluginID+`" in plugins.allow`)
	return obstacles
}
