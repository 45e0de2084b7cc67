package kimicode_test

import (
	"maps"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/kimicode"
)

const typedText = "User activated the skill \"save\".\n\n" +
	`<skill-loaded name="save" source="project" dir="` + saveDir + `" args="a &quot;note&quot;">` + "\nThe body.\n</skill-loaded>"

func payload(event string, members ...fields) string {
	all := fields{"hook_event_name": event, "session_id": "session_1", "cwd": testhome.Repo, "client_type": "kimi_code_cli"}
	for _, more := range members {
		maps.Copy(all, more)
	}
	return testhome.JSONLine(all)
}

func hookLog() string {
	call := func(id, tool string, input fields) fields {
		return fields{"tool_call_id": id, "tool_name": tool, "tool_input": input}
	}
	save := fields{"skill": "save"}
	return payload("TurnStarted", fields{"origin_kind": "skill_activation", "prompt": typedText}) +
		payload("UserPromptSubmit", fields{"prompt": parts(typedText, "Use /skill:save")}) +
		payload("TurnStarted", fields{"origin_kind": "user", "prompt": "Use /skill:save"}) +
		payload("PreToolUse", call("c1", "Agent", fields{})) +
		payload("SubagentStart") +
		payload("PreToolUse", call("c2", "Skill", save)) +
		payload("SubagentStop") +
		payload("PostToolUse", call("c2", "Skill", save)) +
		payload("PostToolUse", call("c1", "Agent", fields{})) +
		payload("PostToolUse", call("c3", "Agent", fields{"run_in_background": true})) +
		payload("SubagentStart") +
		payload("PostToolUseFailure", call("c4", "Skill", save), fields{"error": fields{"message": "skilltail: No."}})
}

func TestHookPayloads(t *testing.T) {
	scantest.RunPayloads(t, shop(t, ""), hookLog()).Want(t, byUser, byUser, byTool+" subagent", "failure save tool denied")
}

func TestRespond(t *testing.T) {
	const denied = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"No."}}` + "\n"
	denial := agent.Response{Deny: true, ForModel: "No.", ForUser: "No. A fault."}
	warning := agent.Response{ForModel: "Mind.", ForUser: "Mind. A fault."}
	for _, c := range []struct {
		event    string
		response agent.Response
		want     string
	}{
		{"PreToolUse", denial, denied},
		{"UserPromptSubmit", denial, `{"message":"No."}` + "\n"},
		{"UserPromptSubmit", warning, `{"message":"Mind."}` + "\n"},
		{"UserPromptSubmit", agent.Response{}, ""}, // whatever is printed would reach the model
		{"PreToolUse", warning, ""},
		{"TurnStarted", denial, ""},
	} {
		sent := jsonl.Parse([]byte(payload(c.event, fields{"origin_kind": "skill_activation"})))
		if got := string(kimicode.Agent.Hooks.Respond(sent, c.response)); got != c.want {
			t.Errorf("%s, %+v: got %q, want %q", c.event, c.response, got, c.want)
		}
	}
}

func TestWordsForTheUserAloneNeverReachTheModel(t *testing.T) {
	reply := jsonl.Parse(kimicode.Agent.Hooks.Respond(jsonl.Parse([]byte(payload("UserPromptSubmit"))), agent.Response{ForUser: "private"}))
	if !reply.Get("message").IsString() || reply.MayHold([]string{"private"}) {
		t.Errorf("got %s", reply.Raw())
	}
}
