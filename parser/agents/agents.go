// Package agents is the registry of supported agents, and the only package
// that imports theirs.
package agents

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/internal/claudecode"
	"github.com/skilltail/skilltail/parser/internal/codex"
	"github.com/skilltail/skilltail/parser/internal/copilot"
	"github.com/skilltail/skilltail/parser/internal/cursor"
	"github.com/skilltail/skilltail/parser/internal/gemini"
	"github.com/skilltail/skilltail/parser/internal/kimicli"
	"github.com/skilltail/skilltail/parser/internal/kimicode"
	"github.com/skilltail/skilltail/parser/internal/openclaw"
	"github.com/skilltail/skilltail/parser/internal/opencode"
	"github.com/skilltail/skilltail/parser/internal/pi"
	"github.com/skilltail/skilltail/parser/internal/qwen"
)

// All returns every built-in agent. To add one, add a line here.
func All() []*agent.Agent {
	return []*agent.Agent{
		claudecode.Agent,
		codex.Agent,
		copilot.Agent,
		qwen.Agent,
		opencode.Agent,
		gemini.Agent,
		kimicode.Agent,
		kimicli.Agent,
		pi.Agent,
		openclaw.Agent,
		cursor.Agent,
	}
}
