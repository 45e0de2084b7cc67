package pi

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

func switches(host agent.Host, place agent.Place, skill agent.Installed) []agent.Switch {
	from := sourceOf(findSources(host, place), skill)
	if from.settings == "" {
		return []agent.Switch{agent.DisableModelInvocation()}
	}
	off := agent.Switch{
		Setting: "skills", Effect: agent.Disabled,
		Form: agent.ListInJSON, File: from.settings, Keys: []string{"skills"}, Value: "-" + skill.Dir,
	}

	// A project's settings are shared, so they get a relative path. That holds in .pi and each .agents alike.
	if rel, below := paths.Within(from.filters[0].base, skill.Dir); below && skill.InRepository() {
		off.Value = "-" + rel
		off.ByName = true
	}
	return []agent.Switch{off, agent.DisableModelInvocation()}
}
