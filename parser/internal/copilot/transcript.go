package copilot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// maxRemembered bounds the calls that a parser keeps to pair records up.
const maxRemembered = 32

type parser struct {
	// Only a session's start and resumption carry these.
	Session string `json:"session,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	Version string `json:"version,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Remote  string `json:"remote,omitempty"`
	// Model is the one selected, for releases whose answers don't name theirs.
	Model string `json:"model,omitempty"`

	// Calls are the latest calls of the skill tool, oldest first.
	Calls []skillCall `json:"calls,omitempty"`
	// Listed is set once the offered skills are known.
	Listed bool `json:"listed,omitempty"`
	// Metered is set where requests have usage records of their own.
	Metered bool `json:"metered,omitempty"`

	record agent.Record
}

// skillCall ties a call to the record that names its copy, which has no call id.
type skillCall struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Thread string `json:"thread,omitempty"`
	// Completed and Invoked are the ids of the records that followed it.
	Completed string `json:"completed,omitempty"`
	Invoked   string `json:"invoked,omitempty"`
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	kind, data := record.Get("type").Str(), record.Get("data")
	var handle func(record, data jsonl.Value, sink agent.Sink)
	var model string
	var forked time.Time
	switch kind {
	case "session.start", "session.resume":
		p.Session = cmp.Or(data.Get("sessionId").Str(), p.Session)
		p.Version = cmp.Or(data.Get("copilotVersion").Str(), p.Version)
		p.Cwd = cmp.Or(data.Get("context", "cwd").Str(), p.Cwd)
		p.Branch = cmp.Or(data.Get("context", "branch").Str(), p.Branch)
		p.Model = cmp.Or(data.Get("selectedModel").Str(), p.Model)
		if kind == "session.start" {
			p.Remote = remoteOf(data.Get("context"))
		}
	case "session.context_changed":
		p.Cwd = cmp.Or(data.Get("cwd").Str(), p.Cwd)
	case "session.model_change":
		p.Model = data.Get("newModel").Str()
	case "session.info":
		// A fork's copies end with this notice. The original gets one in other words.
		if !data.Get("infoType").Is("fork") || !strings.HasPrefix(data.Get("message").Str(), "Forked from ") {
			return
		}
		forked = record.Get("timestamp").Time()
	case "system.message":
		handle = p.systemPrompt
	case "user.message":
		handle = prompt
	case "hook.end":
		if !opensContext(data) {
			return
		}
		handle = injected
	case "assistant.message":
		handle, model = p.reply, cmp.Or(data.Get("model").Str(), p.Model)
	case "session.usage_record":
		handle = p.usage
	case "session.compaction_complete":
		handle = p.compacted
	case "tool.execution_start":
		handle = p.started
	case "tool.execution_complete":
		handle = p.completed
	case "skill.invoked", "skill.invoked_ref":
		handle = p.invoked
	default:
		return
	}
	if p.Session == "" {
		sink.Unreadable("no session.start record gives the session's id")
		return
	}
	p.record = agent.Record{
		Session: p.Session, Cwd: p.Cwd, Version: p.Version, Branch: p.Branch, Remote: p.Remote,
		ID: record.Get("id"), Forked: forked,
		Thread: cmp.Or(record.Get("agentId").Str(), data.Get("parentToolCallId").Str()),
		Time:   record.Get("timestamp").Time(),
		Model:  model,
	}
	if sink.Begin(p.record); handle != nil {
		handle(record, data, sink)
	}
}

// remoteOf returns the URL of a session's repository on GitHub, or "". For other
// hosts, the name that Copilot records is not the remote's path.
func remoteOf(context jsonl.Value) string {
	name := context.Get("repository").Str()
	if !context.Get("hostType").Is("github") || strings.Count(name, "/") != 1 {
		return ""
	}
	return "https://" + cmp.Or(context.Get("repositoryHost").Str(), "github.com") + "/" + name
}

func (p *parser) reply(record, data jsonl.Value, sink agent.Sink) {
	if content := data.Get("content"); content.IsString() && !content.Is("") {
		sink.Reply(content.Str)
	}
	if output := data.Get("outputTokens"); output.Exists() && !p.Metered {
		sink.Usage(agent.Usage{ID: record.Get("id").Str(), Output: output.Int()})
	}
}

func (p *parser) compacted(record, data jsonl.Value, sink agent.Sink) {
	p.usage(record, data, sink)
	if data.Get("success").Bool() {
		sink.Compacted()
	}
}

func (p *parser) usage(record, data jsonl.Value, sink agent.Sink) {
	counts := data.Get("usage")
	if counts.Exists() {
		p.Metered = true
	} else {
		counts = data.Get("compactionTokensUsed")
	}
	sink.Usage(agent.Usage{
		ID:    record.Get("id").Str(),
		Input: counts.Get("inputTokens").Int(), Cached: counts.Get("cacheReadTokens").Int(), Output: counts.Get("outputTokens").Int(),
	})
}

func (p *parser) systemPrompt(_, data jsonl.Value, sink agent.Sink) {
	if p.Listed || p.record.Thread != "" {
		return
	}
	var list agent.Listing
	for _, entry := range strings.Split(element(data.Get("content").Str(), "available_skills"), "<skill>")[1:] {
		list.Skills = append(list.Skills, agent.Listed{Name: element(entry, "name"), Described: element(entry, "description") != ""})
	}
	if p.Listed = len(list.Skills) > 0; p.Listed {
		sink.Listing(list)
	}
}

// element returns the text in the first whole element of a name, or "".
func element(text, name string) string {
	before, _, closed := strings.Cut(text, "</"+name+">")
	start := strings.LastIndex(before, "<"+name+">")
	if !closed || start < 0 {
		return ""
	}
	return strings.TrimSpace(before[start+len(name)+len("<>"):])
}

func (p *parser) call(id string) int {
	return slices.IndexFunc(p.Calls, func(c skillCall) bool { return c.ID == id })
}

func (p *parser) started(_, data jsonl.Value, sink agent.Sink) {
	id, tool, input := data.Get("toolCallId").Str(), data.Get("toolName").Str(), data.Get("arguments")
	if id == "" || tool == "" {
		sink.Unreadable("a tool.execution_start has no toolCallId or no toolName")
		return
	}
	if tool == skillTool && p.call(id) < 0 {
		p.Calls = remember(p.Calls, skillCall{ID: id, Name: input.Get("skill").Str(), Thread: p.record.Thread})
	}
	if !data.Get("mcpServerName").Exists() {
		toolCall(id, tool, input, sink)
	}
}

func remember[T any](latest []T, item T) []T {
	return append(latest[max(len(latest)+1-maxRemembered, 0):], item)
}

func (p *parser) completed(record, data jsonl.Value, sink agent.Sink) {
	id := data.Get("toolCallId").Str()
	if id == "" || !data.Get("success").Exists() {
		sink.Unreadable("a tool.execution_complete has no toolCallId or no success")
		return
	}
	result, succeeded := success(id, data.Get("result", "content")), data.Get("success").Bool()
	if code := data.Get("error", "code"); code.Is("denied") || code.Is("rejected") {
		result.Status = agent.Denied
	} else if !succeeded {
		result.Status, result.Output = agent.Failed, data.Get("error", "message").Str
	} else if data.Get("shellExecution", "exitCode").Int() != 0 {
		result.Status = agent.Failed
	}
	if i := p.call(id); i >= 0 && succeeded {
		p.Calls[i].Completed = record.Get("id").Str()
	} else if i >= 0 {
		p.Calls = slices.Delete(p.Calls, i, i+1)
	}
	sink.Result(result)
}

func (p *parser) invoked(record, data jsonl.Value, sink agent.Sink) {
	load := agent.Load{ID: record.Get("id").Str(), Via: schema.ViaUser, Name: data.Get("name").Str(), Status: agent.Done, Scope: scopeOf(data)}
	if file := data.Get("path").Str(); load.Scope != schema.ScopeBundled {
		load.Dir, load.Folderless = file[:max(strings.LastIndexAny(file, `/\`), 0)], file == ""
	}
	switch trigger := data.Get("trigger"); {
	case trigger.Is("user-invoked"):
		load.BeforePrompt = true
	case trigger.Is("context-load"):
		load.Via = schema.ViaPreload
	default:
		// Early releases name no trigger. A load that no call explains was typed.
		if call := p.caller(record, load.Name); call != nil {
			call.Invoked, load.ID, load.Via = load.ID, call.ID, schema.ViaTool
			p.record.Thread = call.Thread
			sink.Begin(p.record)
		} else if trigger.Exists() {
			load.Via = schema.ViaTool
		}
	}
	sink.Load(load)
}

// caller finds the call behind a skill.invoked record. A record's parent is just
// the line before it, so with parallel calls the name tells more.
func (p *parser) caller(record jsonl.Value, name string) *skillCall {
	id, parent := record.Get("id"), record.Get("parentId")
	for _, matches := range []func(skillCall) bool{
		func(c skillCall) bool { return id.Is(c.Invoked) },
		func(c skillCall) bool { return c.Invoked == "" && c.Name == name && parent.Is(c.Completed) },
		func(c skillCall) bool { return c.Invoked == "" && c.Name == name && c.Thread == p.record.Thread },
		func(c skillCall) bool { return c.Invoked == "" && parent.Is(c.Completed) },
	} {
		for i, call := range slices.Backward(p.Calls) {
			if matches(call) {
				return &p.Calls[i]
			}
		}
	}
	return nil
}

// scopeOf leaves a repository's skills to their path, which tells nested ones apart.
func scopeOf(data jsonl.Value) schema.Scope {
	switch source := data.Get("source").Str(); {
	case source == "plugin" || data.Get("pluginName").Str() != "":
		return schema.ScopePlugin
	case source == "builtin":
		return schema.ScopeBundled
	case strings.HasPrefix(source, "personal-"):
		return schema.ScopePersonal
	}
	return ""
}
