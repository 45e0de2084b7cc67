package qwen

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
	"github.com/skilltail/skilltail/schema"
)

type parser struct {
	// Command is the name in a typed /command whose expansion comes next.
	Command string `json:"command,omitempty"`
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	kind, parts := record.Get("type").Str(), record.Get("message", "parts")
	isCommand := kind == "system" && record.Get("subtype").Is("slash_command")
	isCompression := kind == "system" && record.Get("subtype").Is("chat_compression")
	isMessage := kind == "user" || kind == "assistant" || kind == "tool_result"
	if !isCommand && !isCompression && !isMessage || record.Get("forkedFrom").Exists() {
		return
	}
	at := agent.Record{
		Session: record.Get("sessionId").Str(),
		Time:    record.Get("timestamp").Time(),
		Cwd:     record.Get("cwd").Str(),
		Branch:  record.Get("gitBranch").Str(),
		Version: record.Get("version").Str(),
		Model:   record.Get("model").Str(),
	}
	if record.Get("isSidechain").Bool() {
		at.Thread = cmp.Or(record.Get("agentId").Str(), "sidechain")
	}
	if at.Session == "" {
		sink.Unreadable("a message has no sessionId")
		return
	}
	sink.Begin(at)
	id := cmp.Or(record.Get("uuid").Str(), record.Get("timestamp").Str())
	// A request that gave no answer may leave a record with its usage alone.
	if usage := record.Get("usageMetadata"); usage.Exists() {
		sink.Usage(agent.Usage{
			ID: id, Input: usage.Get("promptTokenCount").Int(), Cached: usage.Get("cachedContentTokenCount").Int(), Output: outputTokens(usage),
		})
		if !record.Get("message").Exists() {
			return
		}
	}
	switch {
	case isCommand:
		p.command(record.Get("systemPayload"), sink)
	case isCompression:
		sink.Compacted()
		for turn := range record.Get("systemPayload", "compressedHistory").Items() {
			geminifamily.RestoreSkills(turn.Get("parts"), "skill", "skill", sink)
		}
	case !parts.IsArray():
		sink.Unreadable("a record of type " + kind + " has no message.parts")
	case kind == "assistant":
		p.Command = ""
		answer(parts, at.Cwd, sink)
	case kind == "tool_result":
		results(parts, record.Get("toolCallResult"), sink)
	case at.Thread == "" && isFromPerson(record):
		p.typed(id, parts, sink)
	}
}

// outputTokens prefers the total, as only some providers count thoughts among the candidates.
func outputTokens(usage jsonl.Value) int64 {
	return max(usage.Get("candidatesTokenCount").Int(), usage.Get("totalTokenCount").Int()-usage.Get("promptTokenCount").Int())
}

func answer(parts jsonl.Value, cwd string, sink agent.Sink) {
	var texts []jsonl.Value
	for part := range parts.Items() {
		if call := part.Get("functionCall"); call.Exists() {
			toolCall(call.Get("id").Str(), call.Get("name").Str(), call.Get("args"), cwd, sink)
		} else if text := part.Get("text"); text.IsString() && !part.Get("thought").Bool() {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		sink.Reply(func() string {
			var reply strings.Builder
			for _, text := range texts {
				reply.WriteString(text.Str())
			}
			return reply.String()
		})
	}
}

func results(parts, summary jsonl.Value, sink agent.Sink) {
	found := false
	for part := range parts.Items() {
		reply := part.Get("functionResponse")
		id := cmp.Or(reply.Get("id").Str(), summary.Get("callId").Str())
		if !reply.Get("response").Exists() || id == "" {
			continue
		}
		found = true
		ending{
			id: id, tool: reply.Get("name").Str(), output: reply.Get("response", "output"), failure: reply.Get("response", "error"),
			errorType: summary.Get("errorType"), execution: summary.Get("executionStatus"), status: summary.Get("status"),
		}.give(sink)
	}
	if !found {
		sink.Unreadable("a tool_result has no functionResponse with an id")
	}
}

func isFromPerson(record jsonl.Value) bool {
	if provenance := record.Get("provenance"); provenance.Exists() {
		return provenance.Is("real_user")
	}
	return !record.Get("subtype").Exists()
}

// command handles a typed /command. Only interactive sessions record one.
func (p *parser) command(payload jsonl.Value, sink agent.Sink) {
	if !payload.Get("phase").Is("invocation") {
		return
	}
	p.Command = ""
	if typed := payload.Get("rawCommand").Str(); payload.Get("sentToModel").Bool() {
		sink.Prompt(typed)
		p.Command = commandName(typed)
	}
}

func (p *parser) typed(id string, parts jsonl.Value, sink agent.Sink) {
	command := p.Command
	p.Command = ""
	for part := range parts.Items() {
		text := part.Get("text")
		if dir := baseDir(text); dir != "" {
			line := typedLine(text.Str(), cmp.Or(command, dir[strings.LastIndexAny(dir, `/\`)+1:]))
			sink.Prompt(line)
			sink.Load(agent.Load{ID: id, Via: schema.ViaUser, Name: commandName(line), Dir: dir, Status: agent.Done})
			return
		}
		// What a command expands to was not typed, nor were the files that follow an @.
		switch head := strings.TrimSpace(text.Head(60)); {
		case strings.HasPrefix(head, "--- Content from referenced files"):
			return
		case command == "" && head != "":
			geminifamily.Wording.Give(text.Str(), sink)
		}
	}
}

// typedLine recovers what a person typed from an expanded skill. The command
// follows the body if it had arguments, and a last element repeats those.
func typedLine(expanded, likelyName string) string {
	start := strings.LastIndex(expanded, "<skill-args>")
	if start < 0 || !strings.HasSuffix(strings.TrimSpace(expanded), "</skill-args>") {
		return "/" + likelyName
	}
	args, _, _ := strings.Cut(expanded[start+len("<skill-args>"):], "</skill-args>")
	if end := strings.LastIndex(expanded[:start], " "+args+"\n"); end >= 0 {
		if name := commandName(expanded[strings.LastIndexByte(expanded[:end], '\n')+1 : end]); name != "" {
			likelyName = name
		}
	}
	return "/" + likelyName + " " + args
}

// commandName returns the name in "/name arguments", or "".
func commandName(line string) string {
	for word := range strings.FieldsSeq(line) {
		if name, ok := strings.CutPrefix(word, "/"); ok {
			return name
		}
		break
	}
	return ""
}
