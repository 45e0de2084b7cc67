//go:build live && linux

package live

import (
	"fmt"
	"path/filepath"

	"github.com/skilltail/skilltail/schema"
)

const kimiCodeSettings = `default_model = "scripted"
telemetry = false

[providers.local]
type = "openai"
base_url = "%s/v1"
api_key = "unused"

[models.scripted]
provider = "local"
model = "scripted"
max_context_size = 128000
`

func init() {
	register(agent{
		name: "kimi-code", npm: "@moonshot-ai/kimi-code", version: "2.1.0",
		skills: ".kimi-code/skills",
		setUp: func(w *world) {
			w.setenv("KIMI_DISABLE_TELEMETRY", "1")
			w.setenv("KIMI_CODE_NO_AUTO_UPDATE", "1")
			w.write(".kimi-code/config.toml", fmt.Sprintf(kimiCodeSettings, w.model.URL))
		},
		command: func(prompt string) []string { return []string{"kimi", "-p", prompt} },
		load:    func(skill string) call { return call{"Skill", object{"skill": skill}} },
		read:    func(path string) call { return call{"Read", object{"path": path}} },
		shell:   func(command string) call { return call{"Bash", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"search":              {"Grep", object{"pattern": ".", "path": filepath.Dir(path), "output_mode": "content"}},
				"shell in its folder": {"Bash", object{"command": "cat SKILL.md", "cwd": filepath.Dir(path)}},
			}
		},
		write: func(path, text string) call { return call{"Write", object{"path": path, "content": text}} },
		delegate: func(prompt string) []call {
			return []call{{"Agent", object{"description": "A step", "prompt": prompt}}}
		},
		resume:   func(prompt string) []string { return []string{"kimi", "--continue", "-p", prompt} },
		personal: ".kimi-code/skills", winner: schema.ScopeProject,

		gaps: map[string]string{
			"typed":                     "only the terminal expands a typed skill, and no hook can keep it from the model",
			"model is warned":           "a hook can add nothing to a call that goes ahead",
			"model hears of the shadow": "what a hook says at a session's start is dropped",
			"project install":           "hooks are read only from the user's settings",
		},
	})
}
