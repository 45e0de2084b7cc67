package demo

import (
	"path"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/sample"
)

type object = sample.Object

// agentKind says where an agent keeps skills, and how it writes a session.
type agentKind struct {
	name string
	// skillsDir lies below both the home and the repository.
	skillsDir string
	// hides is set if a personal copy hides the repository's.
	hides bool
	start func(*sample.Tape) transcript
}

var (
	claudeCode = agentKind{name: "claude-code", skillsDir: ".claude/skills", hides: true, start: startClaude}
	codex      = agentKind{name: "codex", skillsDir: ".agents/skills", start: startCodex}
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

type claudeTranscript struct{ *sample.Claude }

func startClaude(t *sample.Tape) transcript {
	usage := func(records int) (input, cached, output int) { return 900, 12000 + 700*records, 250 }
	return claudeTranscript{&sample.Claude{Tape: t, Usage: usage}}
}

func (c claudeTranscript) path() string       { return c.Path() }
func (c claudeTranscript) prompt(text string) { c.Prompt(text) }
func (c claudeTranscript) reply(text string)  { c.Reply(text) }
func (c claudeTranscript) load(dir string)    { c.Skill(path.Base(dir), dir) }
func (c claudeTranscript) typed(dir string)   { c.Typed(path.Base(dir), dir) }
func (c claudeTranscript) read(file string)   { c.Read(file) }

func (c claudeTranscript) list(names []string, bare map[string]bool) {
	lines := make([]string, len(names))
	for i, name := range names {
		if lines[i] = "- " + name; !bare[name] {
			lines[i] += ": " + description(name)
		}
	}
	c.Record("attachment", object{"attachment": object{
		"type": "skill_listing", "isInitial": true, "names": names, "content": strings.Join(lines, "\n"),
	}})
}

func (c claudeTranscript) create(file string) {
	c.Tool("Write", object{"file_path": file, "content": "Simulated steps."}, "File created successfully at: "+file, false)
}

func (c claudeTranscript) edit(file string) {
	c.Tool("Edit", object{"file_path": file, "old_string": "steps", "new_string": "checks"}, "The file has been updated.", false)
}

func (c claudeTranscript) shell(command string, fails bool) {
	output := "Simulated output."
	if fails {
		output = "Exit code 1\n" + output
	}
	c.Tool("Bash", object{"command": command}, output, fails)
}

// codexTranscript has no skill tool: Codex reads a skill with the shell.
type codexTranscript struct {
	*sample.Tape
	started time.Time
}

func startCodex(t *sample.Tape) transcript {
	c := codexTranscript{t, t.Now}
	c.record("session_meta", object{"id": c.ID, "cwd": c.Cwd, "cli_version": "0.177.3", "git": object{"branch": c.Branch}})
	c.record("turn_context", object{"cwd": c.Cwd, "model": c.Model})
	return c
}

func (c codexTranscript) path() string {
	return home + "/.codex/sessions/" + c.started.UTC().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + c.ID + ".jsonl"
}

func (c codexTranscript) record(kind string, payload object) {
	c.Add(object{"type": kind, "payload": payload})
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
	id, status := c.NextID("call"), "0"
	if fails {
		status = "1"
	}
	c.record("response_item", object{"type": "function_call", "call_id": id, "name": "exec_command", "arguments": sample.JSON(object{"cmd": command})})
	c.record("response_item", object{
		"type": "function_call_output", "call_id": id,
		"output": "Wall time: 0\nProcess exited with code " + status + "\nOutput:\nSimulated output.\n",
	})
}
