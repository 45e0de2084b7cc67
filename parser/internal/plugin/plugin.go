// Package plugin is for agents that have JavaScript plugins and no command hooks.
// It holds both ends of the exchange between our plugins and the hook: hook.js
// describes the payloads and the replies.
package plugin

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
)

//go:embed hook.js
var common string

// Source returns one module that holds hook.js and an agent's script. It exports
// only what the script does, as an agent may take every export for a plugin.
func Source(script string) string {
	joins := func(line string) bool {
		return strings.HasPrefix(line, "export { ") || strings.HasPrefix(line, "import ") && strings.Contains(line, "/hook.js")
	}
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(common+script, "\r\n", "\n")))
	return strings.Join(slices.DeleteFunc(lines, joins), "")
}

// Dialect is what differs between the agents' payloads.
type Dialect struct {
	// Agent is the name that the plugin signs with.
	Agent string
	// Prompt returns what the person typed, and the skills that they called in it.
	// It reports false for a text that no person typed.
	Prompt func(text string) (typed string, skills []agent.Load, byPerson bool)
	// Tool gives the actions of a call that is about to run.
	Tool   func(call Call, sink agent.Sink)
	CanAsk bool
	Setup  func(agent.Host, agent.HookRequest) agent.HookSetup
}

// Call is a tool call as a plugin reports it.
type Call struct {
	ID, Tool string
	Cwd      string
	Input    jsonl.Value
	// SkillDir is the folder that a skill tool has read, where the plugin can tell.
	SkillDir string
}

// Hooks returns the agent's hooks.
func (d Dialect) Hooks() *agent.Hooks {
	return &agent.Hooks{
		Claim:     d.claim,
		NewParser: func(agent.Host) agent.Parser { return &parser{dialect: d} },
		Stage:     d.stage,
		Typed:     d.typed,
		CanAsk:    d.CanAsk,
		Respond:   d.respond,
		Setup:     d.Setup,
	}
}

func (d Dialect) claim(payload jsonl.Value) (string, agent.Certainty) {
	if !payload.Get("skilltail").Is(d.Agent) {
		return "", agent.NotMine
	}
	return payload.Get("session").Str(), agent.Certain
}

func (d Dialect) stage(payload jsonl.Value) agent.Stage {
	switch event := payload.Get("event"); {
	case event.Is("session"):
		return agent.StageSessionStart
	case event.Is("tool"):
		return agent.StageBeforeTool
	case !event.Is("prompt"):
		return agent.StageOther
	case len(d.typed(payload)) > 0:
		return agent.StageBeforeTyped
	}
	return agent.StagePrompt
}

func (d Dialect) typed(payload jsonl.Value) (names []string) {
	_, skills, _ := d.Prompt(payload.Get("prompt").Str())
	for _, skill := range skills {
		names = append(names, skill.Name)
	}
	return names
}

type reply struct {
	Deny  string `json:"deny,omitempty"`
	Ask   string `json:"ask,omitempty"`
	User  string `json:"user,omitempty"`
	Model string `json:"model,omitempty"`
}

func (d Dialect) respond(payload jsonl.Value, response agent.Response) []byte {
	answer := reply{User: response.ForUser, Model: response.ForModel}
	switch stage := d.stage(payload); {
	case response.Deny && stage == agent.StageBeforeTool:
		answer = reply{Deny: response.ToolReason(), User: response.ForUser}
	case response.Deny && stage == agent.StageBeforeTyped:
		reason := cmp.Or(response.ForUser, response.ToolReason())
		answer = reply{Deny: reason, User: reason}
	case stage == agent.StageBeforeTool:
		answer.Ask = response.Question
	}
	return agent.EncodeReply(answer)
}

// parser needs no memory, since a plugin reports nothing after a call.
type parser struct{ dialect Dialect }

func (p *parser) Parse(payload jsonl.Value, sink agent.Sink) {
	sink.Begin(agent.Record{
		Session: payload.Get("session").Str(),
		Thread:  payload.Get("thread").Str(),
		Cwd:     payload.Get("cwd").Str(),
	})
	switch event := payload.Get("event"); {
	case event.Is("prompt"):
		typed, skills, byPerson := p.dialect.Prompt(payload.Get("prompt").Str())
		if byPerson {
			sink.Prompt(typed)
		}
		for _, skill := range skills {
			sink.Load(skill)
		}
	case event.Is("tool"):
		p.dialect.Tool(Call{
			ID:       payload.Get("call").Str(),
			Tool:     payload.Get("tool").Str(),
			Cwd:      payload.Get("cwd").Str(),
			Input:    payload.Get("input"),
			SkillDir: payload.Get("skillDir").Str(),
		}, sink)
	}
}
