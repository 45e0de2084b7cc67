package codex_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	machine = *testhome.Machine
	object  = map[string]any
)

const (
	home, repo = testhome.Home, testhome.Repo

	// The ids are version 7 UUIDs, in order of time.
	parentID   = "01900000-0001-7000-8000-000000000000"
	parentTurn = "01900000-0002-7000-8000-000000000000"
	threadID   = "01900000-0003-7000-8000-000000000000"
	ownTurn    = "01900000-0004-7000-8000-000000000000"

	fileName    = "rollout-2026-03-01T09-00-00-" + threadID + ".jsonl"
	rolloutFile = home + "/.codex/sessions/2026/03/01/" + fileName

	ours     = repo + "/.agents/skills/save"
	catOurs  = "cat .agents/skills/save/SKILL.md"
	catOther = "cat .agents/skills/lint/SKILL.md"
	runOurs  = "bash .agents/skills/save/run.sh"
	body     = "---\nname: save\n---\nPut the \"work\" somewhere safe.\n"

	readOurs  = "use save shell instructions project ./.agents/skills/save"
	readOther = "use lint shell instructions project ./.agents/skills/lint"
	ranOurs   = "use save shell script project ./.agents/skills/save"
)

type rollout struct {
	lines     []string
	paginated bool
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func newRollout(paginated bool, meta object) *rollout {
	fields := object{"id": threadID, "cwd": repo, "cli_version": "0.177.3", "git": object{"branch": "topic"}}
	for key, value := range meta {
		fields[key] = value
	}
	return (&rollout{paginated: paginated}).add("session_meta", fields)
}

func (r *rollout) add(kind string, payload object) *rollout {
	record := object{"timestamp": time.Date(2026, 3, 1, 9, 0, len(r.lines), 0, time.UTC), "type": kind, "payload": payload}
	if r.paginated {
		record["ordinal"] = len(r.lines)
	}
	r.lines = append(r.lines, encode(record)+"\n")
	return r
}

func (r *rollout) text() string { return strings.Join(r.lines, "") }

func (r *rollout) turn(id string) *rollout {
	return r.add("event_msg", object{"type": "task_started", "turn_id": id})
}

func (r *rollout) call(id, tool string, arguments object) *rollout {
	return r.add("response_item", object{"type": "function_call", "call_id": id, "name": tool, "arguments": encode(arguments)})
}

func (r *rollout) output(id string, output any) *rollout {
	return r.add("response_item", object{"type": "function_call_output", "call_id": id, "output": output})
}

func (r *rollout) exec(id, command string) *rollout {
	return r.call(id, "exec_command", object{"cmd": command}).output(id, "Wall time: 0\nProcess exited with code 0\nOutput:\n"+body)
}

func (r *rollout) script(source string) *rollout {
	return r.add("response_item", object{"type": "custom_tool_call", "call_id": "js", "name": "exec", "input": source})
}

func (r *rollout) ran(command, output string) *rollout {
	return r.add("event_msg", object{"type": "item_completed", "item": object{
		"type": "CommandExecution", "id": fmt.Sprint("exec-", len(r.lines)), "command": []string{"/bin/bash", "-lc", command},
		"cwd": "file://" + repo, "status": "completed", "aggregated_output": output,
	}})
}

func (r *rollout) prints(id, status string, texts ...string) *rollout {
	parts := []object{{"text": "Script " + status + "\nWall time 0.1 seconds\nOutput:\n"}}
	for _, text := range texts {
		parts = append(parts, object{"text": text})
	}
	return r.output(id, parts)
}

func (r *rollout) message(role, text string) *rollout {
	return r.add("response_item", object{"type": "message", "role": role, "content": []object{{"text": text}}})
}

func newMachine(t testing.TB) machine {
	m := testhome.New(t)
	m.Skill(ours, "Put the \"work\" somewhere safe.", "run.sh")
	m.Skill(repo+"/.agents/skills/lint", "Tidy.")
	return m
}

type scenario struct {
	name    string
	rollout *rollout
	want    []string
}

// run also plays each rollout with all its records repeated.
func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			m := newMachine(t)
			m.Write(rolloutFile, s.rollout.text())
			if result := scantest.Check(t, m, s.want...); len(result.Warnings) == 0 {
				m.Append(rolloutFile, s.rollout.text())
				scantest.Run(t, m).Want(t, s.want...)
			}
		})
	}
}
