//go:build live && linux

package live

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
		},
		command: func(prompt string) []string {
			return []string{"copilot", "--allow-all", "--trust-folder", "--prompt", prompt}
		},
		load:  func(skill string) call { return call{"skill", object{"skill": skill}} },
		read:  func(path string) call { return call{"view", object{"path": path}} },
		shell: func(command string) call { return call{"bash", object{"command": command, "description": "A step"}} },
	})
}
