//go:build live && linux

package live

import (
	"path/filepath"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	register(agent{
		name: "qwen-code", npm: "@qwen-code/qwen-code", version: "0.24.4",
		skills: ".qwen/skills",
		setUp: func(w *world) {
			w.setenv("OPENAI_BASE_URL", w.model.URL+"/v1")
			w.setenv("OPENAI_API_KEY", "unused")
			w.setenv("OPENAI_MODEL", "scripted")
			w.writeJSON(".qwen/settings.json", object{
				"security": object{"auth": object{"selectedType": "openai"}},
				"privacy":  object{"usageStatisticsEnabled": false},
				"memory":   object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
			})
		},
		command: func(prompt string) []string { return []string{"qwen", "--yolo", "--prompt", prompt} },
		load:    func(skill string) call { return call{"skill", object{"skill": skill}} },
		read:    func(path string) call { return call{"read_file", object{"file_path": path}} },
		shell:   func(command string) call { return call{"run_shell_command", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"routed monitor":      {"tool_call", object{"name": "monitor", "arguments": object{"command": "cat " + path, "description": "A step"}}},
				"search":              {"grep_search", object{"pattern": ".", "path": filepath.Dir(path)}},
				"shell in its folder": {"run_shell_command", object{"command": "cat SKILL.md", "directory": filepath.Dir(path)}},
			}
		},
		write: func(path, text string) call { return call{"write_file", object{"file_path": path, "content": text}} },
		delegate: func(prompt string) []call {
			input := object{"description": "A step", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false}
			return []call{{"agent", input}}
		},
		typed:    func(skill string) string { return "/" + skill },
		resume:   func(prompt string) []string { return []string{"qwen", "--yolo", "--continue", "--prompt", prompt} },
		personal: ".qwen/skills", winner: schema.ScopeProject,

		gaps: map[string]string{"intended by routed monitor": "a monitor's output comes in a later turn"},
	})
}
