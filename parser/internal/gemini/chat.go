package gemini

import (
	"cmp"
	"html"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/geminifamily"
)

const (
	// attachmentsStart parts a prompt from the files that its @paths brought in.
	attachmentsStart = "\n--- Content from referenced files ---"
	attachmentLabel  = "\nContent from @"

	uuidLength = 36
	// longestRequest bounds the time from a streamed call to its message.
	longestRequest = 10 * time.Minute
)

// parser reads a chat file: a log of updates, or the one document of releases
// before 0.39. It never applies the updates. They give the model's present
// context, which lacks the uses that were compressed or rewound.
type parser struct {
	Session string `json:"session,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// ProjectHash is the SHA-256 of the start folder's path.
	ProjectHash string `json:"project_hash,omitempty"`
	// InCopy is set while a compression restates the turns that it keeps, under
	// new ids.
	InCopy bool    `json:"in_copy,omitempty"`
	Recent history `json:"recent,omitempty"`

	host agent.Host
	file string
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	switch {
	case record.Get("type").Exists():
		p.message(record, sink)
	case record.Get("$set").Exists():
		p.snapshot(record.Get("$set", "messages"), sink)
	case record.Get("$patch").Exists():
		p.InCopy = false
	case record.Get("$rewindTo").Exists():
		for _, id := range p.Recent.rewind(record.Get("$rewindTo").Str()) {
			p.begin(time.Time{}, "", sink)
			sink.Rewound(id)
		}
	case record.Get("sessionId").IsString():
		p.header(record, sink)
	case record.Get("toolCalls").Exists() || record.Get("content").Exists() || record.Get("messages").Exists():
		sink.Unreadable("a record has content, but neither a type nor a sessionId")
	}
}

func (p *parser) begin(at time.Time, model string, sink agent.Sink) {
	sink.Begin(agent.Record{Session: p.Session, Thread: p.Thread, Time: at, Cwd: p.Cwd, Model: model})
}

func (p *parser) header(record jsonl.Value, sink agent.Sink) {
	*p = parser{host: p.host, file: p.file, ProjectHash: record.Get("projectHash").Str()}
	p.identify(record.Get("sessionId").Str(), record.Get("kind").Is("subagent"))
	p.Cwd = cmp.Or(p.Cwd, record.Get("directories").First().Str())
	messages := record.Get("messages")
	for message := range messages.Items() {
		p.inferCwd(message)
	}
	p.begin(record.Get("startTime").Time(), "", sink)
	p.snapshot(messages, sink)
}

// identify places the file. A subagent's names no parent, but lies in a folder
// that is named for it.
func (p *parser) identify(id string, subagent bool) {
	folder := path.Dir(p.file)
	below := path.Base(path.Dir(folder)) == "chats"
	p.Session = id
	if subagent {
		p.Thread = id
		if parent := path.Base(folder); below || len(parent) == uuidLength && strings.Count(parent, "-") == 4 {
			p.Session = parent
		}
	}
	if below {
		folder = path.Dir(folder)
	}
	p.Cwd = projectRoot(p.host, folder, p.ProjectHash)
}

// snapshot reads a whole list of messages. Those seen before add nothing.
func (p *parser) snapshot(messages jsonl.Value, sink agent.Sink) {
	if !messages.Exists() {
		return
	}
	if !messages.IsArray() {
		sink.Unreadable("a chat's messages are not a list")
		return
	}
	p.Recent = nil
	for message := range messages.Items() {
		p.message(message, sink)
	}
	p.InCopy = false
}

func (p *parser) message(message jsonl.Value, sink agent.Sink) {
	if p.Session == "" {
		p.identify(strings.TrimSuffix(path.Base(p.file), path.Ext(p.file)), path.Base(path.Dir(path.Dir(p.file))) == "chats")
		sink.Unreadable("the chat has no header with a sessionId, so it goes by its file's name")
	}
	p.inferCwd(message)
	id, at := message.Get("id").Str(), message.Get("timestamp").Time()
	p.Recent.add(id)
	switch kind := message.Get("type"); {
	case kind.Is("user"):
		p.begin(at, "", sink)
		p.user(id, message, sink)
	case kind.Is("gemini"):
		p.answer(id, at, message, sink)
	case message.Get("toolCalls").Exists():
		sink.Unreadable("a message of an unknown type has toolCalls")
	}
}

func (p *parser) user(id string, message jsonl.Value, sink agent.Sink) {
	content := message.Get("content")
	if !content.IsString() && !content.IsArray() && !content.IsObject() {
		sink.Unreadable("a user message has no content")
		return
	}
	if content.First().Get("functionResponse").Exists() {
		return
	}
	typed, _, _ := strings.Cut(textOf(content), attachmentsStart)
	if strings.HasPrefix(strings.TrimSpace(typed), "<state_snapshot>") {
		p.InCopy = true
		sink.Compacted()
	}
	if p.InCopy || strings.HasPrefix(typed, "<session_context>") {
		return
	}
	for _, rest := range strings.Split(typed, "<hook_context>")[1:] {
		injected, _, _ := strings.Cut(rest, "</hook_context>")
		sink.Injected(id, html.UnescapeString(injected))
	}
	// A command's expansion is the content, and what was typed is displayed.
	geminifamily.Wording.Give(cmp.Or(textOf(message.Get("displayContent")), typed), sink)

	var files []string
	for part := range content.Items() {
		if text := part.Get("text"); strings.HasPrefix(text.Head(2*len(attachmentLabel)), attachmentLabel) {
			files = append(files, strings.TrimSuffix(strings.TrimPrefix(text.Str(), attachmentLabel), ":\n"))
		}
	}
	if readFiles(agent.Call{ID: id, Paths: files}, sink) {
		p.Recent.addCall(id, id)
	}
}

func (p *parser) answer(id string, at time.Time, message jsonl.Value, sink agent.Sink) {
	model, content, tokens, calls := message.Get("model").Str(), message.Get("content"), message.Get("tokens"), message.Get("toolCalls")
	p.begin(at, model, sink)
	if tokens.Exists() {
		sink.Usage(agent.Usage{
			ID: id, Input: tokens.Get("input").Int() + tokens.Get("tool").Int(), Cached: tokens.Get("cached").Int(),
			Output: tokens.Get("output").Int() + tokens.Get("thoughts").Int(),
		})
	}
	// Fillers and restated turns name no model.
	if model != "" {
		p.InCopy = false
		if text := textOf(content); text != "" {
			sink.Reply(func() string { return text })
		}
	} else if p.InCopy {
		geminifamily.RestoreSkills(content, skillTool, "name", sink)
	}
	if calls.Exists() && !calls.IsArray() {
		sink.Unreadable("a message's toolCalls are not a list")
	}
	for entry := range calls.Items() {
		call, ok := recordedCall(entry, sink)
		if !ok {
			continue
		}
		call.cwd, call.typed = p.Cwd, call.name == skillTool && isTyped(call.id, at, tokens.Exists())
		p.begin(entry.Get("timestamp").Time(), "", sink)
		if call.give(sink) {
			p.Recent.addCall(id, call.id)
		}
	}
}

// recordedCall returns an entry of toolCalls once it has ended.
func recordedCall(entry jsonl.Value, sink agent.Sink) (toolCall, bool) {
	call := toolCall{id: entry.Get("id").Str(), name: entry.Get("name").Str(), args: entry.Get("args"), display: entry.Get("resultDisplay")}
	if call.id == "" || call.name == "" {
		sink.Unreadable("a tool call has no id or no name")
		return call, false
	}
	if call.name == skillTool {
		giveListing(entry.Get("description").Str(), sink)
	}
	response := entry.Get("result").First().Get("functionResponse", "response")
	call.output = response.Get("output")
	switch entry.Get("status").Str() {
	case "success":
		call.status = agent.Done
	case "error":
		call.status = statusOfError(cmp.Or(response.Get("error").Head(300), call.display.Head(300)))
	case "cancelled":
		call.status = agent.Denied
	case "scheduled", "validating", "awaiting_approval", "executing":
	default:
		sink.Unreadable("a tool call has an unknown status")
	}
	return call, call.status != agent.Pending
}

// giveListing takes the names from the skill tool's description, which is the
// only trace of the list. The model gets each with its description.
func giveListing(description string, sink agent.Sink) {
	_, rest, _ := strings.Cut(description, "(Available: '")
	names, _, found := strings.Cut(rest, "')")
	if !found {
		return
	}
	var list agent.Listing
	for name := range strings.SplitSeq(names, "', '") {
		list.Skills = append(list.Skills, agent.Listed{Name: name, Described: true})
	}
	sink.Listing(list)
}

// isTyped tells a typed /name by its id, activate_skill-MILLISECONDS-HEX.
// Older releases gave such ids to the model's calls too, but made them while
// the answer streamed in: a typed call is later than any answer that it is
// attached to.
func isTyped(id string, answered time.Time, fromModel bool) bool {
	rest, prefixed := strings.CutPrefix(id, skillTool+"-")
	digits, _, _ := strings.Cut(rest, "-")
	made, err := strconv.ParseInt(digits, 10, 64)
	lead := answered.Sub(time.UnixMilli(made))
	return prefixed && err == nil && (!fromModel || lead < 0 || lead > longestRequest)
}

// textOf joins content, which is a string, a part or a list of either.
func textOf(content jsonl.Value) string {
	if !content.IsArray() {
		if content.Get("thought").Bool() {
			return ""
		}
		return cmp.Or(content.Str(), content.Get("text").Str())
	}
	var texts []string
	for part := range content.Items() {
		if text := textOf(part); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
