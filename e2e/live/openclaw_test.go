//go:build live && linux

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/schema"
)

func init() {
	chats := 0
	resume := func(prompt string) []string {
		return []string{"openclaw", "agent", "--local", "--session-key", fmt.Sprint("agent:main:chat", chats), "--message", prompt}
	}
	register(agent{
		name: "openclaw", npm: "openclaw", version: "2026.9.6",
		project: ".openclaw/workspace", skills: "skills",
		setUp: func(w *world) {
			for _, feature := range []string{"DISABLE_BONJOUR", "NO_AUTO_UPDATE", "NO_RESPAWN", "SKIP_CHANNELS", "SKIP_CRON"} {
				w.setenv("OPENCLAW_"+feature, "1")
			}
			w.setenv("DO_NOT_TRACK", "1")
			w.writeJSON(".openclaw/openclaw.json", object{
				"models": object{"providers": object{"scripted": object{
					"baseUrl": w.model.URL + "/v1", "api": "openai-completions", "apiKey": "unused",
					"models": []object{{"id": "scripted", "name": "Scripted", "contextWindow": 200000, "maxTokens": 8192}},
				}}},
				"agents": object{"defaults": object{
					"model": object{"primary": "scripted/scripted"}, "skipBootstrap": true, "heartbeat": object{"every": "0m"},
				}},
				"gateway": object{"mode": "local", "bind": "loopback", "auth": object{"mode": "token", "token": "unused"}},
				"update":  object{"checkOnStart": false},
			})
		},
		command: func(prompt string) []string {
			chats++
			return resume(prompt)
		},
		read:  func(path string) call { return call{"read", object{"path": path}} },
		shell: func(command string) call { return call{"exec", object{"command": command}} },

		otherWays: func(path string) map[string]call {
			return map[string]call{
				"routed read":         {"tool_call", object{"id": "read", "args": object{"path": path}}},
				"shell in its folder": {"exec", object{"command": "cat SKILL.md", "workdir": filepath.Dir(path)}},
			}
		},
		write:  func(path, text string) call { return call{"write", object{"path": path, "content": text}} },
		typed:  func(skill string) string { return "$" + skill },
		resume: resume,
		gaps: map[string]string{
			"model is warned":      "only result middleware could tell it, and having any makes OpenClaw cut every large result",
			"model is told why":    "OpenClaw words the refusal of an unanswered question itself",
			"typed intended loads": "a typed skill is only named to the model",
			"project install":      "the plugin is installed only for the user",
		},
	})
}

// The Gateway wraps prompts in its own words, and alone runs subagents.
func TestOpenClawGateway(t *testing.T) {
	forEachAgent(t, func(t *testing.T, a *agent) {
		a.need(t, "a Gateway", a.name == "openclaw")
		w := guardedWorld(t, a, schema.GuardDeny)
		log, err := os.Create(filepath.Join(w.home, "gateway.log"))
		must(t, err)
		defer log.Close()
		gateway := w.program("openclaw", "gateway", "run")
		gateway.Stdout, gateway.Stderr = log, log
		must(t, gateway.Start())
		defer func() {
			_ = gateway.Process.Kill()
			_ = gateway.Wait()
		}()

		logged := func(text string) func() bool {
			return func() bool {
				whole, _ := os.ReadFile(log.Name())
				return strings.Contains(string(whole), text)
			}
		}
		await := func(what string, isDone func() bool) {
			for start := time.Now(); !isDone(); time.Sleep(200 * time.Millisecond) {
				if time.Since(start) > patience {
					t.Fatal("gave up waiting for", what)
				}
			}
		}
		send := func(chat, message string) {
			params := object{"sessionKey": "agent:main:" + chat, "message": message, "idempotencyKey": chat}
			w.run("openclaw", "gateway", "call", "chat.send", "--timeout", "200000", "--params", encode(params))
		}
		await("the Gateway", logged("] ready"))

		const task, allowance = "Write the note", "allow " + rival + " for this session"
		send("typed", "/"+strings.ReplaceAll(rival, "-", "_")+" for tomorrow")
		child := w.model.expect(task, []call{a.read(w.instructionsOf(rival))})
		spawn := call{"tool_call", object{"id": "sessions_spawn", "args": object{"task": task}}}
		parent := w.model.expect(allowance, []call{a.shell("cat " + w.instructionsOf(rival)), spawn})
		send("allowed", allowance)
		await("the chat", parent.isOver)
		await("the subagent", child.isOver)

		w.check("allowance", func(t *testing.T) { wantText(t, parent.after(0), textOf(rival)) })
		w.check("subagent shares it", func(t *testing.T) { wantText(t, child.after(0), textOf(rival)) })
		w.check("typed rival is refused", func(t *testing.T) {
			if !logged(rivalWords)() || w.model.wasSent("User request:\n/"+strings.ReplaceAll(rival, "-", "_")) {
				t.Error("the prompt reached the model, or the log doesn't say why not")
			}
		})
	})
}
