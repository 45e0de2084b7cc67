package qwen

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

func switches(host agent.Host, place agent.Place, skill agent.Installed) []agent.Switch {
	dir := configDir(host)
	if skill.InRepository() {
		dir = paths.Join(place.Cwd, ".qwen")
	}
	disabled := agent.Switch{
		Setting: "skills.disabled", Effect: agent.Disabled, ByName: true,
		Form: agent.ListInJSON, File: paths.Join(dir, "settings.json"), Keys: []string{"skills", "disabled"}, Value: skill.Key,
	}
	return []agent.Switch{disabled, agent.DisableModelInvocation()}
}
