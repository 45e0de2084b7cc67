package history

import (
	"fmt"
	"strings"
)

// claude writes Claude Code's transcripts, with the progress records of its 2.1 releases.
type claude struct {
	*writer
	// subagent is the id of the one that is at work, whose messages are relayed in progress records.
	subagent, task string
	// earlier is its message before, which a progress record repeats.
	earlier string
}

func (c *claude) path() string {
	return Home + "/.claude/projects/" + strings.ReplaceAll(c.cwd, "/", "-") + "/" + c.id + ".jsonl"
}

func (c *claude) record(fields string) {
	c.line(`{"parentUuid":%q,"isSidechain":false,"userType":"external","cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main","slug":"calm-drifting-harbour",%s,"uuid":%q,"timestamp":%q}`,
		c.uuid(), c.cwd, c.id, fields, c.uuid(), c.stamp())
}

func (c *claude) progress(data string) {
	c.record(fmt.Sprintf(`"type":"progress","data":{%s},"toolUseID":"toolu_%s","parentToolUseID":"toolu_%s"`, data, c.uuid(), c.uuid()))
}

// message writes a user's or an assistant's record.
func (c *claude) message(fields string) {
	if c.subagent == "" {
		c.record(fields)
		return
	}
	message := fmt.Sprintf(`{%s,"uuid":%q,"timestamp":%q}`, fields, c.uuid(), c.stamp())
	c.progress(fmt.Sprintf(`"message":%s,"normalizedMessages":[%s],"type":"agent_progress","prompt":%q,"agentId":%q`, message, c.earlier, c.task, c.subagent))
	c.earlier = message
}

func (c *claude) snapshot() {
	c.line(`{"type":"file-history-snapshot","messageId":%q,"snapshot":{"messageId":%[1]q,"trackedFileBackups":{%q:{"backupFileName":%q,"version":1}},"timestamp":%q},"isSnapshotUpdate":false}`,
		c.uuid(), c.sourceFile(), c.uuid(), c.stamp())
}

func (c *claude) open() { c.snapshot() }

func (c *claude) prompt(text string) {
	c.snapshot()
	c.message(fmt.Sprintf(`"type":"user","message":{"role":"user","content":%q}`, text))
}

// answer writes a record for each block of one message, which all repeat its usage.
func (c *claude) answer(blocks ...string) {
	id, request, output := c.uuid(), c.uuid(), c.size(200, 1, 8000)
	for _, block := range blocks {
		c.message(fmt.Sprintf(`"message":{"model":"claude-sonnet-4-6","id":"msg_%s","type":"message","role":"assistant","content":[%s],"stop_reason":null,"stop_sequence":null,`+
			`"usage":{"input_tokens":4,"cache_creation_input_tokens":900,"cache_read_input_tokens":60000,`+
			`"cache_creation":{"ephemeral_5m_input_tokens":900,"ephemeral_1h_input_tokens":0},"output_tokens":%d,"service_tier":"standard"}},"requestId":"req_%s","type":"assistant"`,
			id, block, output, request))
	}
}

func textBlock(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }

func (c *claude) reply(text string) {
	c.answer(textBlock(text))
	c.record(`"type":"system","subtype":"turn_duration","durationMs":41000,"isMeta":false`)
}

// call asks for a tool, and returns the call's id.
func (c *claude) call(name, input string) string {
	var blocks []string
	if c.subagent == "" && c.chance(0.55) {
		signature := strings.Repeat(c.uuid(), c.size(12, 0.9, 500))
		blocks = append(blocks, fmt.Sprintf(`{"type":"thinking","thinking":%q,"signature":%q}`, c.prose(c.size(70, 1.3, 5000)), signature))
	}
	if c.subagent == "" && c.chance(0.38) {
		blocks = append(blocks, textBlock(c.prose(20)))
	}
	id := "toolu_" + c.uuid()
	c.answer(append(blocks, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, name, input))...)
	if c.subagent == "" && c.chance(0.35) {
		c.progress(fmt.Sprintf(`"type":"hook_progress","hookEvent":"PostToolUse","hookName":"PostToolUse:%s","command":"callback"`, name))
	}
	return id
}

func (c *claude) result(id, output, stored string) {
	c.message(fmt.Sprintf(`"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":"%s"}]},"toolUseResult":%s`, id, output, stored))
}

func (c *claude) shell(command, output string) {
	id := c.call("Bash", fmt.Sprintf(`{"command":%q,"description":%q}`, command, c.prose(5)))
	for second := 0; c.subagent == "" && c.chance(0.67); second++ {
		c.progress(fmt.Sprintf(`"type":"bash_progress","output":"%s","fullOutput":"%[1]s","elapsedTimeSeconds":%d,"totalLines":1`, c.source(c.size(40, 1.5, 5000)), second))
	}
	c.result(id, output, `{"stdout":"`+output+`","stderr":"","interrupted":false,"isImage":false}`)
}

func (c *claude) read(file, content string) {
	id := c.call("Read", fmt.Sprintf(`{"file_path":%q}`, file))
	c.result(id, content, `{"type":"text","file":{"filePath":"`+file+`","content":"`+content+`"}}`)
}

func (c *claude) edit(file, before, change string) {
	id := c.call("Edit", fmt.Sprintf(`{"file_path":%q,"old_string":"%s","new_string":"%[2]s"}`, file, change))
	lines := strings.ReplaceAll(change, `\n\t`, `"," \t`)
	c.result(id, "The file "+file+" has been updated.", fmt.Sprintf(`{"filePath":%q,"oldString":"%s","newString":"%[2]s","originalFile":"%s",`+
		`"structuredPatch":[{"oldStart":1,"oldLines":9,"newStart":1,"newLines":9,"lines":["%s","%[4]s"]}],"userModified":false,"replaceAll":false}`, file, change, before, lines))
}

func (c *claude) search(pattern, dir, output string) {
	id := c.call("Grep", fmt.Sprintf(`{"pattern":%q,"path":%q,"output_mode":"content"}`, pattern, dir))
	c.result(id, output, `{"mode":"content","numFiles":0,"filenames":[],"content":"`+output+`"}`)
}

func (c *claude) delegate(task string, work func()) {
	id := c.call("Task", fmt.Sprintf(`{"description":"Explore","prompt":%q,"subagent_type":"Explore"}`, task))
	c.subagent = c.uuid()[:7]
	c.task = task
	c.earlier = ""
	work()
	c.subagent = ""
	c.result(id, c.prose(400), `{"status":"completed"}`)
}

func (c *claude) load(name, dir, body string) {
	id := c.call("Skill", fmt.Sprintf(`{"skill":%q}`, name))
	c.result(id, "Launching skill: "+name, `{"success":true}`)
	c.record(fmt.Sprintf(`"type":"user","isMeta":true,"sourceToolUseID":%q,"message":{"role":"user","content":[{"type":"text","text":"Base directory for this skill: %s\n\n%s"}]}`, id, dir, body))
}
