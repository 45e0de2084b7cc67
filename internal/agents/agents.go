// Package agents is the registry of supported agents, and the only package
// that imports theirs.
package agents

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/agents/claudecode"
)

// All returns every agent. To add one, add a line here.
func All() []*agent.Agent {
	return []*agent.Agent{
		claudecode.Agent,
	}
}
