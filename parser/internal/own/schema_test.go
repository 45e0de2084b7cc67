package own_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

func everyEvent() []fields {
	return []fields{
		record(0, "session", fields{"model": "m", "agent_version": "1", "branch": "main"}),
		record(1, "prompt", fields{"text": "Go"}),
		record(2, "offer", fields{"skills": []string{"refund"}}),
		record(3, "load", fields{"id": "a", "name": "refund", "dir": refund, "via": "user"}),
		record(4, "read", fields{"id": "b", "path": "x.md", "subagent": "a1"}),
		record(5, "shell", fields{"id": "c", "command": "ls", "dialect": "cmd"}),
		record(6, "result", fields{"id": "c", "status": "ok", "output": "x.md"}),
		record(7, "reply", fields{"text": "Done"}),
	}
}

// judges puts a line to the schema and to the parser.
type judges struct {
	schema  *jsonschema.Schema
	machine *transcript.Machine
}

func newJudges(t testing.TB) judges {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../../schema/own-agent.v1.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	host := testhome.New(t).Host()
	all, err := agents.With(host, bot())
	if err != nil {
		t.Fatal(err)
	}
	machine, err := transcript.NewMachine(host, all, "", func(fault.Fault) {})
	if err != nil {
		t.Fatal(err)
	}
	return judges{schema, machine}
}

func (j judges) bySchema(text string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return j.schema.Validate(value)
}

// byParser returns the cause for refusing a line, or "".
func (j judges) byParser(text string) (cause string) {
	own := agent.Named(j.machine.Agents, "acme-bot")
	recorder := &session.Recorder{
		World: j.machine.World, Agent: own, Warn: func(why string, _ session.Trouble) { cause = why },
		Open: func(name, id string) *session.State { return &session.State{Agent: name, ID: id} },
	}
	defer recorder.Close()
	own.NewParser(j.machine.Host, logFile).Parse(jsonl.Parse([]byte(text)), recorder)
	if recorder.Begun > 0 {
		return ""
	}
	return cause
}

func TestSchemaAndParserAgree(t *testing.T) {
	j := newJudges(t)
	values := strings.Split(`null|true|0|1|1.0|1e0|1.5|2|"1"|""|" "|"x"|{}|[]|["a"]|[""]|[1]|[null]|["a",["b"]]|`+
		`"session"|"prompt"|"offer"|"load"|"read"|"shell"|"result"|"reply"|"Reply"|"tool"|"user"|"preload"|"posix"|"powershell"|"cmd"|`+
		`"ok"|"\u006fk"|"OK"|"error"|"denied"|"/"|"c:/x"|"C:\\x"|"C:x"|"\\\\host\\x"|"\\x"|"~/x"|"a.b_c:d-e"|"-a"|"a\n"|"é"|"a@b"|`+
		`"`+strings.Repeat("a", 128)+`"|"`+strings.Repeat("a", 129)+`"|1764579600000|"2026-12-01"|"2026-12-01T09:00:00"|`+
		`"2026-12-01 09:00:00Z"|"2026-12-01t09:00:00z"|"2026-12-01T09:00:00.123456789012-05:30"|"2026-12-01T09:00:00,5Z"|`+
		`"2026-02-29T09:00:00Z"|"2028-02-29T09:00:00Z"|"2026-13-01T09:00:00Z"|"2026-12-01T24:00:00Z"|"2026-12-31T23:59:60Z"|`+
		`"2026-12-01T09:00:00+24:00"|"2026-12-01T09:00:00+0100"|"1970-01-01T00:00:00Z"|"2999-01-01T00:00:00Z"`, "|")
	keys := fields{"x_ours": nil}
	for _, valid := range everyEvent() {
		maps.Copy(keys, valid)
	}
	accepted := map[bool]int{}
	compare := func(text string) {
		refusal, cause := j.bySchema(text), j.byParser(text)
		accepted[cause == ""]++
		if (refusal == nil) != (cause == "") {
			t.Errorf("%s\nthe schema: %v\nthe parser: %s", text, refusal, cause)
		}
	}

	// Take each key out of each event, and give it each value.
	for _, valid := range everyEvent() {
		if cause := j.byParser(testhome.JSONLine(valid)); cause != "" {
			t.Errorf("%v: %s", valid, cause)
		}
		for key := range keys {
			rest := maps.Clone(valid)
			delete(rest, key)
			without := testhome.JSONLine(rest)
			compare(without)
			for _, value := range values {
				// Only the parser knows which name was declared.
				isOtherName := key == "agent" && j.schema.Properties["agent"].Pattern.MatchString(jsonl.Parse([]byte(value)).Str())
				if !isOtherName {
					compare(`{"` + key + `":` + value + "," + without[1:])
				}
			}
		}
	}
	if accepted[true] < 1000 || accepted[false] < 1000 {
		t.Errorf("the cases are one-sided: %v", accepted)
	}
}

func TestTheManualsLinesAreValid(t *testing.T) {
	page, err := os.ReadFile("../../../docs/own-agents.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.DeleteFunc(strings.Split(string(page), "\n"), func(text string) bool { return !strings.HasPrefix(text, `{"`) })
	if len(lines) == 0 {
		t.Fatal("the page shows no lines")
	}
	j := newJudges(t)
	for _, text := range lines {
		if refusal, cause := j.bySchema(text), j.byParser(text); refusal != nil || cause != "" {
			t.Errorf("%s: %v %s", text, refusal, cause)
		}
	}
}

func FuzzParser(f *testing.F) {
	for _, valid := range everyEvent() {
		f.Add(testhome.JSONLine(valid))
	}
	j := newJudges(f)
	f.Fuzz(func(t *testing.T, text string) {
		if cause := j.byParser(strings.ReplaceAll(text, `":"`, `":"private `)); strings.Contains(cause, "private") {
			t.Errorf("the cause quotes the line: %s", cause)
		}
		j.byParser(text) // it must not panic
	})
}
