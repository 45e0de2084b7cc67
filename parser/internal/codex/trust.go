package codex

import (
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// trustDoubt is empty once the user has trusted a hook of theirs that runs before
// a tool. Which hook that was, and whether it has changed since, is not checked.
func trustDoubt(host agent.Host) string {
	var config struct {
		Hooks struct {
			// State is keyed by FILE:EVENT:GROUP:HANDLER.
			State map[string]struct {
				TrustedHash string `toml:"trusted_hash"`
				Enabled     *bool
			}
		}
	}
	file := paths.Join(configDir(host), "config.toml")
	_ = toml.Unmarshal(host.ReadSettings(file), &config) // what can't be read shows no trust
	for key, state := range config.Hooks.State {
		source, _, found := strings.Cut(key, ":pre_tool_use:")
		isUsers := found && paths.Clean(source) == paths.Join(configDir(host), "hooks.json")
		if isUsers && state.TrustedHash != "" && (state.Enabled == nil || *state.Enabled) {
			return ""
		}
	}
	return file + " doesn't show that you have trusted the hooks; start codex and trust them"
}
