//go:build live && linux

package live

import (
	"path/filepath"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	register(agent{
		name: "copilot-cli", npm: "@github/copilot", version: "1.0.102",
		skills: ".github/skills",
		setUp: func(w *world) {
			w.setenv("COPILOT_PROVIDER_BASE_URL", w.model.URL+"/v1")
			w.setenv("COPILOT_PROVIDER_API_KEY", "unused")
			w.setenv("COPILOT_MODEL", "scripted")
			w.setenv("COPILOT_OFFLINE", "true")
			w.setenv("COPILOT_AUTO_UPDATE", "false")
			// It unpacks itself there, which is slow.
			w.setenv("XDG_CACHE_HOME", filepath.Join(*cache, "unpacked"))
		},
		command: func(prompt string) []string {
			return []string{"copilot", "--allow-all", "--trust-folder", "--prompt", prompt}
		},
		load:  func(skill string) call { return call{"skill", object{"skill": skill}} },
		read:  func(path string) call { return call{"view", object{"path": path}} },
		shell: func(command string) call { return call{"bash", object{"command": command, "description": "A step"}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{"search": {"grep", object{"pattern": ".", "paths": filepath.Dir(path), "output_mode": "content"}}}
		},
		write: func(path, text string) call { return call{"create", object{"path": path, "file_text": text}} },
		delegate: func(prompt string) []call {
			input := object{"name": "step", "description": "A step", "prompt": prompt, "agent_type": "general-purpose", "mode": "sync"}
			return []call{{"task", input}}
		},
		resume: func(prompt string) []string {
			return []string{"copilot", "--allow-all", "--continue", "--prompt", prompt}
		},
		personal: ".copilot/skills", winner: schema.ScopeProject,
	})
}
