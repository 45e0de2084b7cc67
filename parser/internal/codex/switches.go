package codex

import (
	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// switches selects by path, so it spares other copies of the name. The last entry decides.
func switches(host agent.Host, _ agent.Place, skill agent.Installed) []agent.Switch {
	selector, err := toml.Marshal(map[string]string{"path": paths.Join(skill.Real, instructionsFile)})
	if err != nil {
		return nil
	}
	return []agent.Switch{{
		Setting: "skills.config", Effect: agent.Disabled,
		Form: agent.AppendTOML, File: paths.Join(configDir(host), "config.toml"),
		Value: "[[skills.config]]\n" + string(selector) + "enabled = false\n",
	}}
}
