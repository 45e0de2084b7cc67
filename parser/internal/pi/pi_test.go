package pi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/internal/pi"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	agentDir = testhome.Home + "/.pi/agent"
	sessions = agentDir + "/sessions/--shop--/"
	chat     = sessions + "start_s.jsonl"
	skillDir = testhome.Repo + "/.pi/skills/save"
	where    = " project ./.pi/skills/save"
	byRead   = "use save read instructions" + where
	byShell  = "use save shell instructions" + where
	byUser   = "use save user instructions" + where
)

type fields = testhome.Object

func at(second int) time.Time {
	return testhome.Installed.Add(time.Hour + time.Duration(second)*time.Second)
}

func header(n int, id string, parent any) string {
	return testhome.JSONLine(fields{"type": "session", "version": 3, "id": id, "timestamp": at(n), "cwd": testhome.Repo, "parentSession": parent})
}

func entry(n int, kind string, members fields) string {
	members["type"] = kind
	members["id"] = fmt.Sprintf("%08d", n)
	members["timestamp"] = at(n)
	return testhome.JSONLine(members)
}

func message(n int, members fields) string { return entry(n, "message", fields{"message": members}) }

func texts(all ...string) (blocks []any) {
	for _, text := range all {
		blocks = append(blocks, fields{"type": "text", "text": text})
	}
	return blocks
}

func say(n int, text string) string {
	return message(n, fields{"role": "user", "content": texts(text)})
}

func calling(id, tool string, arguments fields) fields {
	return fields{"role": "assistant", "durationMs": 5, "content": []any{fields{"type": "toolCall", "id": id, "name": tool, "arguments": arguments}}}
}

func exchange(n int, tool string, arguments, result fields) string {
	id := fmt.Sprint("c", n)
	result["role"] = "toolResult"
	result["toolCallId"] = id
	result["toolName"] = tool
	return message(n, calling(id, tool, arguments)) + message(n+1, result)
}

func shows(text ...string) fields { return fields{"content": texts(text...), "durationMs": 1} }

func refuses(text string) fields { return fields{"content": texts(text), "isError": true} }

func read(n int, dir string) string {
	return exchange(n, "read", fields{"path": dir + "/SKILL.md"}, shows("ours"))
}

func expanded(body string) string {
	return `<skill name="save" location="` + skillDir + "/SKILL.md\">\n" + body + "\n</skill>"
}

func offers(n int, dir string) string {
	list := "<available_skills><skill><name>save</name><description>Saves.</description><location>" + dir + "/SKILL.md</location></skill></available_skills>"
	return message(n, fields{"role": "system", "sections": fields{"skills": list, "cwd": "<cwd>\n" + testhome.Repo + "\n</cwd>"}})
}

func shop(t *testing.T, entries string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(skillDir, "ours", "guide.md")
	m.Write(agentDir+"/trust.json", `{"`+testhome.Repo+`": true}`)
	m.Write(chat, header(0, "s", nil)+entries)
	return m
}

// routes returns a check of what some entries give.
func routes(t *testing.T) func(name, entries string, want ...string) {
	return func(name, entries string, want ...string) {
		t.Run(name, func(t *testing.T) { scantest.Check(t, shop(t, entries), want...) })
	}
}

func TestTools(t *testing.T) {
	check := routes(t)
	file, cat := fields{"path": ".pi/skills/save/SKILL.md"}, fields{"command": "cat .pi/skills/save/SKILL.md"}
	untimed := func(entries string) string { return strings.ReplaceAll(entries, `"durationMs":5,`, "") }
	check("each read", read(1, skillDir)+read(3, "~/work/shop/.pi/skills/save"), byRead, byRead)
	check("a command", exchange(1, "bash", cat, shows("ours")), byShell)
	check("an edit", exchange(1, "edit", file, shows("Done.")), "write save edited ./.pi/skills/save")
	check("a denied read", exchange(1, "read", file, refuses("No.")), "failure save read denied")
	check("a denied command", exchange(1, "bash", cat, refuses("No.")), "failure save shell denied")
	check("an aborted command", exchange(1, "bash", cat, refuses("Operation aborted")), "failure save shell error")
	check("an error with no durations", untimed(exchange(1, "read", file, refuses("EACCES"))), "failure save read error")
	check("a command that read and then failed",
		untimed(exchange(1, "bash", fields{"command": "cat .pi/skills/save/SKILL.md; false"}, refuses("ours\n\nCommand exited with code 1"))), byShell)
	check("a search of a folder", exchange(1, "grep", fields{"path": ".pi"}, shows("skills/save/guide.md:1: x")), "use save read resource"+where+" incidental")
	check("a search of a file", exchange(1, "grep", file, shows("SKILL.md-1- ---\nSKILL.md:2: name: save")), byRead)
	check("a search in vain", exchange(1, "grep", file, shows("No matches found")))
	check("a changed shape", exchange(1, "read", fields{}, shows("")), "warning 3: a read call has no path")
	check("an unknown tool", exchange(1, "use_skill", fields{}, shows("")), "warning 3: a tool that this release doesn't know seems to have reached a skill")
}

func TestScripts(t *testing.T) {
	check := routes(t)
	const heading = "Script completed\nWall time 0.1 seconds\nOutput:\n"
	script := func(complete bool, call fields, printed ...string) string {
		call["id"] = "c1/1"
		result := shows(slices.Concat([]string{heading}, printed)...)
		result["nestedCalls"] = fields{"calls": []any{call}, "complete": complete}
		return exchange(1, "codemode", fields{"code": "load('skills/save')"}, result)
	}
	reading := fields{"name": "read", "status": "ok", "arguments": fields{"path": skillDir + "/SKILL.md"}}
	check("printed", script(true, reading, "ours"), byRead)
	check("not printed", script(true, reading))
	check("refused", script(true, fields{"name": "bash", "status": "error", "error": "No.", "arguments": fields{"command": "cat " + skillDir + "/SKILL.md"}}),
		"failure save shell error")
	check("not recorded", script(false, fields{"name": "write", "status": "ok", "argumentsBytes": 9000}),
		"warning 3: a script that seems to concern a skill made more calls, or longer ones, than pi records")
}

func TestWhatAPersonDoes(t *testing.T) {
	check := routes(t)
	byHand := func(hidden bool) string {
		return message(1, fields{"role": "bashExecution", "command": "cat " + skillDir + "/SKILL.md", "output": "ours", "excludeFromContext": hidden})
	}
	check("a typed skill", say(1, expanded("ours"))+say(2, expanded("ours")+"\n\nnow"), byUser, byUser)
	check("a typed skill that isn't there", say(1, "/skill:gone now"), "failure gone user error")
	check("a quoted skill", say(1, "What is this?\n"+expanded("ours")))
	check("an attached file", say(1, `<file name="`+skillDir+"/SKILL.md\">\nours\n</file>\nGo"), byRead)
	check("a command", byHand(false), byShell)
	check("a command kept from the model", byHand(true))
}

func TestSubagentsOfTheExampleExtension(t *testing.T) {
	run := fields{"messages": []any{calling("k", "read", fields{"path": skillDir + "/SKILL.md"}), fields{"role": "toolResult", "toolCallId": "k"}}}
	result := fields{"details": fields{"results": []any{run, run}}}
	routes(t)("two at once", exchange(1, "subagent", fields{}, result)+read(3, skillDir), byRead+" subagent", byRead+" subagent", byRead)
}

func TestTheOfferedListOutranksStoredTrust(t *testing.T) {
	const personal = agentDir + "/skills/save"
	const oursWins, mineWins = "shadow save ./.pi/skills/save > ~/.pi/agent/skills/save", "shadow save ~/.pi/agent/skills/save > ./.pi/skills/save silent"
	for _, c := range []struct{ trust, entries, want string }{
		{"{}", "", mineWins},
		{"{}", offers(1, skillDir), oursWins},
		{`{"/home": true}`, "", oursWins},
		{`{"/home": true}`, offers(1, personal), mineWins},
	} {
		m := shop(t, c.entries)
		m.Skill(personal, "mine")
		m.Write(agentDir+"/trust.json", c.trust)
		scantest.Check(t, m, c.want)
	}
}

func TestAForkCountsOnlyWhatIsNew(t *testing.T) {
	history := offers(1, skillDir) + read(2, skillDir)
	m := shop(t, history)
	m.Skill(agentDir+"/skills/later", "not offered")
	m.Write(sessions+"start_f.jsonl", header(10, "f", chat)+history+say(11, expanded("ours")))
	result := scantest.Check(t, m, "session s", byRead, "session f", byUser)
	if got := result.Sessions[1].Sessions[0].Unlisted; !slices.Equal(got, []string{"later"}) {
		t.Errorf("the fork's unlisted skills are %q, so it has lost the list that it inherited", got)
	}
}

func TestALostHeaderLosesNoUse(t *testing.T) {
	m := shop(t, "")
	m.Write(chat, offers(1, skillDir)+read(2, ".pi/skills/save"))
	if got := scantest.Check(t, m, byRead).Sessions[0].Session; got != "s" {
		t.Errorf("the session is %q", got)
	}
}

func TestTokens(t *testing.T) {
	usage := fields{"input": 100, "cacheRead": 20, "cacheWrite": 3, "output": 7}
	m := shop(t, message(1, fields{"role": "assistant", "content": texts("Hi"), "usage": usage})+entry(2, "compaction", fields{"usage": usage}))
	row := scantest.Check(t, m).Sessions[0].Sessions[0]
	if got := fmt.Sprint(row.InputTokens, row.CachedTokens, row.OutputTokens); got != "246 40 14" {
		t.Errorf("input, cached and output: %s", got)
	}
}

func TestRequests(t *testing.T) {
	const asking, skills = scantest.Asking, testhome.Repo + "/.pi/skills"
	check := func(name, entries string, want ...string) {
		t.Run(name, func(t *testing.T) {
			m := shop(t, entries)
			scantest.InstallAsked(m, skills)
			scantest.CheckRequests(t, m, want...)
		})
	}
	load := read(3, skills+"/release-notes")
	check("typed", say(1, asking), scantest.Neither)
	check("loaded earlier", load+say(6, asking), scantest.Intended)
	check("compacted since", load+entry(5, "compaction", fields{})+say(6, asking), scantest.Neither)
	check("a skill's text", say(1, expanded("<skill>\n</skill>\n\n"+asking)), "save intended")
	check("an attached file's text", say(1, "<file name=\"/tmp/a\">\n"+asking+"\n</file>\nHello"))
	for _, record := range []string{entry(2, "custom_message", fields{"content": asking}), entry(2, "branch_summary", fields{"summary": asking})} {
		check("asks nothing", record)
		check("ends no turn", say(1, asking)+record+load, scantest.Intended)
	}
}

func TestSessionsMayLieElsewhere(t *testing.T) {
	m := shop(t, "")
	m.Remove(chat)
	m.Write(agentDir+"/settings.json", `{"sessionDir": "~/chats"}`)
	m.Write(testhome.Home+"/chats/start_s.jsonl", header(0, "s", nil)+read(1, skillDir))
	m.Write("/run/start_r.jsonl", header(0, "r", nil)+say(1, expanded("ours")))
	scantest.Check(t, m, byRead)

	host := m.Host()
	host.Getenv = func(name string) string { return map[string]string{"PI_CODING_AGENT_SESSION_DIR": "/run"}[name] }
	scantest.RunHost(t, host).Want(t, byUser)
}

func TestTailingEndsLikeScan(t *testing.T) {
	pipeline := pipetest.New(t)
	history := offers(1, skillDir) + read(2, skillDir)
	l := pipeline.Laptop(shop(t, history))
	l.Tail()
	l.AwaitScan()
	l.Append(sessions+"start_f.jsonl", header(10, "f", chat)+history+read(11, skillDir))
	l.Append(chat, say(5, expanded("ours")))
	l.AwaitScan()
	if got := pipeline.Answer("SELECT count() FROM uses WHERE agent = 'pi'"); got != "[[3]]" {
		t.Errorf("stored uses: %s, want 3", got)
	}
}

func FuzzParsers(f *testing.F) {
	scantest.FuzzDialect(f, pi.Agent, header(0, "s", chat)+offers(1, skillDir)+say(2, expanded("x"))+read(3, skillDir),
		exchange(1, "grep", fields{"path": "a"}, shows("a:1: x"))+say(3, "<file name=\"/a\"></file>\n")+say(4, "/skill:a b"))
}
