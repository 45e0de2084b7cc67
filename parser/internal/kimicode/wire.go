package kimicode

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
)

const mainAgent = "main"

// parser reads one agent's wire.jsonl. That holds most things several times, so
// only the context.* records count for what the model saw and did.
type parser struct {
	// Session is empty until the first record.
	Session string `json:"session,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Cwd     string `json:"cwd,omitempty"`
	// ForkedAt is in Unix milliseconds. Older records are another session's.
	ForkedAt int64 `json:"forked_at,omitempty"`
	// Begun is set once a record has counted.
	Begun bool `json:"begun,omitempty"`
	// Offered waits for the first record that counts, since a fork inherits its list.
	Offered []agent.Listed `json:"offered,omitempty"`
	// Open holds the calls that have no result yet.
	Open []pendingCall `json:"open,omitempty"`
	// Loading holds the Skill calls whose text has not followed yet.
	Loading []skillCall `json:"loading,omitempty"`
	// Blocked is set between a hook's refusal of a prompt and that prompt.
	Blocked bool `json:"blocked,omitempty"`
	// Kept holds the skills of refused prompts. Kimi Code keeps such a prompt in
	// the history, so their text reaches the model with the next request.
	Kept []agent.Load `json:"kept,omitempty"`

	host agent.Host
	file string
}

type pendingCall struct {
	ID       string `json:"id"`
	ModelsID string `json:"models_id"`
	Tool     string `json:"tool"`
}

func newParser(host agent.Host, file string) agent.Parser { return &parser{host: host, file: file} }

func (p *parser) Parse(record jsonl.Value, sink agent.Sink) {
	if p.Session == "" {
		p.open(record)
	}
	switch record.Get("type").Str() {
	case "profile.bind", "config.update":
		p.configure(record)
		sink.Begin(agent.Record{}) // understood, but no session until something happens in it
	case "forked":
		p.forked(record, sink)
	case "context.append_message":
		p.message(record, sink)
	case "context.append_loop_event":
		p.loopEvent(record, sink)
	case "llm.request":
		if p.begin(record, record.Get("model").Str(), sink) && record.Get("kind").Is("loop") {
			p.sendKept(sink)
		}
	case "context.undo":
		p.Kept = nil
	case "usage.record":
		if p.begin(record, "", sink) {
			sink.Usage(usageOf(record))
		}
	case "context.apply_compaction", "context.clear":
		if p.begin(record, "", sink) {
			p.Kept = nil
			sink.Compacted()
		}
	}
}

// open learns whose file this is, which only its place tells: SESSION/agents/AGENT/wire.jsonl.
func (p *parser) open(first jsonl.Value) {
	agentDir := path.Dir(p.file)
	sessionDir := path.Dir(path.Dir(agentDir))
	if path.Base(path.Dir(agentDir)) != "agents" || sessionDir == "." {
		// A file that was taken out of its folder is known by its time.
		p.Session = "wire-" + strconv.FormatInt(cmp.Or(first.Get("created_at").Int(), first.Get("time").Int()), 10)
		return
	}
	p.Session = path.Base(sessionDir)
	if name := path.Base(agentDir); name != mainAgent {
		p.Thread = name
	}
	if !paths.IsAbs(sessionDir) {
		return
	}
	state := p.host.ReadJSON(sessionDir + "/state.json")
	p.Cwd = cmp.Or(state.Get("cwd").Str(), state.Get("workDir").Str())
	if created := state.Get("createdAt").Time(); state.Get("forkedFrom").IsString() && !created.IsZero() {
		p.ForkedAt = created.UnixMilli()
	}
}

func (p *parser) configure(record jsonl.Value) {
	p.Cwd = cmp.Or(record.Get("environmentDisclosure", "cwd").Str(), record.Get("cwd").Str(), p.Cwd)
	if prompt := record.Get("systemPrompt"); prompt.IsString() && !p.Begun {
		p.Offered = offered(prompt.Str())
	}
}

// forked ends copied history. That has counted only if state.json didn't tell of the fork.
func (p *parser) forked(record jsonl.Value, sink agent.Sink) {
	at := record.Get("time").Int()
	if at <= p.ForkedAt {
		return
	}
	if p.Begun {
		sink.Begin(agent.Record{Session: p.Session, Thread: p.Thread, Cwd: p.Cwd})
		sink.Forget()
	}
	p.ForkedAt = at
	p.Begun = false
	p.Open = nil
	p.Loading = nil
	p.Kept = nil
}

// begin starts a record, and reports whether it is this session's own.
func (p *parser) begin(record jsonl.Value, model string, sink agent.Sink) bool {
	at := record.Get("time").Time()
	if p.ForkedAt > 0 && at.Before(time.UnixMilli(p.ForkedAt)) {
		sink.Begin(agent.Record{})
		return false
	}
	sink.Begin(agent.Record{Session: p.Session, Thread: p.Thread, Time: at, Cwd: p.Cwd, Model: model})
	if len(p.Offered) > 0 {
		sink.Listing(agent.Listing{Skills: p.Offered})
	}
	p.Offered = nil
	p.Begun = true
	return true
}

func (p *parser) loopEvent(record jsonl.Value, sink agent.Sink) {
	event := record.Get("event")
	kind := event.Get("type").Str()
	if kind == "step.begin" || kind == "step.end" || !p.begin(record, "", sink) {
		return
	}
	switch kind {
	case "tool.call":
		p.call(event, sink)
	case "tool.result":
		p.result(event, sink)
	case "content.part":
		if part := event.Get("part"); part.Get("type").Is("text") {
			sink.Reply(part.Get("text").Str)
		}
	case "":
		sink.Unreadable("a context.append_loop_event has no event.type")
	}
}

// call goes by the event's own id. A model may count its calls from 0 again in a
// session that was compacted and resumed.
func (p *parser) call(event jsonl.Value, sink agent.Sink) {
	open := pendingCall{ModelsID: event.Get("toolCallId").Str(), Tool: event.Get("name").Str()}
	open.ID = cmp.Or(event.Get("uuid").Str(), open.ModelsID)
	toolCall(open.ID, open.Tool, event.Get("args"), sink)
	if !slices.Contains(p.Open, open) {
		p.Open = appendBounded(p.Open, open)
	}
	if open.Tool == skillTool {
		p.awaitText(skillCall{ID: open.ID, Name: event.Get("args", "skill").Str()})
	}
}

func (p *parser) result(event jsonl.Value, sink agent.Sink) {
	modelsID := event.Get("toolCallId").Str()
	result := event.Get("result")
	if modelsID == "" || !result.IsObject() {
		sink.Unreadable("a tool.result has no toolCallId or no result")
		return
	}
	ended := pendingCall{ID: cmp.Or(event.Get("parentUuid").Str(), modelsID)}
	for i, open := range slices.Backward(p.Open) {
		if open.ModelsID == modelsID {
			ended = open
			p.Open = slices.Delete(p.Open, i, i+1)
			break
		}
	}
	if result.Get("isError").Bool() {
		p.expectNoText(ended.ID)
		sink.Result(failure(ended.ID, ended.Tool, result.Get("output")))
	} else {
		sink.Result(success(ended.ID, result.Get("output")))
	}
}

// usageOf goes by the time, as the record has no id and an agent makes one request at once.
func usageOf(record jsonl.Value) agent.Usage {
	usage := record.Get("usage")
	cached := usage.Get("inputCacheRead").Int()
	return agent.Usage{
		ID:     string(record.Get("time").Raw()),
		Input:  usage.Get("inputOther").Int() + usage.Get("inputCacheCreation").Int() + cached,
		Cached: cached,
		Output: usage.Get("output").Int(),
	}
}

// offered returns the skills that a system prompt lists. Each is a line
// "- NAME: DESCRIPTION" and, after any more of the description, "  Path: FILE".
func offered(systemPrompt string) (skills []agent.Listed) {
	const heading = "\n## Available skills\n"
	start := strings.LastIndex(systemPrompt, heading)
	if start < 0 {
		return nil
	}
	name := ""
	for line := range strings.Lines(systemPrompt[start:]) {
		if entry, isEntry := strings.CutPrefix(line, "- "); isEntry && name == "" {
			name, _, _ = strings.Cut(entry, ": ")
		} else if file, isPath := strings.CutPrefix(line, "  Path: "); isPath && name != "" {
			skills = append(skills, agent.Listed{Name: name, Dir: skillDir(strings.TrimSpace(file)), Described: true})
			name = ""
		} else if strings.HasPrefix(line, "### ") && len(skills) == 0 {
			name = "" // the first group starts, so any list above it was not of skills
		}
	}
	return skills
}

// skillDir returns the folder of a SKILL.md, a flat skill's own file, or "" for a built-in.
func skillDir(file string) string {
	if !paths.IsAbs(file) {
		return ""
	}
	file = paths.Clean(file)
	if path.Base(file) == kimifamily.InstructionsFile {
		return paths.Parent(file)
	}
	return file
}
