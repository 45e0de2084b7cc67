package cursor_test

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/cursor"
)

// payload has the session id and transcript path by which Claude Code's are known.
func payload(event string, members fields) string {
	members["hook_event_name"] = event
	members["conversation_id"] = "s"
	members["session_id"] = "s"
	members["generation_id"] = "g"
	members["transcript_path"] = chat
	members["workspace_roots"] = []string{testhome.Repo}
	return testhome.JSONLine(members)
}

func hookLog() string {
	reading := fields{"tool_name": "Read", "tool_use_id": "r\n1", "tool_input": fields{"file_path": skillDir + "/SKILL.md"}}
	command := func(id string) fields {
		return fields{"tool_name": "Shell", "tool_use_id": id, "tool_input": fields{"command": "cat .cursor/skills/save/guide.md"}}
	}
	return payload("beforeSubmitPrompt", fields{"prompt": "Hello"}) +
		payload("preToolUse", reading) +
		payload("beforeReadFile", fields{"file_path": skillDir + "/SKILL.md", "content": "ours"}) +
		payload("postToolUse", reading) +
		payload("preToolUse", command("never ends")) +
		payload("postToolUse", command("c"))
}

func TestHookPayloads(t *testing.T) {
	result := scantest.RunPayloads(t, shop(t, ""), hookLog())
	result.Want(t, byRead, "use save shell resource"+where)
	if got := result.Sessions[0].Agent; got != "cursor" {
		t.Errorf("the session is taken for %s's", got)
	}
}

func TestReplies(t *testing.T) {
	denial := agent.Response{Deny: true, ForUser: "U", ForModel: "M"}
	warning := agent.Response{ForUser: "U", ForModel: "M"}
	for _, c := range []struct {
		event, prompt string
		response      agent.Response
		want          string
	}{
		{"preToolUse", "", denial, `{"permission":"deny","user_message":"U","agent_message":"M"}`},
		{"beforeReadFile", "", denial, `{"permission":"deny","user_message":"U","agent_message":"M"}`},
		{"preToolUse", "", warning, `{"user_message":"U","agent_message":"M"}`},
		{"beforeSubmitPrompt", "/save now", denial, `{"continue":false,"user_message":"U"}`},
		{"beforeSubmitPrompt", "/tmp/x is full", denial, `{"user_message":"U"}`},
		{"sessionStart", "", warning, `{"user_message":"U","additional_context":"M"}`},
		{"stop", "", warning, ""},
	} {
		got := cursor.Agent.Hooks.Respond(jsonl.Parse([]byte(payload(c.event, fields{"prompt": c.prompt}))), c.response)
		if strings.TrimSpace(string(got)) != c.want {
			t.Errorf("%s %s: got %s, want %s", c.event, c.prompt, got, c.want)
		}
	}
}
