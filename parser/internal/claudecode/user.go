package claudecode

import (
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/schema"
)

const (
	baseDirLine = "Base directory for this skill: "
	// headBytes covers the longest path, so a body needn't be decoded.
	headBytes = 4200
)

// typedCommand is a /name that a person typed.
type typedCommand struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Expanded is set where the record has the form that a skill's body follows.
	// Built-in commands, and skills that fork, have other forms.
	Expanded bool `json:"expanded,omitempty"`
	// Plain is set where the record is just the typed text.
	Plain bool `json:"plain,omitempty"`
}

func (p *parser) user(record jsonl.Value, sink agent.Sink) {
	content, isResult := record.Get("message", "content"), false
	for block := range content.Items() {
		if block.Get("type").Is("tool_result") {
			isResult = true
			toolResult(record, block, sink)
		}
	}
	switch {
	case !content.Exists():
		sink.Unreadable("a user record has no message.content")
	case isResult || record.Get("isCompactSummary").Bool() || record.Get("isVisibleInTranscriptOnly").Bool():
	case record.Get("isMeta").Bool():
		p.injected(record, content, sink)
	case p.record.Thread != "":
		sink.SkillDir(baseDir(content))
	case isFromPerson(record):
		p.typed(record, textOf(content), sink)
	}
}

func (p *parser) typed(record jsonl.Value, message string, sink agent.Sink) {
	text := wording.Strip(message)
	id, shellID := p.recordID(record), p.ShellID
	if strings.HasPrefix(text, "<local-command-") {
		p.commandOutput(record, text, sink)
		return
	}
	p.Typed, p.ShellID, p.Mentions = typedCommand{}, "", strings.Contains(text, "@")
	switch {
	case strings.HasPrefix(text, "<command-message>") || strings.HasPrefix(text, "<command-name>"):
		p.Typed = typedCommand{ID: id, Name: commandName(text), Expanded: strings.HasPrefix(text, "<command-message>")}
		if p.Typed.Expanded {
			sink.Prompt("/" + p.Typed.Name + " " + between(text, "command-args"))
		}
	case strings.HasPrefix(text, "<bash-input>"):
		p.ShellID = id
		sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: between(text, "bash-input")})
	case strings.HasPrefix(text, "<bash-stdout>"):
		sink.Result(agent.Result{ID: shellID, Status: agent.Done, Output: func() string {
			return between(text, "bash-stdout") + "\n" + between(text, "bash-stderr")
		}})
	case record.Get("planContent").Exists():
	default:
		if name := slashName(text); name != "" {
			// The word may be anything, so the session keeps it, if it names a skill.
			p.Typed = typedCommand{ID: id, Plain: true}
			sink.Load(agent.Load{ID: id, Via: schema.ViaUser, Name: name, IfInstalled: true})
		}
		prompt(message, sink)
	}
}

// injected handles the records that carry a skill's body.
func (p *parser) injected(record, content jsonl.Value, sink agent.Sink) {
	load := agent.Load{Dir: baseDir(content), Status: agent.Done}
	// Bodies are lists of blocks. A string is a note, such as "already loaded".
	load.Folderless = load.Dir == "" && content.IsArray()
	call, head := record.Get("sourceToolUseID").Str(), ""
	if call == "" {
		head = content.First().Get("text").Head(headBytes)
	}
	switch {
	case call != "":
		if load.Dir == "" && !load.Folderless {
			return
		}
		// Other tools inject text too, so a load with no folder is only ever amended.
		if load.ID = call; load.Dir != "" {
			load.Via = schema.ViaTool
		}
	case strings.Contains(head, "<skill-format>true</skill-format>"):
		load.ID, load.Via, load.Name = p.recordID(record), schema.ViaPreload, commandName(head)
	case p.Typed.ID != "" && (load.Dir != "" || p.Typed.Expanded && load.Folderless):
		load.ID, load.Via, load.Name = p.Typed.ID, schema.ViaUser, p.Typed.Name
		p.Typed = typedCommand{}
	default:
		// A skill that forks starts its subagent with its body. The use is the caller's.
		sink.SkillDir(load.Dir)
		return
	}
	sink.Load(load)
}

func (p *parser) system(record jsonl.Value, sink agent.Sink) {
	switch subtype := record.Get("subtype"); {
	case subtype.Is("compact_boundary"):
		p.Typed, p.Mentions = typedCommand{}, false
		p.CompactedAt = p.record.Time
		sink.Compacted()
	case subtype.Is("local_command"):
		if text := record.Get("content").Head(headBytes); strings.HasPrefix(text, "<command-") {
			p.Typed = typedCommand{ID: p.recordID(record), Name: commandName(text)}
		} else {
			p.commandOutput(record, text, sink)
		}
	case record.Get("promptHookNotice", "kind").Is("blocked") && record.Get("promptHookNotice", "event").Is("UserPromptExpansion"):
		text := record.Get("content").Str()
		if i := strings.Index(text, "\nOriginal prompt: /"); i >= 0 {
			blocked := text[i+len("\nOriginal prompt: "):]
			sink.Prompt(blocked)
			sink.Load(agent.Load{ID: p.recordID(record), Via: schema.ViaUser, Name: slashName(blocked), Status: agent.Denied})
		}
	}
}

// commandOutput handles what follows a command that the harness ran itself: a
// built-in, a skill that it refused, or one that forked.
func (p *parser) commandOutput(record jsonl.Value, text string, sink agent.Sink) {
	typed := p.Typed
	p.Typed = typedCommand{}
	load := agent.Load{ID: typed.ID, Via: schema.ViaUser, Name: typed.Name, Status: agent.Done}
	switch output := between(text, "local-command-stdout"); {
	case typed.Name == "" && !typed.Plain:
		return
	case record.Get("commandOutcome", "overridden_skill").Exists(), strings.HasPrefix(output, "This skill can only be invoked"), strings.HasPrefix(output, "Unknown skill"):
		load.Status = agent.Failed
	case strings.Contains(text, "<forked-skill-launch>"):
	case typed.Plain && strings.HasPrefix(text, "<local-command-stderr>"):
		load.Status, load.IfInstalled = agent.Failed, true
	case typed.Plain:
		load.IfInstalled = true
	default:
		return
	}
	sink.Load(load)
}

// baseDir returns the folder that a block of content starts by naming, or "".
func baseDir(content jsonl.Value) string {
	head := content.Head(headBytes)
	for block := range content.Items() {
		if head = block.Get("text").Head(headBytes); strings.HasPrefix(head, baseDirLine) {
			break
		}
	}
	line, _, _ := strings.Cut(head, "\n")
	if dir, ok := strings.CutPrefix(line, baseDirLine); ok {
		return strings.TrimSuffix(dir, "\r")
	}
	return ""
}

func commandName(text string) string {
	return strings.TrimPrefix(strings.TrimSpace(between(text, "command-name")), "/")
}

// slashName returns the name in "/name arguments". A path is no name.
func slashName(text string) string {
	name, ok := strings.CutPrefix(text, "/")
	if end := strings.IndexAny(name, " \t\n"); end >= 0 {
		name = name[:end]
	}
	if !ok || len(name) > 200 || strings.Contains(name, "/") && !strings.Contains(name, ":") {
		return ""
	}
	return name
}

func between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner
}
