package kimicode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/schema"
)

// This file handles the messages in the user's role. Their origin tells who wrote them.

// maxOpenCalls bounds the state where calls never end, as in a cancelled turn.
const maxOpenCalls = 64

type skillCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (p *parser) message(record jsonl.Value, sink agent.Sink) {
	message := record.Get("message")
	origin := message.Get("origin")
	switch {
	case !message.Get("role").IsString():
		sink.Unreadable("a context.append_message has no message.role")
		return
	case !record.Get("time").Exists() && !origin.Exists():
		// History that was imported from Kimi CLI counts in that program's own log.
		sink.Begin(agent.Record{})
		return
	case origin.Get("kind").Is("hook_result") && origin.Get("blocked").Bool():
		p.Blocked = true
		return
	}
	wasBlocked := p.Blocked
	p.Blocked = false
	if !message.Get("role").Is("user") || !p.begin(record, "", sink) {
		return
	}
	kind := cmp.Or(origin.Get("kind").Str(), "user")
	if kind == "skill_activation" && !origin.Get("trigger").Is("user-slash") {
		p.loaded(origin, sink)
		return
	}

	// Whatever else a subagent has of these kinds was copied from the agent that forked it.
	if p.Thread != "" {
		return
	}
	content := message.Get("content")
	switch kind {
	case "user":
		if wasBlocked {
			p.refused(origin.Get("skillActivations"), sink)
		} else {
			prompt(content, origin.Get("skillActivations"), sink)
		}
	case "skill_activation":
		sink.Prompt(command(origin.Get("skillName").Str(), origin.Get("skillArgs").Str()))
		sink.Load(typedLoad(origin))
	case "plugin_command":
		name := origin.Get("pluginId").Str() + ":" + origin.Get("commandName").Str()
		sink.Prompt(command(name, origin.Get("commandArgs").Str()))
	case "hook_result":
		sink.Injected(string(record.Get("time").Raw()), kimifamily.Text(content))
	case "injection":
		// It is put back after each compaction, which is no new use.
		const pluginStart = "plugin_session_start"
		if origin.Get("variant").Is(pluginStart) {
			sink.Injected(pluginStart, kimifamily.Text(content))
		}
	}
}

// prompt gives what was typed. Each skill that it names has put a part before it.
func prompt(content, activations jsonl.Value, sink agent.Sink) {
	if !content.IsArray() {
		sink.Unreadable("a user's message has no list of content")
		return
	}
	named := slices.Collect(activations.Items())
	texts := kimifamily.Texts(content)
	kimifamily.Wording.Give(strings.Join(texts[min(len(named), len(texts)):], "\n"), sink)
	for _, activation := range named {
		sink.Load(typedLoad(activation))
	}
}

// refused is for a prompt that a hook stopped. It starts no turn, and so asks for nothing.
func (p *parser) refused(activations jsonl.Value, sink agent.Sink) {
	for activation := range activations.Items() {
		load := typedLoad(activation)
		kept := load
		kept.ID += " kept"
		p.Kept = appendBounded(p.Kept, kept)
		load.Status = agent.Denied
		sink.Load(load)
	}
}

func (p *parser) sendKept(sink agent.Sink) {
	for _, load := range p.Kept {
		sink.Load(load)
	}
	p.Kept = nil
}

func command(name, arguments string) string { return strings.TrimSpace("/" + name + " " + arguments) }

func typedLoad(activation jsonl.Value) agent.Load {
	load := activatedCopy(activation)
	load.ID = activation.Get("activationId").Str()
	load.Via = schema.ViaUser
	return load
}

func activatedCopy(activation jsonl.Value) agent.Load {
	return agent.Load{
		Name:   activation.Get("skillName").Str(),
		Dir:    skillDir(activation.Get("skillPath").Str()),
		Scope:  scopeOf(activation.Get("skillSource").Str()),
		Status: agent.Done,
	}
}

// scopeOf gives none for "extra", which is a plugin or a configured folder.
func scopeOf(source string) schema.Scope {
	switch source {
	case "project":
		return schema.ScopeProject
	case "user":
		return schema.ScopePersonal
	case "builtin":
		return schema.ScopeBundled
	}
	return ""
}

func (p *parser) awaitText(call skillCall) {
	if !slices.Contains(p.Loading, call) {
		p.Loading = appendBounded(p.Loading, call)
	}
}

func (p *parser) expectNoText(id string) {
	p.Loading = slices.DeleteFunc(p.Loading, func(call skillCall) bool { return call.ID == id })
}

// loaded names the copy that answered a Skill call. The text has no call id, so
// it is paired by name. With no such call, it is a repeat or a forked agent's copy.
func (p *parser) loaded(activation jsonl.Value, sink agent.Sink) {
	load := activatedCopy(activation)
	i := slices.IndexFunc(p.Loading, func(call skillCall) bool { return strings.EqualFold(call.Name, load.Name) })
	if i >= 0 {
		load.ID = p.Loading[i].ID
		p.Loading = slices.Delete(p.Loading, i, i+1)
		sink.Load(load)
	}
}

func appendBounded[T any](open []T, call T) []T {
	return append(open[max(0, len(open)+1-maxOpenCalls):], call)
}
