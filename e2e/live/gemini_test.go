//go:build live && linux

package live

func init() {
	register(agent{
		name: "gemini-cli", npm: "@google/gemini-cli", version: "0.72.0",
		skills: ".gemini/skills",
		setUp: func(w *world) {
			w.setenv("GOOGLE_GEMINI_BASE_URL", w.model.URL)
			w.setenv("GEMINI_API_KEY", "unused")
			w.setenv("GEMINI_CLI_NO_RELAUNCH", "true")
			w.writeJSON(".gemini/trustedFolders.json", object{w.project: "TRUST_FOLDER"})
			w.writeJSON(".gemini/settings.json", object{
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"privacy":  object{"usageStatisticsEnabled": false},
				"tools":    object{"useRipgrep": false},
			})
		},
		command: func(prompt string) []string {
			return []string{"gemini", "--yolo", "--model", "gemini-3.1-pro-preview", "--prompt", prompt}
		},
		load:  func(skill string) call { return call{"activate_skill", object{"name": skill}} },
		read:  func(path string) call { return call{"read_file", object{"file_path": path}} },
		shell: func(command string) call { return call{"run_shell_command", object{"command": command}} },
	})
}
