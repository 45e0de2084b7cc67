package copilot

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

func switches(host agent.Host, _ agent.Place, skill agent.Installed) []agent.Switch {
	disabled := agent.Switch{
		Setting: "disabledSkills", Effect: agent.Disabled, ByName: true,
		Form: agent.ListInJSON, File: paths.Join(configDir(host), "settings.json"), Keys: []string{"disabledSkills"}, Value: skill.Key,
	}
	return []agent.Switch{disabled, agent.DisableModelInvocation()}
}
