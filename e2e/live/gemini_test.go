//go:build live && linux

package live

import (
	"os"
	"path/filepath"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	command := func(prompt string) []string {
		return []string{"gemini", "--yolo", "--model", "gemini-3.1-pro-preview", "--prompt", prompt}
	}
	register(agent{
		name: "gemini-cli", npm: "@google/gemini-cli", version: "0.72.0",
		skills: ".gemini/skills",
		setUp: func(w *world) {
			w.setenv("GOOGLE_GEMINI_BASE_URL", w.model.URL)
			w.setenv("GEMINI_API_KEY", "unused")
			w.setenv("GEMINI_CLI_NO_RELAUNCH", "true")
			w.writeJSON(".gemini/trustedFolders.json", object{w.project: "TRUST_FOLDER"})
			// It reads a hidden personal copy only once the user has added the folder.
			personal := filepath.Join(w.home, w.agent.personal)
			must(w.t, os.MkdirAll(personal, 0o755))
			w.writeJSON(".gemini/settings.json", object{
				"context":  object{"includeDirectories": []string{personal}},
				"security": object{"auth": object{"selectedType": "gemini-api-key"}},
				"privacy":  object{"usageStatisticsEnabled": false},
				"tools":    object{"useRipgrep": false},
			})
		},
		command: command,
		load:    func(skill string) call { return call{"activate_skill", object{"name": skill}} },
		read:    func(path string) call { return call{"read_file", object{"file_path": path}} },
		shell:   func(command string) call { return call{"run_shell_command", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"search":              {"grep_search", object{"pattern": ".", "dir_path": filepath.Dir(path)}},
				"shell in its folder": {"run_shell_command", object{"command": "cat SKILL.md", "dir_path": filepath.Dir(path)}},
			}
		},
		write: func(path, text string) call { return call{"write_file", object{"file_path": path, "content": text}} },
		delegate: func(prompt string) []call {
			return []call{{"invoke_agent", object{"agent_name": "generalist", "prompt": prompt}}}
		},
		resume:   func(prompt string) []string { return append(command(prompt), "--resume=latest") },
		personal: ".gemini/skills", winner: schema.ScopeProject,

		gaps: map[string]string{"typed": "only the terminal expands a typed skill"},
	})
}
