package codex

import (
	"cmp"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

const instructionsFile = "SKILL.md"

// textsOf returns the strings in content, which is one or a list of parts.
func textsOf(content jsonl.Value) (texts []jsonl.Value) {
	if content.IsString() {
		return []jsonl.Value{content}
	}
	for part := range content.Items() {
		if text := part.Get("text"); text.IsString() {
			texts = append(texts, text)
		}
	}
	return texts
}

func joinTexts(texts []jsonl.Value, decode func(jsonl.Value) string) string {
	if len(texts) == 1 {
		return decode(texts[0])
	}
	decoded := make([]string, len(texts))
	for i, text := range texts {
		decoded[i] = decode(text)
	}
	return strings.Join(decoded, "\n")
}

func textOf(content jsonl.Value) string { return joinTexts(textsOf(content), jsonl.Value.Str) }

// prompt takes its text from events, since user messages also carry what Codex injects.
func (p *parser) prompt(content jsonl.Value, sink agent.Sink) {
	if !content.IsString() && !content.IsArray() {
		sink.Unreadable("a user's message has no text")
	} else if !p.Delegated {
		wording.Give(textOf(content), sink)
	}
}

func (p *parser) message(record, message jsonl.Value, sink agent.Sink) {
	content, role := message.Get("content"), message.Get("role")
	if !content.IsArray() && !content.IsString() {
		sink.Unreadable("a message has no content")
		return
	}
	if role.Is("assistant") {
		sink.Reply(func() string { return textOf(content) })
		return
	}
	for _, text := range textsOf(content) {
		switch head := text.Head(64); {
		case strings.HasPrefix(head, "<skills_instructions>"):
			sink.Listing(listing(text.Str()))
		case strings.HasPrefix(head, "<environment_context>"):
			if op, known := shellNamed(element(text.Str(), "shell")); known {
				p.Shell = op
			}
		case strings.HasPrefix(head, "<skill>") && role.Is("user") && !isTyped(message):
			typedSkill(cmp.Or(message.Get("id").Str(), record.Get("timestamp").Str()), text.Head(16<<10), sink)
		case role.Is("developer"): // as a hook's output is
			sink.Injected(cmp.Or(message.Get("id").Str(), record.Get("timestamp").Str()), text.Str())
		}
	}
}

// isTyped tells a pasted skill from one that Codex loaded, where the message says.
func isTyped(message jsonl.Value) bool {
	return message.Get("internal_chat_message_metadata_passthrough", "content_item_kinds").First().Is("user.text")
}

// typedSkill reads the message that a $name adds.
func typedSkill(messageID, text string, sink agent.Sink) {
	name, dir := element(text, "name"), paths.Parent(paths.Clean(element(text, "path")))
	sink.Load(agent.Load{ID: messageID + " " + cmp.Or(dir, name), Via: schema.ViaUser, Name: name, Dir: dir, Status: agent.Done})
}

// element returns the content of the first <tag> in text.
func element(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	if content, _, closed := strings.Cut(rest, "</"+tag+">"); closed {
		return strings.TrimSpace(content)
	}
	return ""
}

// listing reads the roots, "- `r0` = `/dir`", and then the entries,
// "- name: description (file: r0/name/SKILL.md)".
func listing(text string) (list agent.Listing) {
	const fileMark = " (file: "
	roots := map[string]string{}
	for line := range strings.Lines(text) {
		entry, isEntry := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isEntry {
			continue
		}
		if alias, dir, isRoot := strings.Cut(entry, "` = `"); isRoot && strings.HasPrefix(alias, "`") {
			roots[alias[1:]] = strings.TrimSuffix(dir, "`")
			continue
		}
		mark := strings.LastIndex(entry, fileMark)
		if mark < 0 {
			continue
		}
		file := strings.ReplaceAll(strings.TrimSuffix(entry[mark+len(fileMark):], ")"), `\`, "/")
		if alias, rest, _ := strings.Cut(file, "/"); roots[alias] != "" {
			file = roots[alias] + "/" + rest
		}
		name, description, _ := strings.Cut(entry[:mark+1], ": ")
		skill := agent.Listed{Name: name, Described: strings.TrimSpace(description) != ""}
		if file = paths.Clean(file); paths.IsAbs(file) {
			skill.Dir = paths.Parent(file)
		}
		list.Skills = append(list.Skills, skill)
	}
	return list
}
