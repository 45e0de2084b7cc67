package agents_test

import (
	"fmt"

	"github.com/skilltail/skilltail/parser/agents"
)

// An agent's Name is what events hold, and its Title is for people.
func ExampleAll() {
	for _, agent := range agents.All() {
		fmt.Printf("%s: %s\n", agent.Name, agent.Title)
	}
	// Output:
	// claude-code: Claude Code
	// codex: Codex
	// copilot-cli: Copilot CLI
	// qwen-code: Qwen Code
	// opencode: OpenCode
	// gemini-cli: Gemini CLI
	// kimi-code: Kimi Code
	// kimi-cli: Kimi CLI
	// pi: pi
	// openclaw: OpenClaw
	// cursor: Cursor
}
