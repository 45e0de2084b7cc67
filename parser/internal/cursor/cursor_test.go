package cursor_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/scan"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/parser/internal/cursor"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	projects    = testhome.Home + "/.cursor/projects/"
	transcripts = projects + "home-dev-work-shop/agent-transcripts/"
	chat        = transcripts + "s/s.jsonl"
	skillDir    = testhome.Repo + "/.cursor/skills/save"
	where       = " project ./.cursor/skills/save"
	byRead      = "use save read instructions" + where
	stamp       = "<timestamp>Monday, Mar 3, 2025, 4:05 PM (UTC+5:30)</timestamp>\n"
)

type fields = testhome.Object

func message(role string, blocks ...any) string {
	return testhome.JSONLine(fields{"role": role, "message": fields{"content": blocks}})
}

func user(text string) string { return message("user", fields{"type": "text", "text": text}) }

func query(text string) string { return "<user_query>\n" + text + "\n</user_query>" }

func call(tool string, input any) string {
	return message("assistant", fields{"type": "tool_use", "name": tool, "input": input})
}

func read(dir string) string { return call("Read", fields{"path": dir + "/SKILL.md"}) }

func attached(dir, body string) string {
	return "<manually_attached_skills>\nFollow these.\n\nSkill Name: save\nPath: " + dir + "/SKILL.md\nSKILL.md content:\n" +
		body + "\n</manually_attached_skills>\n"
}

func shop(t *testing.T, transcript string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(skillDir, "ours", "guide.md")
	if transcript != "" {
		m.Write(chat, transcript)
	}
	return m
}

func TestRoutes(t *testing.T) {
	check := func(name, transcript string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, shop(t, user(stamp+query("Hello"))+transcript), want...) })
	}
	shell := func(command string) string { return call("Shell", fields{"command": command}) }
	check("each read", read(skillDir)+`{"type":"turn_ended","status":"success"}`+"\n"+read(skillDir), byRead, byRead)
	check("the tool's other name", call("ReadFile", fields{"path": skillDir + "/guide.md"}), "use save read resource"+where)
	check("a command in the workspace", shell("cat .cursor/skills/save/SKILL.md"), "use save shell instructions"+where)
	check("a command's own folder", call("Shell", fields{"command": "sh guide.md", "working_directory": skillDir}), "use save shell script"+where)
	check("searches show nothing", call("Grep", fields{"pattern": "x", "path": skillDir})+shell("grep -r x .cursor/skills"))
	check("a patch", call("ApplyPatch", "*** Begin Patch\n*** Update File: "+skillDir+"/SKILL.md\n*** End Patch"), "write save edited ./.cursor/skills/save")
	check("attached", user(attached(skillDir, "Mind the <user_query> tag.")+stamp+query("/save now")), "use save user instructions"+where)
	check("a slash alone", user(stamp+query("/save now")))
	check("a pasted block", user(stamp+query(attached(skillDir, "ours"))))
	check("another product's block", user("<manually_attached_skills>\nname: save\n</manually_attached_skills>\n"+query("go")))
	check("a changed shape", call("Read", fields{"target": "x"}), "warning 2: a Read call has no path")
	check("no content", `{"role":"assistant"}`+"\n", "warning 2: a message has no content")
}

func TestTwoCopiesHaveNoWinner(t *testing.T) {
	m := shop(t, user(attached(skillDir, "ours")+stamp+query("/save")))
	m.Skill(testhome.Home+"/.claude/skills/save", "mine")
	for _, line := range scantest.Run(t, m).Lines() {
		if strings.HasPrefix(line, "shadow") {
			t.Errorf("got %q", line)
		}
	}
	scantest.WantInventory(t, m.Host(), cursor.Agent, testhome.Repo, "save", "save")
}

func TestASubagentCountsOnceForItsParent(t *testing.T) {
	m := shop(t, user(stamp+query("Hello"))+read(skillDir))
	task := user(stamp+query("Look")) + read(skillDir)
	m.Write(transcripts+"s/subagents/a.jsonl", task)
	m.Write(transcripts+"a/a.jsonl", task)
	scantest.Check(t, m, byRead, byRead+" subagent")
}

func TestStartTime(t *testing.T) {
	written := testhome.Installed.Add(999 * time.Hour)
	utc := func(hour, minute int) time.Time { return time.Date(2025, 3, 3, hour, minute, 0, 0, time.UTC) }
	for transcript, want := range map[string]time.Time{
		user(stamp + query("Hi")):                                       utc(10, 35),
		user(stamp) + user(query("Hi")):                                 utc(10, 35).Add(time.Millisecond),
		user(strings.Replace(stamp, "+5:30", "-3:30", 1) + query("Hi")): utc(19, 35),
		user(strings.Replace(stamp, "+5:30", "", 1) + query("Hi")):      utc(16, 5),
		user("<timestamp>soon</timestamp>" + query("Hi")):               written,
		user(query("Hi")) + user(stamp+query("Again")):                  written,
	} {
		m := shop(t, transcript+read(skillDir))
		m.Touch(chat, written)
		result := scantest.Run(t, m)
		result.Want(t, byRead)
		if got := result.Sessions[0].StartedAt; !got.Equal(want) {
			t.Errorf("%s starts at %s, want %s", transcript, got, want)
		}
	}
}

func TestWorkspace(t *testing.T) {
	for _, c := range []struct {
		name, project, calls, want string
		folders                    []string
	}{
		{name: "on the disk", project: "home-dev-my-app-v2", folders: []string{"/home/dev/my_app.v2", "/home/dev/my"}, want: "/home/dev/my_app.v2"},
		{name: "outside the home", project: "srv-App", folders: []string{"/srv/App"}, want: "/srv/App"},
		{name: "ambiguous", project: "home-dev-a-b", folders: []string{"/home/dev/a-b", "/home/dev/a/b"}},
		{name: "gone", project: "home-dev-a-b", calls: read("/home/dev/a-b/docs"), want: "/home/dev/a-b"},
		{name: "on Windows", project: "c-Users-dev-app", calls: read(`c:\Users\dev\app\docs`), want: "C:/Users/dev/app"},
	} {
		m := testhome.New(t)
		for _, folder := range c.folders {
			m.Write(folder+"/README.md", "")
		}
		m.Write(projects+c.project+"/agent-transcripts/flat.jsonl", user(stamp+query("Hi"))+c.calls)
		if got := scantest.Run(t, m).Sessions[0].Sessions[0].Cwd; got != c.want {
			t.Errorf("%s: the folder is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, testhome.Repo + "/.cursor/skills"
	load := read(skills + "/release-notes")
	for name, lead := range map[string]string{"dated": stamp, "undated": ""} {
		check := func(what, transcript string, want ...string) {
			t.Run(name+" "+what, func(t *testing.T) {
				m := shop(t, transcript)
				scantest.InstallAsked(m, skills)
				if lead == "" {
					scantest.Run(t, m).WantRequests(t, want...)
				} else {
					scantest.CheckRequests(t, m, want...)
				}
			})
		}
		say := func(text string) string { return user(lead + query(text)) }
		followUp := say("Briefly inform the user about the task result. " + asking)
		check("missed", say(asking), scantest.Neither)
		check("met", say(asking)+load, scantest.Intended)
		check("a follow-up asks nothing", followUp)
		check("a follow-up ends no turn", say(asking)+followUp+load, scantest.Intended)
		check("text outside the query asks nothing", user("<image_files>"+asking+"</image_files>"+lead+query("Hello")))
	}
}

func TestScanSaysUnverifiedOnlyWithASession(t *testing.T) {
	for text, want := range map[string]int{"": 0, user(query("Hello")): 1} {
		machine, err := transcript.NewMachine(shop(t, text).Host(), agents.All(), "", func(fault.Fault) {})
		if err != nil {
			t.Fatal(err)
		}
		result, err := scan.Run(t.Context(), machine, scan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Unverified) != want {
			t.Errorf("with %d sessions, the unverified agents are %v", len(result.Sessions), result.Unverified)
		}
	}
}

func TestTailingEndsLikeScan(t *testing.T) {
	pipeline := pipetest.New(t)
	now := "<timestamp>" + time.Now().UTC().Format("Monday, Jan 2, 2006, 3:04 PM") + " (UTC)</timestamp>"
	l := pipeline.Laptop(shop(t, user(now+query("Hello"))+read(skillDir)))
	l.Tail()
	l.AwaitScan()
	l.Append(transcripts+"s/subagents/a.jsonl", user(now+query("Look"))+read(skillDir))
	l.Append(chat, user(attached(skillDir, "ours")+now+query("/save"))+read(skillDir))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'cursor'"); got != "[[4]]" {
		t.Errorf("stored uses: %s, want 4", got)
	}
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, cursor.Agent, user(attached(skillDir, "x")+stamp+query("/save"))+read(skillDir), hookLog())
}
