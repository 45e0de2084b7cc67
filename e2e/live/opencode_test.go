//go:build live && linux

package live

import "strings"

func init() {
	register(agent{
		name: "opencode", npm: "opencode-ai", version: "1.19.5",
		skills: ".opencode/skills",
		setUp: func(w *world) {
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
		},
		// It would put quotes around an argument that has spaces.
		command: func(prompt string) []string { return append([]string{"opencode", "run"}, strings.Fields(prompt)...) },
		load:    func(skill string) call { return call{"skill", object{"name": skill}} },
		read:    func(path string) call { return call{"read", object{"filePath": path}} },
		shell:   func(command string) call { return call{"bash", object{"command": command, "description": "A step"}} },
	})
}
