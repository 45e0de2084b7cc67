package cursor

import (
	"cmp"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// The events that are used.
const (
	sessionStart = "sessionStart"
	beforePrompt = "beforeSubmitPrompt"
	beforeTool   = "preToolUse"
	afterTool    = "postToolUse"
	beforeRead   = "beforeReadFile"
)

func claim(payload jsonl.Value) (string, agent.Certainty) {
	session := payload.Get("conversation_id").Str()
	if session == "" || !payload.Get("hook_event_name").IsString() || !payload.Get("workspace_roots").IsArray() {
		return "", agent.NotMine
	}
	return session, agent.Certain
}

// hookParser needs no memory, as each payload repeats its call.
type hookParser struct{}

func (*hookParser) Parse(payload jsonl.Value, sink agent.Sink) {
	record := agent.Record{
		Session: payload.Get("conversation_id").Str(),
		Turn:    payload.Get("generation_id").Str(),
		Cwd:     payload.Get("workspace_roots").First().Str(),
		Version: payload.Get("cursor_version").Str(),
		Model:   payload.Get("model").Str(),
	}
	// A URL's path has a slash before the drive.
	if bare := strings.TrimPrefix(record.Cwd, "/"); paths.IsWindows(bare) {
		record.Cwd = bare
	}
	sink.Begin(record)

	tool, input := payload.Get("tool_name").Str(), payload.Get("tool_input")
	event := payload.Get("hook_event_name").Str()
	switch event {
	case beforePrompt:
		wording.Give(payload.Get("prompt").Str(), sink)
		return
	case beforeRead:
		tool, input = "Read", payload
	case beforeTool, afterTool:
	default:
		return
	}

	// A read may be told by two events, of which one has no id. So it goes by its turn and its file.
	id := payload.Get("tool_use_id").Str()
	if tool == "Read" || tool == "ReadFile" || id == "" {
		id = cmp.Or(fileOf(input), string(input.Raw()))
	}
	id = digest(record.Turn + "\x00" + id)
	toolCall(id, tool, input, record.Cwd, sink)

	// The editor may send nothing after a read, but it has the file's text by now.
	if event == afterTool || event == beforeRead && payload.Get("content").IsString() {
		sink.Result(agent.Result{ID: id, Status: agent.Done})
	}
}

// digest gives an id that holds neither a path nor the newline that Cursor's own may have.
func digest(text string) string {
	sum := fnv.New64a()
	sum.Write([]byte(text))
	return strconv.FormatUint(sum.Sum64(), 36)
}
