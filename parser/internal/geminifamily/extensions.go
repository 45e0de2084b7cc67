// Package geminifamily holds the rules for extensions that Gemini CLI and its
// fork, Qwen Code, have in common.
package geminifamily

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Extensions is an agent's folder of extensions.
type Extensions struct {
	// Dir is the folder itself.
	Dir string
	// Entries names all that it holds, in order. Only the agent knows which of
	// them have its manifest.
	Entries []string

	enablement jsonl.Value
}

// ReadExtensions lists the extensions below an agent's configuration folder.
func ReadExtensions(host agent.Host, configDir string) Extensions {
	e := Extensions{Dir: paths.Join(configDir, "extensions")}
	entries, _ := host.Disk.ReadDir(e.Dir) // most users have no such folder
	for _, entry := range entries {
		e.Entries = append(e.Entries, entry.Name())
	}
	e.enablement = host.ReadJSON(paths.Join(e.Dir, "extension-enablement.json"))
	return e
}

// Enabled reports whether a session in cwd gets an extension. Its last override
// that fits decides. Each is a folder, with a ! before it to disable and a *
// after it to take in the folders below.
func (e Extensions) Enabled(name, cwd string) bool {
	here := strings.Trim(cwd, "/") + "/"
	for _, rule := range slices.Backward(e.enablement.Get(name, "overrides").Strs()) {
		rule, disables := strings.CutPrefix(rule, "!")
		folder, below := strings.CutSuffix(strings.TrimLeft(rule, "/"), "*")
		if here == folder || below && strings.HasPrefix(here, folder) {
			return !disables
		}
	}
	return true
}
