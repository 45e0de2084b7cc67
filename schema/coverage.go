package schema

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// GuardState says whether an agent on a machine would call the guard.
type GuardState string

// The states. GuardStateBroken is installed, but its program is gone or can't
// be run. GuardStateDisabled is installed where the agent's settings turn hooks
// off. GuardStateUnknown is where the agent's settings don't tell.
const (
	GuardStateReady    GuardState = "ready"
	GuardStateMissing  GuardState = "missing"
	GuardStateBroken   GuardState = "broken"
	GuardStateDisabled GuardState = "disabled"
	GuardStateUnknown  GuardState = "unknown"
)

// Guards lists agents with their guard's state, as "claude-code=ready
// codex=missing". It is text so that heartbeats can be compared.
type Guards string

// NoAgents is the Guards of a machine with no agent that the guard can serve.
const NoAgents Guards = "none"

// GuardsOf lists the states in the order of their agents' names.
func GuardsOf(states map[string]GuardState) Guards {
	if len(states) == 0 {
		return NoAgents
	}
	var pairs []string
	for _, agent := range slices.Sorted(maps.Keys(states)) {
		pairs = append(pairs, agent+"="+string(states[agent]))
	}
	return Guards(strings.Join(pairs, " "))
}

// All yields each agent's name and state.
func (g Guards) All() iter.Seq2[string, GuardState] {
	return func(yield func(string, GuardState) bool) {
		if g == NoAgents {
			return
		}
		for pair := range strings.FieldsSeq(string(g)) {
			agent, state, _ := strings.Cut(pair, "=")
			if !yield(agent, GuardState(state)) {
				return
			}
		}
	}
}

func (g Guards) check(c *checker) {
	c.text("guards", string(g))
	for agent, state := range g.All() {
		c.required("guards' agent", agent)
		oneOf(c, "guards' state", state, GuardStateReady, GuardStateMissing, GuardStateBroken, GuardStateDisabled, GuardStateUnknown)
	}
}
