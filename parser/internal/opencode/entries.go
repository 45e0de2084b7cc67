package opencode

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

// entry is one step of a session in OpenCode 2: a row of session_message, or an item of an export.
type entry struct {
	id, kind string
	// seq orders the entries of a session.
	seq  int64
	data jsonl.Value
	// content is the list of a model request's parts.
	content jsonl.Value
}

const movedKind = "location-switched"

// move is the folder that a session works in after an entry.
type move struct {
	seq int64
	dir string
}

// addMove takes each entry of movedKind, in order and before any other entry is
// read. A session names its latest folder, so only the first move tells where it began.
func (t *thread) addMove(seq int64, data jsonl.Value) {
	dir := data.Get("location", "directory").Str()
	if dir == "" || t.isCopy(data.Get("time", "created").Time()) {
		return
	}
	if len(t.moves) == 0 {
		t.start.Cwd = cmp.Or(data.Get("previous", "location", "directory").Str(), t.start.Cwd)
	}
	t.moves = append(t.moves, move{seq, dir})
}

// readEntry gives an entry's actions, and reports whether OpenCode is done with it.
func (t *thread) readEntry(e entry) (finished bool) {
	var read func(*message, entry) bool
	switch e.kind {
	case "user":
		read = (*message).prompt
	case "assistant":
		read = (*message).request
	case "skill":
		read = (*message).activation
	case "shell":
		read = (*message).typedCommand
	case "compaction":
		read = (*message).compaction
	case "synthetic", "system", "idle", "agent-switched", "model-switched":
		return true
	case movedKind:
		if !e.data.Get("location", "directory").IsString() {
			t.sink.Unreadable("a session moved, but its message doesn't say where")
		}
		return true
	}
	created := e.data.Get("time", "created").Time()
	if t.isCopy(created) {
		return true
	}
	t.sink.Begin(t.start)
	if read == nil || e.id == "" || created.IsZero() {
		t.sink.Unreadable("a message has no id, no time or no known type")
		return true
	}

	m := &message{sink: t.sink, record: t.start, completed: e.data.Get("time", "completed").Time()}
	m.record.Time = created
	if e.kind == "assistant" {
		m.record.Model = e.data.Get("model", "id").Str()
	}
	for _, moved := range t.moves {
		if moved.seq < e.seq {
			m.record.Cwd = moved.dir
		}
	}
	m.usage = usageOf(e.id, e.data.Get("tokens"))
	m.usage.Output += e.data.Get("tokens", "reasoning").Int()
	t.sink.Begin(m.record)
	finished = read(m, e)
	m.end()
	return finished
}

// prompt gives what was typed, and the skills that it mentions.
func (m *message) prompt(e entry) bool {
	text, skills := e.data.Get("text"), e.data.Get("skills")
	switch {
	case !text.IsString():
		m.sink.Unreadable("a prompt has no text")
	case skills.First().Exists():
		m.sink.Prompt(text.Str())
	default:
		userText(e.id, text.Str(), m.sink)
	}
	for skill := range skills.Items() {
		// A skill that is mentioned twice has its text once, and the same id here.
		key := skill.Get("id").Str()
		m.sink.Load(typedSkill(e.id+"/"+key, key, skill))
	}
	return true
}

// activation is a skill that the user chose with no prompt.
func (m *message) activation(e entry) bool {
	key := e.data.Get("skill").Str()
	if key != "" {
		m.sink.Prompt("/" + key)
	}
	m.sink.Load(typedSkill(e.id, key, e.data))
	return true
}

func typedSkill(id, key string, skill jsonl.Value) agent.Load {
	var dir string
	text := skill.Get("text").Str()
	// The body comes first, and may quote such a line.
	if at := strings.LastIndex(text, baseDirectory); at >= 0 && strings.HasPrefix(text, "<skill_content") {
		dir, _, _ = strings.Cut(text[at+len(baseDirectory):], "\n")
	}
	load := loadByID(key, skill.Get("name").Str(), dir)
	load.ID, load.Via, load.Status = id, schema.ViaUser, agent.Done
	return load
}

// request gives the model's texts and calls.
func (m *message) request(e entry) (finished bool) {
	if !e.content.IsArray() {
		m.sink.Unreadable("a message has no list of parts")
	}
	finished = m.finished()
	position := 0
	for part := range e.content.Items() {
		position++
		switch kind, text := part.Get("type"), part.Get("text"); {
		case kind.Is("tool"):
			record := m.record
			record.Time = cmp.Or(part.Get("time", "created").Time(), record.Time)
			m.sink.Begin(record)
			// The part's place stands for the call's id, which some providers reuse.
			id := e.id + "/" + strconv.Itoa(position)
			finished = toolPart(id, part.Get("name").Str(), part.Get("state"), m.sink) && finished
		case kind.Is("reasoning"):
		case !kind.Is("text") || !text.IsString():
			m.sink.Unreadable("a message's part is no text, reasoning or tool call")
		case strings.TrimSpace(text.Head(100)) != "":
			m.sink.Reply(text.Str)
		}
	}
	return finished
}

// typedCommand is one that the user ran with "!". The model gets its output.
func (m *message) typedCommand(e entry) (finished bool) {
	command, status := e.data.Get("command"), e.data.Get("status")
	if !command.IsString() {
		m.sink.Unreadable("a shell message has no command")
		return true
	}
	m.sink.Call(agent.Call{ID: e.id, Op: agent.Bash, Command: command.Str()})
	if status.Is("exited") { // one that was cut off has an unknown outcome
		result := agent.Result{ID: e.id, Status: agent.Done, Output: e.data.Get("output", "output").Str}
		if e.data.Get("exit").Int() != 0 {
			result.Status = agent.Failed
		}
		m.sink.Result(result)
	}
	return !status.Is("running")
}

func (m *message) compaction(e entry) (finished bool) {
	status := e.data.Get("status")
	if status.Is("completed") {
		m.sink.Compacted()
	}
	return !status.Is("running")
}
