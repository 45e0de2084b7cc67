package history

import (
	"fmt"
	"strings"
)

// The texts that these methods get are escaped for JSON already.

type claude struct{ *writer }

func (c claude) path() string {
	return Home + "/.claude/projects/" + strings.ReplaceAll(c.cwd, "/", "-") + "/" + c.id + ".jsonl"
}

func (c claude) record(fields string, args ...any) {
	c.line(`{"parentUuid":%q,"isSidechain":false,`+fields+`,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":"cli","cwd":%q,"sessionId":%q,"version":"2.1.358","gitBranch":"main"}`,
		append(append([]any{c.uuid()}, args...), c.uuid(), c.stamp(), c.cwd, c.id)...)
}

func (c claude) open(preamble string) {
	c.line(`{"type":"api-request-shape","sessionId":%q,"shape":{"system":[{"type":"text","text":"%s"}]}}`, c.id, preamble)
}

func (c claude) prompt(text string) {
	c.record(`"type":"user","message":{"role":"user","content":%q}`, text)
}

// answer writes a record for each block of one message, which all repeat its usage.
func (c claude) answer(blocks ...string) {
	id, request, output := c.uuid(), c.uuid(), c.size(200, 1, 8000)
	c.line(`{"type":"api-request","sessionId":%q,"id":%q,"timestamp":%q,"params":{"model":"claude-sonnet-4-6","note":%q}}`, c.id, request, c.stamp(), c.prose(120))
	for _, block := range blocks {
		c.record(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[%s],`+
			`"usage":{"input_tokens":4,"cache_creation_input_tokens":900,"cache_read_input_tokens":60000,"output_tokens":%d,"service_tier":"standard",`+
			`"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":900}},"stop_reason":null},"requestId":"req_%s","type":"assistant"`, id, block, output, request)
	}
}

func (c claude) reply(text string) { c.answer(fmt.Sprintf(`{"type":"text","text":%q}`, text)) }

func (c claude) tool(name, input, output, stored string) (id string) {
	id = "toolu_" + c.uuid()
	blocks := []string{fmt.Sprintf(`{"type":"text","text":%q}`, c.prose(20)), fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, name, input)}
	c.answer(blocks[c.r.IntN(2):]...)
	c.record(`"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":"%s"}]},"toolUseResult":%s`, id, output, stored)
	return id
}

func (c claude) shell(command, output string) {
	c.tool("Bash", fmt.Sprintf(`{"command":%q}`, command), output, `{"stdout":"`+output+`","stderr":"","interrupted":false}`)
}

func (c claude) read(file, content string) {
	c.tool("Read", fmt.Sprintf(`{"file_path":%q}`, file), content, `{"type":"text","file":{"filePath":"`+file+`","content":"`+content+`"}}`)
}

func (c claude) load(name, dir, body string) {
	id := c.tool("Skill", fmt.Sprintf(`{"skill":%q}`, name), "Launching skill: "+name, `{"success":true}`)
	c.record(`"type":"user","isMeta":true,"sourceToolUseID":%q,"message":{"role":"user","content":[{"type":"text","text":"Base directory for this skill: %s\n\n%s"}]}`, id, dir, body)
}

// codex writes the paginated layout, in code mode.
type codex struct{ *writer }

func (c codex) path() string {
	return Home + "/.codex/sessions/" + c.now.Format("2006/01/02/rollout-2006-01-02T15-04-05-") + c.id + ".jsonl"
}

func (c codex) record(kind, payload string, args ...any) {
	c.line(`{"timestamp":%q,"ordinal":%d,"type":%q,"payload":{`+payload+`}}`, append([]any{c.stamp(), c.records, kind}, args...)...)
}

func (c codex) item(fields string, args ...any) {
	c.record("event_msg", `"type":"item_completed","thread_id":%q,"item":{"id":"exec-%s",`+fields+`}`, append([]any{c.id, c.uuid()}, args...)...)
}

func (c codex) open(preamble string) {
	c.record("session_meta", `"session_id":%q,"id":%q,"cwd":%q,"cli_version":"0.177.3","source":"cli","history_mode":"paginated","base_instructions":{"text":"%s"}`, c.id, c.id, c.cwd, preamble)
}

func (c codex) prompt(text string) {
	c.record("turn_context", `"turn_id":%q,"cwd":%q,"model":"gpt-5.5"`, c.uuid(), c.cwd)
	c.record("response_item", `"type":"message","role":"user","content":[{"type":"input_text","text":%q}]`, text)
	c.item(`"type":"UserMessage","content":[{"type":"text","text":%q}]`, text)
}

func (c codex) reply(text string) {
	c.record("response_item", `"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]`, text)
}

func (c codex) shell(command, output string) {
	id := "call_" + c.uuid()
	c.record("response_item", `"type":"custom_tool_call","call_id":%q,"name":"exec","input":%q`, id, fmt.Sprintf("const r = await tools.exec_command({cmd: %q});\ntext(r.output);", command))
	c.record("token_usage_record", `"thread_id":%q,"response_id":%q,"usage":{"input_tokens":60000,"cached_input_tokens":58000,"output_tokens":200}`, c.id, c.uuid())
	c.item(`"type":"CommandExecution","command":["/bin/bash","-lc",%q],"cwd":"file://%s","source":"unified_exec_startup","status":"completed","aggregated_output":"%s","exit_code":0`, command, c.cwd, output)
	c.record("response_item", `"type":"custom_tool_call_output","call_id":%q,"output":[{"type":"input_text","text":"Script completed\nOutput:\n"},{"type":"input_text","text":"%s"}]`, id, output)
}

func (c codex) read(file, content string) { c.shell("sed -n '1,400p' "+file, content) }

func (c codex) load(_, dir, body string) { c.read(dir+"/SKILL.md", body) }
