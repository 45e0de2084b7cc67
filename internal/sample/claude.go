package sample

import (
	"fmt"
	"maps"
	"strings"
)

// Claude writes a Claude Code transcript.
type Claude struct {
	*Tape
	// AgentID is set for a subagent's transcript.
	AgentID string
	// Usage gives an answer's tokens, from the number of records before it.
	Usage func(records int) (input, cached, output int)
}

// Subagent starts a subagent of the session, now.
func (c *Claude) Subagent(agentID string) *Claude {
	tape := *c.Tape
	tape.text, tape.records = nil, 0
	return &Claude{Tape: &tape, AgentID: agentID, Usage: c.Usage}
}

// Path returns where Claude Code would keep the transcript.
func (c *Claude) Path() string {
	stem := c.Home + "/.claude/projects/" + strings.ReplaceAll(c.Cwd, "/", "-") + "/" + c.ID
	if c.AgentID != "" {
		stem += "/subagents/agent-" + c.AgentID
	}
	return stem + ".jsonl"
}

// Save appends what was written since the last Take or Save to the transcript.
func (c *Claude) Save(disk interface{ Append(path, text string) }) { disk.Append(c.Path(), c.Take()) }

func (c *Claude) nextID(kind string) string {
	return fmt.Sprintf("%s_%s%s_%d", kind, c.ID, c.AgentID, c.records)
}

// Record adds any record, with the fields that all of them have.
func (c *Claude) Record(kind string, fields Object) *Claude {
	record := Object{
		"type": kind, "uuid": c.nextID("u"), "sessionId": c.ID, "cwd": c.Cwd, "version": "2.1.358",
		"gitBranch": c.Branch, "isSidechain": c.AgentID != "",
	}
	if c.AgentID != "" {
		record["agentId"] = c.AgentID
	}
	maps.Copy(record, fields)
	c.Add(record)
	return c
}

// Prompt adds what a person typed.
func (c *Claude) Prompt(text string) *Claude {
	return c.Record("user", Object{"message": Object{"role": "user", "content": text}})
}

func (c *Claude) answer(block Object) *Claude {
	input, cached, output := c.Usage(c.records)
	return c.Record("assistant", Object{"message": Object{
		"id": c.nextID("msg"), "role": "assistant", "model": c.Model, "content": []any{block},
		"usage": Object{"input_tokens": input, "cache_read_input_tokens": cached, "output_tokens": output},
	}})
}

// Reply adds the model's text.
func (c *Claude) Reply(text string) *Claude { return c.answer(Object{"type": "text", "text": text}) }

// Tool adds a call and its result, and returns the call's id.
func (c *Claude) Tool(name string, input Object, output string, failed bool) string {
	id := c.nextID("toolu")
	c.answer(Object{"type": "tool_use", "id": id, "name": name, "input": input})
	c.Record("user", Object{"message": Object{"role": "user", "content": []any{
		Object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed},
	}}})
	return id
}

func body(dir string) Object {
	text := "Base directory for this skill: " + dir + "\n\nInstructions."
	return Object{"role": "user", "content": []any{Object{"type": "text", "text": text}}}
}

// Skill adds a call of the Skill tool that loads the copy in dir.
func (c *Claude) Skill(name, dir string) *Claude {
	id := c.Tool("Skill", Object{"skill": name}, "Launching skill: "+name, false)
	return c.Record("user", Object{"isMeta": true, "sourceToolUseID": id, "message": body(dir)})
}

// Typed adds a typed /name that loads the copy in dir.
func (c *Claude) Typed(name, dir string) *Claude {
	c.Prompt("<command-message>" + name + "</command-message>\n<command-name>/" + name + "</command-name>")
	return c.Record("user", Object{"isMeta": true, "message": body(dir)})
}

// Read adds a successful call of the Read tool.
func (c *Claude) Read(file string) *Claude {
	c.Tool("Read", Object{"file_path": file}, "1\tText.", false)
	return c
}

// Bash adds a successful shell command.
func (c *Claude) Bash(command, output string) *Claude {
	c.Tool("Bash", Object{"command": command}, output, false)
	return c
}
