//go:build live && linux

package live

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
	})
}
