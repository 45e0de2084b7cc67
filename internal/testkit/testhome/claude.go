package testhome

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Object is a JSON object in a fixture.
type Object = map[string]any

// JSONLine encodes a record, with its newline.
func JSONLine(record any) string {
	line, err := json.Marshal(record)
	if err != nil {
		panic(err)
	}
	return string(line) + "\n"
}

// Claude writes the text of a Claude Code transcript, a second a record.
type Claude struct {
	ID, Cwd string
	// AgentID is set for a subagent's transcript.
	AgentID string
	Now     time.Time

	text    strings.Builder
	records int
}

// NewClaude starts a session in Repo, a day after Installed.
func NewClaude(id string) *Claude {
	return &Claude{ID: id, Cwd: Repo, Now: Installed.Add(24 * time.Hour)}
}

// Subagent starts a subagent of the session, now.
func (c *Claude) Subagent(agentID string) *Claude {
	return &Claude{ID: c.ID, Cwd: c.Cwd, AgentID: agentID, Now: c.Now}
}

// Path returns where Claude Code would keep the transcript.
func (c *Claude) Path() string {
	stem := Home + "/.claude/projects/" + strings.ReplaceAll(c.Cwd, "/", "-") + "/" + c.ID
	if c.AgentID != "" {
		stem += "/subagents/agent-" + c.AgentID
	}
	return stem + ".jsonl"
}

// Take returns the text written since the last Take.
func (c *Claude) Take() string {
	defer c.text.Reset()
	return c.text.String()
}

// Save appends what was written since the last Take or Save to the transcript.
func (c *Claude) Save(m *Machine) { m.Append(c.Path(), c.Take()) }

func (c *Claude) nextID(kind string) string {
	return fmt.Sprintf("%s_%s%s_%d", kind, c.ID, c.AgentID, c.records)
}

// Record adds any record, with the fields that all of them have.
func (c *Claude) Record(kind string, fields Object) *Claude {
	record := Object{
		"type": kind, "uuid": c.nextID("u"), "sessionId": c.ID, "cwd": c.Cwd, "version": "2.1.358", "gitBranch": "main",
		"timestamp": c.Now.UTC().Format("2006-01-02T15:04:05.000Z"), "isSidechain": c.AgentID != "",
	}
	if c.AgentID != "" {
		record["agentId"] = c.AgentID
	}
	maps.Copy(record, fields)
	c.text.WriteString(JSONLine(record))
	c.records, c.Now = c.records+1, c.Now.Add(time.Second)
	return c
}

// Prompt adds what a person typed.
func (c *Claude) Prompt(text string) *Claude {
	return c.Record("user", Object{"message": Object{"role": "user", "content": text}})
}

func (c *Claude) answer(block Object) *Claude {
	return c.Record("assistant", Object{"message": Object{
		"id": c.nextID("msg"), "role": "assistant", "model": "test-model", "content": []any{block},
		"usage": Object{"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5},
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
	return Object{"role": "user", "content": []any{Object{"type": "text", "text": "Base directory for this skill: " + dir + "\n\nInstructions."}}}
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
