package opencode

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// switches has none for a name that would be read as a pattern.
func switches(host agent.Host, place agent.Place, skill agent.Installed) []agent.Switch {
	if strings.ContainsAny(skill.Key, `*?[\`) {
		return nil
	}
	dir := paths.Join(host.Dir("XDG_CONFIG_HOME", ".config"), "opencode")
	if skill.InRepository() {
		dir = place.RepoRoot
	}
	file := paths.Join(dir, "opencode.jsonc")
	if len(host.ReadSettings(file)) == 0 {
		file = paths.Join(dir, "opencode.json")
	}
	return []agent.Switch{{
		Setting: "permission.skill", Effect: agent.Disabled, ByName: true,
		Form: agent.SetJSON, File: file, Keys: []string{"permission", "skill", skill.Key}, Value: "deny",
	}}
}
