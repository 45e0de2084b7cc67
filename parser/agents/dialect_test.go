package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

func TestDenialsBlockOnlyWhereTheAgentCan(t *testing.T) {
	const denied, blocked = `"permissionDecision":"deny","permissionDecisionReason":"model"`, `{"decision":"block","reason":"user"}`
	for _, c := range []struct {
		agent, payload string
		stage          agent.Stage
		reply, typed   string
	}{
		{"claude-code", `{"hook_event_name":"PreToolUse"}`, agent.StageBeforeTool, denied, ""},
		{"claude-code", `{"hook_event_name":"UserPromptExpansion"}`, agent.StageBeforeTyped, blocked, ""},
		{"claude-code", `{"hook_event_name":"SessionStart"}`, agent.StageSessionStart, `"additionalContext":"model"`, ""},
		{"qwen-code", `{"hook_event_name":"UserPromptExpansion"}`, agent.StageBeforeTyped, blocked, ""},
		{"codex", `{"hook_event_name":"UserPromptSubmit","prompt":"$a [$b](/s/SKILL.md) [$c](app://c)"}`, agent.StageBeforeTyped, blocked, "a b"},
		{"codex", `{"hook_event_name":"UserPromptSubmit","prompt":"hi"}`, agent.StagePrompt, `"systemMessage":"user"`, ""},
		{"gemini-cli", `{"hook_event_name":"BeforeTool"}`, agent.StageBeforeTool, `"decision":"deny","reason":"model"`, ""},
		{"copilot-cli", `{"toolName":"view"}`, agent.StageBeforeTool, denied, ""},
		{"copilot-cli", `{"toolName":"view","toolResult":{}}`, agent.StageOther, "", ""},
		{"copilot-cli", `{"hookName":"permissionRequest","toolName":"view"}`, agent.StageOther, "", ""},
		{"copilot-cli", `{"prompt":"/a now"}`, agent.StagePrompt, `{"additionalContext":"model"}`, "a"},
	} {
		hooks := All()[slices.IndexFunc(All(), func(a *agent.Agent) bool { return a.Name == c.agent })].Hooks
		payload := jsonl.Parse([]byte(c.payload))
		reply := string(hooks.Respond(payload, agent.Response{Deny: true, ForUser: "user", ForModel: "model"}))
		blocks := strings.Contains(reply, "ecision")
		if stage := hooks.Stage(payload); stage != c.stage || !strings.Contains(reply, c.reply) || blocks != stage.CanBlock() {
			t.Errorf("%s %s: stage %d, reply %s", c.agent, c.payload, stage, reply)
		}
		if warning := string(hooks.Respond(payload, agent.Response{ForUser: "user"})); strings.Contains(warning, "ecision") {
			t.Errorf("%s %s: a warning decides: %s", c.agent, c.payload, warning)
		}
		if hooks.Respond(payload, agent.Response{}) != nil {
			t.Errorf("%s %s: an empty response prints", c.agent, c.payload)
		}
		if hooks.Typed != nil && strings.Join(hooks.Typed(payload), " ") != c.typed {
			t.Errorf("%s %s: typed %q", c.agent, c.payload, hooks.Typed(payload))
		}
	}
}
