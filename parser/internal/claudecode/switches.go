package claudecode

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// switches has only the frontmatter for a plugin's skill, which skillOverrides doesn't reach.
func switches(host agent.Host, place agent.Place, skill agent.Installed) []agent.Switch {
	if skill.Scope == schema.ScopePlugin {
		return []agent.Switch{agent.DisableModelInvocation()}
	}

	// The local file outranks the others, and is not shared with the team.
	files := ownSettingsFiles(host, place)
	file := files[0]
	for _, stronger := range files[1:] {
		isOutranked := stronger != files[0] && host.ReadJSON(stronger).Get("skillOverrides", skill.Key).Exists()
		if isOutranked || skill.InRepository() {
			file = paths.Join(mainCheckout(host, place.RepoRoot), ".claude/settings.local.json")
		}
	}
	override := func(effect agent.Standing, value string) agent.Switch {
		return agent.Switch{
			Setting: "skillOverrides", Effect: effect, ByName: true,
			Form: agent.SetJSON, File: file, Keys: []string{"skillOverrides", skill.Key}, Value: value,
		}
	}
	return []agent.Switch{
		override(agent.Disabled, "off"), override(agent.UserOnly, "user-invocable-only"), agent.DisableModelInvocation(),
	}
}
