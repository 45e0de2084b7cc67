package pifamily

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Text gives the text of a message's content, which is a string or a list of blocks.
func Text(content jsonl.Value) agent.Text {
	return func() string {
		if content.IsString() {
			return content.Str()
		}
		var texts []string
		for block := range content.Items() {
			if block.Get("type").Is("text") {
				texts = append(texts, block.Get("text").Str())
			}
		}
		return strings.Join(texts, "\n")
	}
}

// Usage gives the tokens of one request, if they were recorded.
func Usage(id string, usage jsonl.Value, sink agent.Sink) {
	if !usage.IsObject() {
		return
	}
	cached := usage.Get("cacheRead").Int()
	sink.Usage(agent.Usage{
		ID:     id,
		Input:  usage.Get("input").Int() + cached + usage.Get("cacheWrite").Int(),
		Cached: cached,
		Output: usage.Get("output").Int(),
	})
}

// ToolCall is the model's request to run a tool. It has an id and a name.
type ToolCall struct {
	ID, Name  string
	Arguments jsonl.Value
}

// Answer gives the usage and the reply of a message with the role "assistant",
// and hands each of its tool calls to follow. The id is the entry's.
func Answer(id string, message jsonl.Value, sink agent.Sink, follow func(ToolCall)) {
	Usage(id, message.Get("usage"), sink)
	content := message.Get("content")
	if !content.IsArray() && !content.IsString() {
		sink.Unreadable("an assistant message has no content")
		return
	}

	// A request that broke off may leave half a call, which was never run.
	stop := message.Get("stopReason")
	brokeOff := stop.Is("error") || stop.Is("aborted")
	hasText := content.IsString()
	for block := range content.Items() {
		kind := block.Get("type")
		hasText = hasText || kind.Is("text")
		if !kind.Is("toolCall") {
			continue
		}
		call := ToolCall{ID: block.Get("id").Str(), Name: block.Get("name").Str(), Arguments: block.Get("arguments")}
		if call.ID != "" && call.Name != "" {
			follow(call)
		} else if !brokeOff {
			sink.Unreadable("a toolCall has no id or no name")
		}
	}
	if hasText {
		sink.Reply(Text(content))
	}
}

// Path returns the call's "path" as the tools take it: it may be a file URL, or
// have the @ with which a person mentions a file.
func (c ToolCall) Path() string {
	return paths.FromFileURL(strings.TrimPrefix(c.Arguments.Get("path").Str(), "@"))
}

// OnFile gives a call that does op to the file in its "path", as read, write and edit do.
func (c ToolCall) OnFile(op agent.Op, sink agent.Sink) {
	file := c.Path()
	if file == "" {
		sink.Misfit(agent.Misfit{ID: c.ID, Cause: "a " + c.Name + " call has no path"})
		return
	}
	sink.Call(agent.Call{ID: c.ID, Op: op, Paths: []string{file}})
}

// InShell gives a call that runs its "command" in a shell. Dir is empty for the session's folder.
func (c ToolCall) InShell(op agent.Op, dir string, sink agent.Sink) {
	command := c.Arguments.Get("command")
	if !command.IsString() {
		sink.Misfit(agent.Misfit{ID: c.ID, Cause: "a " + c.Name + " call has no command"})
		return
	}
	sink.Call(agent.Call{ID: c.ID, Op: op, Command: command.Str(), Dir: dir})
}

// Result reads a message with the role "toolResult" as Done or Failed, for the
// agent to refine. It reports one that names no call as unreadable, and returns false.
func Result(message jsonl.Value, sink agent.Sink) (agent.Result, bool) {
	content := message.Get("content")
	result := agent.Result{ID: message.Get("toolCallId").Str(), Status: agent.Done, Output: Text(content), Source: content}
	if result.ID == "" {
		sink.Unreadable("a toolResult has no toolCallId")
		return result, false
	}
	if message.Get("isError").Bool() {
		result.Status = agent.Failed
	}
	return result, true
}
