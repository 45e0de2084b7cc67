package cursor

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// parser makes up for records that have neither ids nor times by counting them.
type parser struct {
	host            agent.Host
	file            string
	session, thread string
	// workspace is the slug of the project's folder, and empty for a loose file.
	workspace string

	Messages int    `json:"messages"`
	Turns    int    `json:"turns"`
	Cwd      string `json:"cwd,omitempty"`
	// Now is the latest time that a user's message stated. Turns in one minute are put a millisecond apart.
	Now time.Time `json:"now,omitzero"`
	// Undated is set where the session began without a time. Later ones are then
	// ignored, as they would lie before the start that it was given.
	Undated bool `json:"undated,omitempty"`
	// Repeat is set for a second file of a subagent, which counts for its parent.
	Repeat bool `json:"repeat,omitempty"`
}

func newParser(host agent.Host, file string) agent.Parser {
	p := &parser{host: host, file: file}
	p.session, p.thread = identify(file)
	if project := projectOf(file); project != "" {
		p.workspace = slug(path.Base(project))
	}
	return p
}

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	role := record.Get("role")
	if !role.Is("user") && !role.Is("assistant") {
		return
	}
	p.Messages++
	if p.Messages == 1 && p.workspace != "" {
		p.Cwd = findWorkspace(p.host, p.workspace)
		p.Repeat = p.thread == "" && paths.IsAbs(p.file) && repeatsSubagent(p.host, p.file)
	}
	content := record.Get("message", "content")
	switch {
	case p.Repeat:
		sink.Begin(agent.Record{})
	case !content.IsArray() && !content.IsString():
		sink.Unreadable("a message has no content")
	case role.Is("user"):
		p.user(readUserMessage(textOf(content)), sink)
	default:
		p.assistant(content, sink)
	}
}

func (p *parser) begin(sink agent.Sink) {
	p.Undated = p.Now.IsZero()
	sink.Begin(agent.Record{Session: p.session, Thread: p.thread, Time: p.Now, Turn: strconv.Itoa(p.Turns), Cwd: p.Cwd})
}

// id names the numbered part of the current message.
func (p *parser) id(part int) string {
	return p.thread + "#" + strconv.Itoa(p.Messages) + "." + strconv.Itoa(part)
}

func (p *parser) user(message userMessage, sink agent.Sink) {
	if !p.Now.IsZero() {
		p.Now = p.Now.Add(time.Millisecond)
	}
	if !p.Undated && message.sent.After(p.Now) {
		p.Now = message.sent
	}
	if !message.hasQuery && len(message.attached) == 0 {
		return
	}
	p.Turns++
	p.begin(sink)
	wording.Give(message.query, sink)
	for i, load := range message.attached {
		load.ID = p.id(i)
		sink.Load(load)
	}
}

// assistant takes every call to have succeeded with no output, as no result is
// recorded. What only an output would show, such as a search's finds, never counts.
func (p *parser) assistant(content jsonl.Value, sink agent.Sink) {
	if p.Cwd == "" && p.workspace != "" {
		p.Cwd = p.workspaceIn(content)
	}
	p.begin(sink)
	part := 0
	hasText := content.IsString()
	for block := range content.Items() {
		part++
		hasText = hasText || block.Get("type").Is("text")
		if block.Get("type").Is("tool_use") {
			id := p.id(part)
			toolCall(id, block.Get("name").Str(), block.Get("input"), p.Cwd, sink)
			sink.Result(agent.Result{ID: id, Status: agent.Done})
		}
	}
	if hasText {
		sink.Reply(func() string { return textOf(content) })
	}
}

// workspaceIn finds a workspace that is not on the disk in the paths of a message's calls.
func (p *parser) workspaceIn(content jsonl.Value) string {
	for block := range content.Items() {
		for _, key := range []string{"path", "working_directory", "target_directory"} {
			if dir := workspaceAbove(block.Get("input", key).Str(), p.workspace); dir != "" {
				return dir
			}
		}
	}
	return ""
}

func textOf(content jsonl.Value) string {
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
