//go:build live && linux

package live

import (
	"path/filepath"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	command := func(prompt string) []string {
		return []string{"claude", "--permission-mode=default", "--allowedTools=Skill,Read,Grep,Bash,Write,Agent", "--print", prompt}
	}
	register(agent{
		name: "claude-code", npm: "@anthropic-ai/claude-code", version: "2.1.358",
		skills: ".claude/skills",
		setUp: func(w *world) {
			w.setenv("ANTHROPIC_BASE_URL", w.model.URL)
			w.setenv("ANTHROPIC_API_KEY", "unused")
			w.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
		},
		command: command,
		load:    func(skill string) call { return call{"Skill", object{"skill": skill}} },
		read:    func(path string) call { return call{"Read", object{"file_path": path}} },
		shell:   func(command string) call { return call{"Bash", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{"search": {"Grep", object{"pattern": ".", "path": filepath.Dir(path), "output_mode": "content"}}}
		},
		write: func(path, text string) call { return call{"Write", object{"file_path": path, "content": text}} },
		delegate: func(prompt string) []call {
			return []call{{"Agent", object{"description": "A step", "prompt": prompt, "run_in_background": false}}}
		},
		typed:    func(skill string) string { return "/" + skill },
		resume:   func(prompt string) []string { return append(command(prompt), "--continue") },
		personal: ".claude/skills", winner: schema.ScopePersonal,
	})
}
