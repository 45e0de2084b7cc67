package history

import "fmt"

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

func (c codex) open() {
	c.record("session_meta", `"session_id":%q,"id":%q,"cwd":%q,"cli_version":"0.177.3","source":"cli","history_mode":"paginated","base_instructions":{"text":"%s"}`, c.id, c.id, c.cwd, c.source(10_000))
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

func (c codex) edit(file, _, change string) {
	id := "call_" + c.uuid()
	c.record("response_item", `"type":"custom_tool_call","call_id":%q,"name":"apply_patch","input":"*** Begin Patch\n*** Update File: %s\n@@\n+%s*** End Patch"`, id, file, change)
	c.record("response_item", `"type":"custom_tool_call_output","call_id":%q,"output":"Success. Updated the following files:\nM %s"`, id, file)
}

func (c codex) search(pattern, dir, output string) { c.shell("rg -n "+pattern+" "+dir, output) }

// delegate does the work in the same thread.
func (c codex) delegate(_ string, work func()) { work() }

func (c codex) load(_, dir, body string) { c.read(dir+"/SKILL.md", body) }
