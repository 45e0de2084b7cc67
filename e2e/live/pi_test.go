//go:build live && linux

package live

import "path/filepath"

func init() {
	register(agent{
		name: "pi", npm: "@earendil-works/pi-coding-agent", version: "1.11.0",
		skills: ".pi/skills",
		setUp: func(w *world) {
			w.setenv("PI_OFFLINE", "1")
			w.setenv("PI_TELEMETRY", "0")
			w.writeJSON(".pi/agent/models.json", object{"providers": object{"scripted": object{
				"baseUrl": w.model.URL + "/v1", "api": "openai-completions", "apiKey": "unused", "models": []object{{"id": "scripted"}},
			}}})
			w.writeJSON(".pi/agent/settings.json", object{
				"defaultProvider": "scripted", "defaultModel": "scripted", "defaultTools": []string{"+grep", "+codemode"},
			})
			w.writeJSON(".pi/agent/trust.json", object{w.project: true})
		},
		command: func(prompt string) []string { return []string{"pi", "--print", prompt} },
		read:    func(path string) call { return call{"read", object{"path": path}} },
		shell:   func(command string) call { return call{"bash", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"search": {"grep", object{"pattern": ".", "path": filepath.Dir(path)}},
				"script": {"codemode", object{"code": "return await tools.read(" + encode(object{"path": path}) + ");"}},
			}
		},
		write:  func(path, text string) call { return call{"write", object{"path": path, "content": text}} },
		typed:  func(skill string) string { return "/skill:" + skill },
		resume: func(prompt string) []string { return []string{"pi", "--continue", "--print", prompt} },
	})
}
