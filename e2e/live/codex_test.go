//go:build live && linux

package live

import "fmt"

const codexSettings = `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
analytics.enabled = false
features = {apps = false, plugins = false, daemon_auto_start = false}
model_providers.scripted = {name = "scripted", wire_api = "responses", base_url = %q}
projects.%q.trust_level = "trusted"
`

func init() {
	register(agent{
		name: "codex", npm: "@openai/codex", version: "0.177.3",
		skills: ".agents/skills",
		setUp: func(w *world) {
			w.write(".codex/config.toml", fmt.Sprintf(codexSettings, w.model.URL+"/v1", w.project))
		},
		// The flag stands for the user trusting the hooks, which takes a terminal.
		command: func(prompt string) []string {
			return []string{"codex", "exec", "--dangerously-bypass-hook-trust", prompt}
		},
		shell: func(command string) call { return call{"exec_command", object{"cmd": command}} },
	})
}
