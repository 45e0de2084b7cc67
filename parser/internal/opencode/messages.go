package opencode

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/harness"
	"github.com/skilltail/skilltail/schema"
)

// maxAncestors ends a chain of parents that runs in a circle.
const maxAncestors = 100

// thread is one of OpenCode's sessions, which may be a subagent's.
type thread struct {
	// start is its record at the time that it was created.
	start agent.Record
	sink  agent.Sink
	// moves are OpenCode 2's changes of folder, in order.
	moves []move
}

// setParent makes the thread a subagent of its topmost ancestor, if it has one.
// ParentOf gives "" for a session that has no parent or is gone.
func (t *thread) setParent(parent string, parentOf func(id string) string) {
	for n := 0; parent != "" && n < maxAncestors; n++ {
		t.start.Thread = cmp.Or(t.start.Thread, t.start.Session)
		t.start.Session, parent = parent, parentOf(parent)
	}
}

// isCopy tells a fork's copies, which have new ids but keep their times.
func (t *thread) isCopy(created time.Time) bool {
	return !created.IsZero() && created.Before(t.start.Time)
}

// message is a prompt or one model request. Give it its parts, then end it.
type message struct {
	sink   agent.Sink
	record agent.Record
	// fromUser is set for a prompt, and summary for a compaction's text.
	fromUser, summary bool
	completed         time.Time
	usage             agent.Usage
}

// begin starts a message. It returns nil for one that is not the thread's own,
// or can't be understood.
func (t *thread) begin(id string, data jsonl.Value) *message {
	role, created := data.Get("role"), data.Get("time", "created").Time()
	if t.isCopy(created) {
		return nil
	}
	t.sink.Begin(t.start)
	if id == "" || created.IsZero() || !role.Is("user") && !role.Is("assistant") {
		t.sink.Unreadable("a message has no id, no time or no known role")
		return nil
	}
	m := &message{sink: t.sink, record: t.start, fromUser: role.Is("user"), summary: data.Get("summary").Bool(), completed: data.Get("time", "completed").Time()}
	m.record.Time, m.record.Model = created, data.Get("modelID").Str()
	m.record.Cwd = cmp.Or(data.Get("path", "cwd").Str(), t.start.Cwd)
	tokens := data.Get("tokens")
	m.usage = usageOf(id, tokens)
	// Releases differ in whether output includes reasoning. The total tells.
	if reasoning := tokens.Get("reasoning").Int(); tokens.Get("total").Int() >= m.usage.Input+m.usage.Output+reasoning {
		m.usage.Output += reasoning
	}
	t.sink.Begin(m.record)
	if m.summary && !m.completed.IsZero() && !data.Get("error").Exists() {
		t.sink.Compacted()
	}
	return m
}

// usageOf leaves out the tokens of reasoning.
func usageOf(id string, tokens jsonl.Value) agent.Usage {
	cached := tokens.Get("cache", "read").Int()
	return agent.Usage{
		ID: id, Cached: cached, Input: tokens.Get("input").Int() + cached + tokens.Get("cache", "write").Int(),
		Output: tokens.Get("output").Int(),
	}
}

// finished reports whether OpenCode is done with the message's own row.
func (m *message) finished() bool { return m.fromUser || !m.completed.IsZero() }

func (m *message) end() {
	// The counts are zero until the request ends, and must not be taken for final.
	if m.usage.Input > 0 || m.usage.Output > 0 {
		m.sink.Usage(m.usage)
	}
	if !m.completed.IsZero() {
		m.at(m.completed, time.Time{})
	}
}

// at moves on to a part's time. OpenCode resets a part's start while it runs, so
// the time that its row was stored is the steadier, unless that was a migration.
func (m *message) at(started, stored time.Time) {
	record := m.record
	if !started.IsZero() {
		record.Time = started
		if stored.Before(started) && !stored.Before(m.record.Time) {
			record.Time = stored
		}
	}
	m.sink.Begin(record)
}

// part gives a part's actions, and reports whether OpenCode is done with it.
// Stored is zero outside the database.
func (m *message) part(id string, stored time.Time, data jsonl.Value) (finished bool) {
	switch kind := data.Get("type"); {
	case id == "" || !kind.IsString():
		m.sink.Unreadable("a message's part has no id or no type")
	case kind.Is("tool"):
		m.at(data.Get("state", "time", "start").Time(), stored)
		// The part's id stands for the call's, which some providers reuse.
		return toolPart(id, data.Get("tool").Str(), data.Get("state"), m.sink)
	case !kind.Is("text") || m.summary || data.Get("synthetic").Bool() || data.Get("ignored").Bool():
	case !data.Get("text").IsString():
		m.sink.Unreadable("a text part has no text")
	case m.fromUser:
		userText(id, data.Get("text").Str(), m.sink)
	default:
		if text := data.Get("text"); strings.TrimSpace(text.Head(100)) != "" {
			m.at(data.Get("time", "start").Time(), stored)
			m.sink.Reply(text.Str)
		}
		return m.finished() || data.Get("time", "end").Exists()
	}
	return true
}

// wording is what plugins write as the user. OpenCode marks its own text as synthetic.
var wording = harness.Wording{
	Tags:  []string{"system-reminder"},
	Notes: []*regexp.Regexp{regexp.MustCompile(`(?s)^.*<!-- OMO_INTERNAL_INITIATOR -->\s*$`)},
}

// baseDirectory follows a skill's body, and names its folder.
const baseDirectory = "\nBase directory for this skill: "

// userText tells a typed skill from a prompt. OpenCode stores the skill's body,
// two lines about its folder, and the arguments, but not the command. Some
// releases leave the two lines out.
func userText(id, text string, sink agent.Sink) {
	_, rest, _ := strings.Cut("\n"+text, baseDirectory)
	line, arguments, _ := strings.Cut(rest, "\n")
	dir := skillDir(line)
	// With a list of files, it is the skill tool's output, which someone pasted.
	if dir == "" || strings.Contains(arguments, "<skill_files>") {
		if typed, ok := wording.Typed(text); ok {
			sink.Expanded(id, typed)
		}
		return
	}
	if strings.HasPrefix(arguments, "Relative paths in this skill") {
		_, arguments, _ = strings.Cut(arguments, "\n")
	}
	name := path.Base(dir)
	sink.Prompt(strings.TrimSpace("/" + name + " " + strings.TrimSpace(arguments)))
	sink.Load(agent.Load{ID: id, Via: schema.ViaUser, Name: name, Dir: dir, Status: agent.Done})
}

// skillDir returns the folder that an absolute path or a file URL names, or "".
func skillDir(text string) string {
	text = paths.FromFileURL(strings.TrimSpace(text))
	if !paths.IsAbs(text) {
		return ""
	}
	return paths.Clean(text)
}
