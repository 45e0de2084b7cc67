//go:build live && linux

package live

import "fmt"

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
	})
}
