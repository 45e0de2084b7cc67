//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

const codexSettings = `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
analytics.enabled = false
features = {apps = false, plugins = false, daemon_auto_start = false}
model_providers.scripted = {name = "scripted", wire_api = "responses", base_url = %q}
projects.%q.trust_level = "trusted"
`

func codexConfig(w *world) string { return fmt.Sprintf(codexSettings, w.model.URL+"/v1", w.project) }

// trustCodexHooks stores what the user's review of the hooks would: the hash that Codex gives for each.
func trustCodexHooks(w *world) {
	server := w.program("codex", "app-server")
	requests, err := server.StdinPipe()
	must(w.t, err)
	replies, err := server.StdoutPipe()
	must(w.t, err)
	must(w.t, server.Start())
	fmt.Fprintln(requests, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "live", "version": "1"}}}`)
	fmt.Fprintln(requests, `{"id": 2, "method": "hooks/list", "params": {}}`)
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for decoder := json.NewDecoder(replies); reply.ID != 2; {
		must(w.t, decoder.Decode(&reply))
	}
	must(w.t, requests.Close())
	must(w.t, server.Wait())

	config := codexConfig(w)
	for _, folder := range reply.Result.Data {
		for _, hook := range folder.Hooks {
			config += fmt.Sprintf("hooks.state.%q.trusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
	w.write(".codex/config.toml", config)
}

// codexScript calls one tool in code mode, as Codex's default model does.
func codexScript(tool string, input any) call {
	return call{"exec", object{freeform: fmt.Sprintf("text(await tools.%s(%s));", tool, encode(input))}}
}

func init() {
	register(agent{
		name: "codex", npm: "@openai/codex", version: "0.177.3",
		skills: ".agents/skills",
		setUp: func(w *world) {
			w.write(".codex/config.toml", codexConfig(w))
		},
		afterInstall: trustCodexHooks,
		command:      func(prompt string) []string { return []string{"codex", "exec", prompt} },
		shell:        func(command string) call { return codexScript("exec_command", object{"cmd": command}) },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"direct shell":        {"exec_command", object{"cmd": "cat " + path}},
				"shell in its folder": codexScript("exec_command", object{"cmd": "cat SKILL.md", "workdir": filepath.Dir(path)}),
			}
		},
		write: func(path, text string) call {
			return codexScript("apply_patch", fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch", path, text))
		},
		delegate: func(prompt string) []call {
			return []call{
				{"collaboration.spawn_agent", object{"task_name": "step", "message": prompt, "fork_turns": "none"}},
				{"collaboration.wait_agent", object{"timeout_ms": 60000}},
			}
		},
		typed:  func(skill string) string { return "$" + skill },
		resume: func(prompt string) []string { return []string{"codex", "exec", "resume", "--last", prompt} },

		gaps: map[string]string{"user is told why": "codex exec says that a hook blocked the prompt, and leaves out the reason"},
	})
}
