package pi

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/harness"
	"github.com/skilltail/skilltail/parser/internal/pifamily"
	"github.com/skilltail/skilltail/schema"
)

// typed reads a message with the role "user".
func typed(id string, content jsonl.Value, sink agent.Sink) {
	if !content.IsString() && !content.IsArray() {
		sink.Unreadable("a user message has no content")
		return
	}
	text := pifamily.Text(content).String()
	if load, arguments, ok := expandedSkill(text); ok {
		load.ID = id
		sink.Prompt(strings.TrimSpace("/" + load.Name + " " + arguments))
		sink.Load(load)
		return
	}

	// A command that is still there named no skill that pi had.
	if name, arguments, ok := unexpandedSkill(text); ok {
		sink.Prompt("/" + name + arguments)
		sink.Load(agent.Load{ID: id, Via: schema.ViaUser, Name: name, Status: agent.Failed})
		return
	}

	// Pi adds no words of its own, but an extension may send a message in an element.
	files, text := attachedFiles(text)
	new(harness.Wording).Give(text, sink)
	if len(files) > 0 {
		sink.Call(agent.Call{ID: id, Op: agent.Read, Paths: files})
		sink.Result(agent.Result{ID: id, Status: agent.Done})
	}
}

// expandedSkill reads what "/skill:NAME ARGUMENTS" becomes: an element with the
// skill's text, and then the arguments.
func expandedSkill(text string) (load agent.Load, arguments string, ok bool) {
	rest, ok := strings.CutPrefix(text, `<skill name="`)
	if !ok {
		return load, "", false
	}
	tag, body, _ := strings.Cut(rest, "\">\n")
	name, location, located := strings.Cut(tag, `" location="`)

	// A skill's text may show such an element itself, so the last end counts.
	const closing = "\n</skill>\n\n"
	body += "\n\n"
	end := strings.LastIndex(body, closing)
	if !located || end < 0 || strings.Contains(tag, "\n") {
		return load, "", false
	}
	load = agent.Load{Via: schema.ViaUser, Name: name, Dir: cmp.Or(pifamily.SkillDir(location), location), Status: agent.Done}
	return load, body[end+len(closing):], true
}

// unexpandedSkill reads "/skill:NAME ARGUMENTS", where NAME could be a skill's.
func unexpandedSkill(text string) (name, arguments string, ok bool) {
	const maxNameLength = 64
	rest, ok := strings.CutPrefix(text, "/skill:")
	if !ok {
		return "", "", false
	}
	arguments = strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz0123456789-")
	name = rest[:len(rest)-len(arguments)]
	endsThere := arguments == "" || unicode.IsSpace(rune(arguments[0]))
	return name, arguments, name != "" && len(name) <= maxNameLength && endsThere
}

// attachedFiles takes out the files that @FILE on the command line put before a prompt.
func attachedFiles(text string) (files []string, kept string) {
	const opening, closing = `<file name="`, "</file>\n"
	for {
		before, rest, _ := strings.Cut(text, opening)
		file, rest, _ := strings.Cut(rest, `">`)
		_, after, closed := strings.Cut(rest, closing)
		if !closed || strings.Contains(file, "\n") {
			return files, kept + text
		}
		files = append(files, file)
		kept += before
		text = after
	}
}

// ranByHand reads a command that the user ran with !, or with !! to keep it from the model.
func ranByHand(id string, message jsonl.Value, sink agent.Sink) {
	output := message.Get("output")
	result := agent.Result{ID: id, Status: agent.Done, Output: output.Str, Source: output}
	failed := message.Get("exitCode").Int() != 0 || message.Get("cancelled").Bool()
	hidden := message.Get("excludeFromContext").Bool()
	switch {
	case failed && hidden:
		return
	case failed:
		result.Status = agent.Failed
	case hidden:
		result.Status = agent.Unseen
	}
	sink.Call(agent.Call{ID: id, Op: agent.Bash, Command: message.Get("command").Str()})
	sink.Result(result)
}
