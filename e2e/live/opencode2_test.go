//go:build live && linux

package live

import (
	"path/filepath"
	"strings"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	// Without --standalone, a server would outlive its home.
	command := func(prompt string) []string {
		return append([]string{"opencode", "run", "--standalone"}, strings.Fields(prompt)...)
	}
	register(agent{
		name: "opencode", npm: "@opencode/cli", version: "2.2.5",
		skills:  ".opencode/skills",
		setUp:   setUpOpenCode,
		command: command,
		load:    func(skill string) call { return call{"skill", object{"id": skill}} },
		read:    func(path string) call { return call{"read", object{"path": path}} },
		shell:   func(command string) call { return call{"shell", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"search":              {"grep", object{"pattern": ".", "path": filepath.Dir(path)}},
				"shell in its folder": {"shell", object{"command": "cat SKILL.md", "workdir": filepath.Dir(path)}},
			}
		},
		write: func(path, text string) call { return call{"write", object{"path": path, "content": text}} },
		delegate: func(prompt string) []call {
			return []call{{"subagent", object{"description": "A step", "prompt": prompt, "agent": "general"}}}
		},
		resume:   func(prompt string) []string { return command("--continue " + prompt) },
		personal: ".config/opencode/skills", winner: schema.ScopeProject,

		gaps: map[string]string{
			"typed":                     "the plugin doesn't check a skill that the user picks",
			"model hears of the shadow": "no winner is known before a load",
		},
	})
}
