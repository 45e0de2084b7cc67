//go:build live && linux

package live

import (
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/schema"
)

// setUpOpenCode serves OpenCode 2 too, which reads the older settings.
func setUpOpenCode(w *world) {
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		w.setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	w.setenv("npm_config_offline", "true") // it installs its plugins' typings when it starts
	w.writeJSON(".config/opencode/opencode.json", object{
		"model":      "scripted/scripted",
		"permission": object{"external_directory": "allow"},
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": w.model.URL + "/v1", "apiKey": "unused"},
			"models":  object{"scripted": object{"limit": object{"context": 128000, "output": 8000}}},
		}},
	})
}

func init() {
	register(agent{
		name: "opencode", npm: "opencode-ai", version: "1.19.5",
		skills:  ".opencode/skills",
		setUp:   setUpOpenCode,
		command: openCodeRun,
		load:    func(skill string) call { return call{"skill", object{"name": skill}} },
		read:    func(path string) call { return call{"read", object{"filePath": path}} },
		shell:   func(command string) call { return call{"bash", object{"command": command, "description": "A step"}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"search":              {"grep", object{"pattern": ".", "path": filepath.Dir(path)}},
				"shell in its folder": {"bash", object{"command": "cat SKILL.md", "workdir": filepath.Dir(path), "description": "A step"}},
			}
		},
		write: func(path, text string) call { return call{"write", object{"filePath": path, "content": text}} },
		delegate: func(prompt string) []call {
			return []call{{"task", object{"description": "A step", "prompt": prompt, "subagent_type": "general"}}}
		},
		typed:  func(skill string) string { return "--command " + skill },
		resume: func(prompt string) []string { return openCodeRun("--continue " + prompt) },

		personal: ".config/opencode/skills", winner: schema.ScopeProject, races: true,

		gaps: map[string]string{"model hears of the shadow": "no winner is known before a load"},
	})
}

// openCodeRun passes each word by itself, as OpenCode puts quotes around an argument that has spaces.
func openCodeRun(words string) []string {
	return append([]string{"opencode", "run"}, strings.Fields(words)...)
}
