package gemini_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type (
	machine = *testhome.Machine
	object  = testhome.Object
)

const (
	home, repo = testhome.Home, testhome.Repo

	project  = home + "/.gemini/tmp/shop"
	chatFile = project + "/chats/session-1.jsonl"
	ours     = repo + "/.gemini/skills/save"
	usedOurs = "use save tool instructions project ./.gemini/skills/save"
	readOurs = "use save read instructions project ./.gemini/skills/save"
	contest  = "contests:\n  - skill: save\n"
)

var start = time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)

// chat builds a chat file. Its first record is the header.
type chat struct{ records []object }

func newChat(id, kind string) *chat {
	return &chat{[]object{{"sessionId": id, "projectHash": fmt.Sprintf("%x", sha256.Sum256([]byte(repo))), "startTime": start, "kind": kind}}}
}

func (c *chat) now() time.Time { return start.Add(time.Duration(len(c.records)) * time.Minute) }

func (c *chat) add(record object) { c.records = append(c.records, record) }

func (c *chat) message(kind string, fields object) string {
	id := fmt.Sprint("m", len(c.records))
	fields["id"], fields["timestamp"], fields["type"] = id, c.now(), kind
	c.add(fields)
	return id
}

func parts(texts ...string) (list []object) {
	for _, text := range texts {
		list = append(list, object{"text": text})
	}
	return list
}

func (c *chat) user(texts ...string) string {
	return c.message("user", object{"content": parts(texts...)})
}

// tool adds an answer with one call, and returns the call for changing.
func (c *chat) tool(name string, args object, status, text string) object {
	response := object{"error": text}
	if status == "success" {
		response = object{"output": text}
	}
	call := object{
		"id": fmt.Sprint(name, "__", len(c.records)), "name": name, "args": args, "status": status, "timestamp": c.now(),
		"result": []object{{"functionResponse": object{"response": response}}},
	}
	c.message("gemini", object{"content": "", "model": "pro", "toolCalls": []object{call}, "tokens": object{"input": 100, "cached": 20, "output": 7, "thoughts": 3}})
	return call
}

func loadedFrom(dir string) string { return "Resources loaded from `" + dir + "`:\n" }

func (c *chat) skill(name, dir string) object {
	call := c.tool("activate_skill", object{"name": name}, "success", "Body")
	call["resultDisplay"] = loadedFrom(dir)
	return call
}

func (c *chat) shell(command, output string) {
	c.tool("run_shell_command", object{"command": command, "dir_path": ".gemini/skills/save"}, "success",
		"<untrusted_context>\nOutput: "+output+"\nProcess Group PGID: 7\n</untrusted_context>")
}

func lines(records ...object) string {
	var text strings.Builder
	for _, record := range records {
		if err := json.NewEncoder(&text).Encode(record); err != nil {
			panic(err)
		}
	}
	return text.String()
}

func newMachine(t testing.TB) machine {
	m := testhome.New(t)
	m.Write(project+"/.project_root", repo)
	m.Skill(ours, "ours", "guide.md", "run.sh")
	return m
}

type scenario struct {
	name string
	act  func(m machine, c *chat)
	want []string
}

func run(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			m, c := newMachine(t), newChat("s", "main")
			s.act(m, c)
			m.Write(chatFile, lines(c.records...))
			scantest.Check(t, m, s.want...)
		})
	}
}

func TestRoutes(t *testing.T) {
	attach := func(c *chat) {
		c.user("See @.gemini/skills/save/SKILL.md", "\n--- Content from referenced files ---", "\nContent from @.gemini/skills/save/SKILL.md:\n", "Body")
	}
	run(t, []scenario{
		{"scheduled, then finished", func(_ machine, c *chat) {
			c.tool("activate_skill", object{"name": "save"}, "scheduled", "")["id"] = "one"
			c.skill("save", ours)["id"] = "one"
		}, []string{usedOurs}},
		{"typed after an answer", func(_ machine, c *chat) {
			c.skill("save", ours)["id"] = fmt.Sprintf("activate_skill-%d-ab", start.Add(90*time.Second).UnixMilli())
		}, []string{"use save user instructions project ./.gemini/skills/save"}},
		{"an older release's id for the model's call", func(_ machine, c *chat) {
			c.skill("save", ours)["id"] = fmt.Sprintf("activate_skill-%d-ab", start.Add(59*time.Second).UnixMilli())
		}, []string{usedOurs}},
		{"bundled", func(_ machine, c *chat) {
			c.skill("skill-creator", "/opt/gemini-cli/bundle/builtin/skill-creator")
		}, []string{"use skill-creator tool instructions bundled"}},
		{"an attached file, restated by a compression", func(_ machine, c *chat) {
			attach(c)
			c.user("<state_snapshot>So far.</state_snapshot>")
			attach(c)
			c.add(object{"$patch": object{"removeIds": []string{"m1"}}})
			attach(c)
		}, []string{readOurs, readOurs}},
		{"searches count the files that they show", func(_ machine, c *chat) {
			c.tool("grep_search", object{"dir_path": ".gemini/skills/save"}, "success", "No matches found")
			c.tool("grep_search", object{"dir_path": ".gemini"}, "success", "Found 1 match:\n---\nFile: skills/save/guide.md\nL1: Text\n---")
			c.tool("grep_search", object{"dir_path": ours}, "success", "Found 1 match:\n---\nFile: SKILL.md\nL1: Text\n---")
		}, []string{"use save read resource project ./.gemini/skills/save incidental", readOurs}},
		{"many files", func(_ machine, c *chat) {
			c.tool("read_many_files", object{}, "success", "--- "+ours+"/SKILL.md ---\n\nBody\n")
		}, []string{readOurs}},
		{"shell", func(_ machine, c *chat) {
			c.shell("sh run.sh", "ok")
			c.shell("cat gone.md", "cat: gone.md: No such file or directory\nExit Code: 1")
		}, []string{"use save shell script project ./.gemini/skills/save", "failure save shell error"}},
		{"failures", func(_ machine, c *chat) {
			c.tool("run_shell_command", object{"command": "sh " + ours + "/run.sh; make"}, "error", `Tool "run_shell_command" not found.`)
			c.tool("activate_skill", object{"name": "save"}, "error", "Tool execution blocked: no")
			c.tool("activate_skill", object{"name": "save"}, "cancelled", "")
			c.tool("read_file", object{"file_path": ours + "/SKILL.md"}, "error", "Path not in workspace: x")
			c.tool("read_file", object{}, "error", "params must have required property")
		}, []string{"failure save shell error", "failure save tool denied", "failure save tool denied", "failure save read denied"}},
		{"an edit is no use", func(_ machine, c *chat) {
			c.tool("replace", object{"file_path": ours + "/SKILL.md"}, "success", "Body")
		}, []string{"write save edited ./.gemini/skills/save"}},
		{"a subagent's parent is its folder", func(m machine, _ *chat) {
			sub := newChat("child", "subagent")
			sub.skill("save", ours)
			m.Write(project+"/chats/s/child.jsonl", lines(sub.records...))
		}, []string{usedOurs + " subagent"}},
		{"injected text doesn't ask", func(m machine, c *chat) {
			m.Write(repo+"/.skilltail.yaml", contest)
			c.user("<session_context>\nsave")
			c.user("See @a", "\n--- Content from referenced files ---", "save")
			c.user("<state_snapshot>save</state_snapshot>")
		}, nil},
		{"a prompt asks", func(m machine, c *chat) {
			m.Write(repo+"/.skilltail.yaml", contest)
			c.user("Please save")
		}, []string{"verdict save neither asked"}},
		{"changed formats warn", func(_ machine, c *chat) {
			c.tool("read_file", object{"target": ours}, "success", "")
			c.tool("activate_skill", object{"name": "save"}, "completed", "")
			c.tool("use_skill", object{}, "success", "")
		}, []string{
			"warning 2: a call of read_file has no file_path", "warning 3: a tool call has an unknown status",
			"warning 4: a tool that this release doesn't know seems to have reached a skill",
		}},
	})
}

func TestStartFolder(t *testing.T) {
	for name, tell := range map[string]func(machine, *chat){
		"projects.json": func(m machine, _ *chat) {
			m.Write(home+"/.gemini/projects.json", lines(object{"projects": object{home + "/shop": "shop-1", repo: "shop"}}))
		},
		"opening message": func(_ machine, c *chat) {
			c.user("<session_context>\n- **Workspace Directories:**\n  - " + repo + "\n")
		},
		"hash above a path": func(_ machine, c *chat) { c.tool("read_file", object{"file_path": repo + "/src/a.go"}, "success", "") },
	} {
		run(t, []scenario{{name, func(m machine, c *chat) {
			m.Remove(project + "/.project_root")
			tell(m, c)
			c.tool("read_file", object{"file_path": ".gemini/skills/save/SKILL.md"}, "success", "Body")
		}, []string{readOurs}}})
	}
}

func TestMigratedChatsAndSnapshotsCountOnce(t *testing.T) {
	m, c := newMachine(t), newChat("s", "main")
	c.skill("save", ours)
	old := newChat("s", "main").records[0]
	old["messages"] = c.records[1:]
	document, err := json.MarshalIndent(old, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	m.Write(project+"/chats/session-1.json", string(document))
	scantest.Check(t, m, usedOurs)

	c.tool("read_file", object{"file_path": ours + "/SKILL.md"}, "success", "Body")
	m.Write(chatFile, lines(c.records[0], c.records[1], object{"$set": object{"messages": c.records[1:]}}))
	s := scantest.Check(t, m, usedOurs, readOurs).Sessions[0].Sessions[0]
	if s.InputTokens != 200 || s.CachedTokens != 40 || s.OutputTokens != 20 {
		t.Errorf("tokens of two requests: %+v", s)
	}
}

func TestRewoundUseIsKeptAndMarked(t *testing.T) {
	m, c := newMachine(t), newChat("s", "main")
	c.skill("save", ours)
	prompt := c.user("Again")
	c.skill("save", ours)
	c.tool("read_file", object{"file_path": ours + "/SKILL.md"}, "success", "Body")
	c.add(object{"$rewindTo": prompt})
	c.skill("save", ours)
	m.Write(chatFile, lines(c.records...)+lines(c.records[1:]...))
	for i, use := range scantest.Check(t, m, usedOurs, usedOurs, readOurs, usedOurs).Sessions[0].Uses {
		if want := i == 1 || i == 2; use.Rewound != want {
			t.Errorf("use %d: rewound is %v", i, use.Rewound)
		}
	}
}

func TestTailingEndsInTheRowsOfAScan(t *testing.T) {
	p, c := pipetest.New(t), newChat("s", "main")
	l := p.Laptop(newMachine(t))
	l.Tail()
	prompt := c.user("Go")
	c.skill("save", ours)
	l.Write(chatFile, lines(c.records...))
	l.AwaitScan()
	sub := newChat("child", "subagent")
	sub.shell("sh run.sh", "ok")
	l.Write(project+"/chats/s/child.jsonl", lines(sub.records...))
	l.Append(chatFile, lines(object{"$rewindTo": prompt}))
	l.AwaitScan()
	if got := p.Answer("SELECT count() FROM uses"); got != "[[2]]" {
		t.Errorf("uses: %s", got)
	}
}
