package opencode

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// documentParser reads an export, or a session's file in the older storage.
// Either is one record, so there is nothing to remember.
type documentParser struct {
	host agent.Host
	file string
}

func isExport(record jsonl.Value) bool {
	return strings.HasPrefix(record.Get("info", "id").Head(16), "ses_") && record.Get("messages").IsArray()
}

func (p *documentParser) Parse(record jsonl.Value, sink agent.Sink) {
	switch {
	case isExport(record):
		readExport(record, sink)
	case isFileName(record.Get("id").Str()) && record.Get("time", "created").Exists():
		p.readStored(record, sink)
	default:
		sink.Unreadable("the record is neither an export nor a session with an id and a time")
	}
}

func newThread(info jsonl.Value, sink agent.Sink) *thread {
	return &thread{sink: sink, start: agent.Record{
		Session: info.Get("id").Str(), Time: info.Get("time", "created").Time(),
		Cwd: info.Get("directory").Str(), Version: info.Get("version").Str(),
	}}
}

// readExport puts a subagent under its parent, the only ancestor that it names.
func readExport(export jsonl.Value, sink agent.Sink) {
	t := newThread(export.Get("info"), sink)
	t.setParent(export.Get("info", "parentID").Str(), func(string) string { return "" })
	if dir := export.Get("info", "location", "directory"); dir.Exists() {
		t.start.Cwd = dir.Str()
		readExportedEntries(t, export.Get("messages"))
		return
	}
	for item := range export.Get("messages").Items() {
		m := t.begin(item.Get("info", "id").Str(), item.Get("info"))
		if m == nil {
			continue
		}
		if !item.Get("parts").IsArray() {
			sink.Unreadable("a message has no list of parts")
		}
		for part := range item.Get("parts").Items() {
			m.part(part.Get("id").Str(), time.Time{}, part)
		}
		m.end()
	}
}

// readExportedEntries reads an export of OpenCode 2, where an entry's place in the list stands for its seq.
func readExportedEntries(t *thread, list jsonl.Value) {
	entries := slices.Collect(list.Items())
	for i, data := range entries {
		if data.Get("type").Is(movedKind) {
			t.addMove(int64(i), data)
		}
	}
	for i, data := range entries {
		t.readEntry(entry{id: data.Get("id").Str(), kind: data.Get("type").Str(), seq: int64(i), data: data, content: data.Get("content")})
	}
}

// readStored follows session/PROJECT/SESSION.json to message/SESSION/MESSAGE.json
// and part/MESSAGE/PART.json.
func (p *documentParser) readStored(info jsonl.Value, sink agent.Sink) {
	project := paths.Parent(p.file)
	storage := paths.Parent(paths.Parent(project))
	t := newThread(info, sink)
	t.setParent(info.Get("parentID").Str(), func(id string) string {
		if !isFileName(id) {
			return ""
		}
		return p.host.ReadJSON(paths.Join(project, id+".json")).Get("parentID").Str()
	})
	type stored struct {
		id   string
		data jsonl.Value
	}
	var messages []stored
	for id, data := range p.documents(paths.Join(storage, "message", info.Get("id").Str()), sink) {
		messages = append(messages, stored{id, data})
	}
	// Ids ascend with time only until their counter wraps.
	slices.SortStableFunc(messages, func(a, b stored) int {
		return cmp.Compare(a.data.Get("time", "created").Int(), b.data.Get("time", "created").Int())
	})
	for _, item := range messages {
		if m := t.begin(item.id, item.data); m != nil {
			for id, part := range p.documents(paths.Join(storage, "part", item.id), sink) {
				m.part(id, time.Time{}, part)
			}
			m.end()
		}
	}
}

// documents yields the JSON files of a folder, by their names without the ending.
func (p *documentParser) documents(dir string, sink agent.Sink) iter.Seq2[string, jsonl.Value] {
	return func(yield func(string, jsonl.Value) bool) {
		entries, err := p.host.Disk.ReadDir(dir)
		if err != nil && !disk.IsMissing(err) {
			sink.Unreadable(dir + " can't be listed: " + disk.Cause(err).Error())
		}
		for _, entry := range entries {
			id, isJSON := strings.CutSuffix(entry.Name(), ".json")
			if !isJSON || !isFileName(id) {
				continue
			}
			file := paths.Join(dir, entry.Name())
			text, err := p.host.Disk.ReadFile(file, jsonl.MaxLineBytes)
			if err != nil {
				sink.Unreadable(file + " can't be read: " + disk.Cause(err).Error())
			} else if data := jsonl.Parse(disk.PlainText(text)); !data.IsObject() {
				sink.Unreadable(file + " is not a JSON object")
			} else if !yield(id, data) {
				return
			}
		}
	}
}

// isFileName keeps an id from leading out of its folder.
func isFileName(id string) bool { return id != "" && !strings.ContainsAny(id, `/\.`) }
