package demo

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"
)

type object = map[string]any

// agentKind says where an agent keeps skills, and how it writes a session.
type agentKind struct {
	// skillsDir lies below both the home and the repository.
	skillsDir string
	// hides is set if a personal copy hides the repository's.
	hides bool
	start func(*tape) transcript
}

var (
	claudeCode = agentKind{skillsDir: ".claude/skills", hides: true, start: startClaude}
	codex      = agentKind{skillsDir: ".agents/skills", start: startCodex}
)

// transcript writes what happens in a session in one agent's format. A dir is a
// skill's folder.
type transcript interface {
	path() string
	// list offers the skills, those in bare without their descriptions.
	list(names []string, bare map[string]bool)
	prompt(text string)
	reply(text string)
	load(dir string)
	typed(dir string)
	read(file string)
	create(file string)
	edit(file string)
	shell(command string, fails bool)
}

// tape holds what all formats share.
type tape struct {
	id, cwd, branch, model string
	started, now           time.Time
	text                   []byte
	records                int
}

func (t *tape) add(record object) {
	record["timestamp"] = t.now.UTC().Format("2006-01-02T15:04:05.000Z")
	t.text = append(append(t.text, encode(record)...), '\n')
	t.records++
	t.now = t.now.Add(recordGap)
}

func (t *tape) nextID(kind string) string { return fmt.Sprintf("%s_%s_%d", kind, t.id, t.records) }

func encode(value object) []byte {
	text, _ := json.Marshal(value) // plain values always encode
	return text
}

type claudeTranscript struct{ *tape }

func startClaude(t *tape) transcript { return claudeTranscript{t} }

func (c claudeTranscript) path() string {
	return home + "/.claude/projects/" + strings.ReplaceAll(c.cwd, "/", "-") + "/" + c.id + ".jsonl"
}

func (c claudeTranscript) record(kind string, r object) {
	r["type"], r["uuid"], r["sessionId"] = kind, c.nextID("u"), c.id
	r["cwd"], r["gitBranch"], r["version"] = c.cwd, c.branch, "2.1.358"
	c.add(r)
}

func (c claudeTranscript) list(names []string, bare map[string]bool) {
	lines := make([]string, len(names))
	for i, name := range names {
		if lines[i] = "- " + name; !bare[name] {
			lines[i] += ": " + description(name)
		}
	}
	c.record("attachment", object{"attachment": object{
		"type": "skill_listing", "isInitial": true, "names": names, "content": strings.Join(lines, "\n"),
	}})
}

func (c claudeTranscript) prompt(text string) {
	c.record("user", object{"message": object{"role": "user", "content": text}})
}

func (c claudeTranscript) answer(block object) {
	c.record("assistant", object{"message": object{
		"id": c.nextID("msg"), "role": "assistant", "model": c.model, "content": []object{block},
		"usage": object{"input_tokens": 900, "cache_read_input_tokens": 12000 + 700*c.records, "output_tokens": 250},
	}})
}

func (c claudeTranscript) reply(text string) { c.answer(object{"type": "text", "text": text}) }

func (c claudeTranscript) tool(name string, input object, output string, fails bool) (id string) {
	id = c.nextID("toolu")
	c.answer(object{"type": "tool_use", "id": id, "name": name, "input": input})
	result := object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": fails}
	c.record("user", object{"message": object{"role": "user", "content": []object{result}}})
	return id
}

func (c claudeTranscript) inject(dir string, r object) {
	body := object{"type": "text", "text": "Base directory for this skill: " + dir + "\n\nSimulated steps."}
	r["isMeta"], r["message"] = true, object{"role": "user", "content": []object{body}}
	c.record("user", r)
}

func (c claudeTranscript) load(dir string) {
	name := path.Base(dir)
	c.inject(dir, object{"sourceToolUseID": c.tool("Skill", object{"skill": name}, "Launching skill: "+name, false)})
}

func (c claudeTranscript) typed(dir string) {
	c.prompt(fmt.Sprintf("<command-message>%s</command-message>\n<command-name>/%[1]s</command-name>", path.Base(dir)))
	c.inject(dir, object{})
}

func (c claudeTranscript) read(file string) {
	c.tool("Read", object{"file_path": file}, "1\tSimulated text.", false)
}

func (c claudeTranscript) create(file string) {
	c.tool("Write", object{"file_path": file, "content": "Simulated steps."}, "File created successfully at: "+file, false)
}

func (c claudeTranscript) edit(file string) {
	c.tool("Edit", object{"file_path": file, "old_string": "steps", "new_string": "checks"}, "The file has been updated.", false)
}

func (c claudeTranscript) shell(command string, fails bool) {
	output := "Simulated output."
	if fails {
		output = "Exit code 1\n" + output
	}
	c.tool("Bash", object{"command": command}, output, fails)
}

// codexTranscript has no skill tool: Codex reads a skill with the shell.
type codexTranscript struct{ *tape }

func startCodex(t *tape) transcript {
	c := codexTranscript{t}
	c.record("session_meta", object{"id": c.id, "cwd": c.cwd, "cli_version": "0.177.3", "git": object{"branch": c.branch}})
	c.record("turn_context", object{"cwd": c.cwd, "model": c.model})
	return c
}

func (c codexTranscript) path() string {
	return home + "/.codex/sessions/" + c.started.UTC().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + c.id + ".jsonl"
}

func (c codexTranscript) record(kind string, payload object) {
	c.add(object{"type": kind, "payload": payload})
}

func (c codexTranscript) message(role, kind, text string) {
	c.record("response_item", object{"type": "message", "role": role, "content": []object{{"type": kind, "text": text}}})
}

func (c codexTranscript) list([]string, map[string]bool) {}
func (c codexTranscript) reply(text string)              { c.message("assistant", "output_text", text) }
func (c codexTranscript) load(dir string)                { c.read(dir + "/SKILL.md") }
func (c codexTranscript) read(file string)               { c.shell("cat "+file, false) }
func (c codexTranscript) create(file string)             { c.shell("echo Simulated steps. > "+file, false) }
func (c codexTranscript) edit(file string)               { c.shell("sed -i s/steps/checks/ "+file, false) }

func (c codexTranscript) prompt(text string) {
	c.message("user", "input_text", text)
	c.record("event_msg", object{"type": "user_message", "message": text})
}

func (c codexTranscript) typed(dir string) {
	name := path.Base(dir)
	c.prompt("$" + name)
	c.message("user", "input_text", "<skill>\n<name>"+name+"</name>\n<path>"+dir+"/SKILL.md</path>\nSimulated steps.\n</skill>")
}

func (c codexTranscript) shell(command string, fails bool) {
	id, status := c.nextID("call"), "0"
	if fails {
		status = "1"
	}
	c.record("response_item", object{"type": "function_call", "call_id": id, "name": "exec_command", "arguments": string(encode(object{"cmd": command}))})
	c.record("response_item", object{
		"type": "function_call_output", "call_id": id,
		"output": "Wall time: 0\nProcess exited with code " + status + "\nOutput:\nSimulated output.\n",
	})
}
