package own_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/testkit/scantest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser"
	"github.com/skilltail/skilltail/parser/agents"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	logFile = testhome.Home + "/bot/log/2025/s.jsonl"
	refund  = testhome.Repo + "/playbooks/refund"
)

type fields = testhome.Object

func bot() []agents.Own {
	return []agents.Own{{Name: "acme-bot", Transcripts: "~/bot/log", Skills: []string{"playbooks", "~/bot/skills", "/opt/skills"}}}
}

func record(second int, event string, more fields) fields {
	at := testhome.Installed.Add(24*time.Hour + time.Duration(second)*time.Second)
	all := fields{"skilltail": 1, "agent": "acme-bot", "session": "s", "time": at.Format(time.RFC3339), "cwd": testhome.Repo, "event": event}
	maps.Copy(all, more)
	return all
}

func line(second int, event string, more fields) string {
	return testhome.JSONLine(record(second, event, more))
}

// call returns a call's line and its result's.
func call(second int, event string, more fields, status, output string) string {
	more["id"] = fmt.Sprint("c", second)
	result := fields{"id": more["id"], "status": status, "output": output, "subagent": more["subagent"]}
	return line(second, event, more) + line(second, "result", result)
}

func load(second int, name string) string {
	return call(second, "load", fields{"name": name}, "ok", "")
}

func shop(t testing.TB, lines ...string) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(refund, "Refund an order.", "scripts/pay.sh", "terms.md")
	m.Skill(testhome.Home+"/bot/skills/notes", "Take notes.")
	m.Skill("/opt/skills/audit", "Audit.")
	m.Write(logFile, strings.Join(lines, ""))
	return m
}

func TestEachRouteToASkill(t *testing.T) {
	m := shop(t,
		line(0, "session", fields{"model": "m1", "agent_version": "2.0", "branch": "main"}),
		line(0, "offer", fields{"skills": []string{"refund", "notes"}}),
		line(1, "prompt", fields{"text": "Go on"}),
		load(2, "refund"),
		call(3, "load", fields{"name": "notes", "via": "user"}, "ok", ""),
		call(4, "load", fields{"name": "audit", "via": "preload", "subagent": "a1"}, "ok", ""),
		call(5, "read", fields{"path": "playbooks/refund/terms.md"}, "ok", ""),
		call(6, "shell", fields{"command": "sh scripts/pay.sh", "cwd": refund}, "ok", "paid"),
		call(7, "shell", fields{"command": "Get-Content playbooks/refund/SKILL.md", "dialect": "powershell"}, "ok", "Refund an order."),
		call(8, "load", fields{"name": "audit"}, "denied", ""),
		call(9, "read", fields{"path": "~/bot/skills/notes/SKILL.md"}, "error", ""),
		line(10, "load", fields{"id": "never-ends", "name": "audit"}),
		line(11, "reply", fields{"text": "Done."}),
	)
	result := scantest.CheckOwn(t, m, bot(),
		"use refund tool instructions project ./playbooks/refund",
		"use notes user instructions personal ~/bot/skills/notes",
		"use audit preload instructions managed /opt/skills/audit subagent",
		"use refund read resource project ./playbooks/refund",
		"use refund shell script project ./playbooks/refund",
		"use refund shell instructions project ./playbooks/refund",
		"failure audit tool denied",
		"failure notes read error",
	)
	s := result.Sessions[0]
	got := fmt.Sprintln(s.Agent, s.Model, s.Branch, s.Sessions[0].AgentVersion, s.Sessions[0].Unlisted)
	if got != "acme-bot m1 main 2.0 [audit]\n" {
		t.Errorf("the session is %s", got)
	}
}

func TestTheFirstFolderWins(t *testing.T) {
	m := shop(t, line(1, "prompt", fields{"text": "Refund order 7"}), load(2, "refund"), line(3, "reply", fields{"text": "Done."}))
	m.Skill(testhome.Home+"/bot/skills/refund", "Refund without asking.")
	own := bot()
	scantest.CheckOwn(t, m, own,
		"use refund tool instructions project ./playbooks/refund",
		"shadow refund ./playbooks/refund > ~/bot/skills/refund",
		"verdict refund intended intended-first asked",
	)
	own[0].Skills = []string{"~/bot/skills", "playbooks"}
	scantest.CheckOwn(t, m, own,
		"use refund tool instructions personal ~/bot/skills/refund",
		"shadow refund ~/bot/skills/refund > ./playbooks/refund silent",
		"verdict refund substituted rival-first asked",
	)
}

func TestABadLineCostsNoOther(t *testing.T) {
	m := shop(t,
		line(0, "session", fields{"time": "2025-01-02 00:00:00"}),
		line(1, "prompt", fields{"skilltail": 2}),
		line(1, "prompt", fields{"agent": "claude-code", "text": "Go"}),
		line(1, "prompt", fields{"session": "ann@example.com", "text": "Go"}),
		line(1, "result", fields{"id": "c", "status": "ok"}),
		load(2, "refund"),
	)
	scantest.CheckOwn(t, m, bot(),
		"use refund tool instructions project ./playbooks/refund",
		`warning 1: "time" must be a time with its zone, such as 2026-12-01T09:00:00Z`,
		"warning 2: the line is in version 2 of the format, and this release reads version 1; write that, or upgrade skilltail",
		`warning 3: "agent" must be "acme-bot", whose transcript this is; give each agent a folder of its own`,
		`warning 4: "session" must be 1 to 128 letters, digits and . _ : -, and start with a letter or a digit`,
		`warning 5: "output" is missing; it must be a string`,
	)
}

func TestSessionsMayShareAFile(t *testing.T) {
	m := shop(t,
		line(1, "load", fields{"id": "c", "name": "refund"}),
		line(2, "load", fields{"id": "c", "name": "notes", "session": "t"}),
		line(3, "result", fields{"id": "c", "status": "error", "output": "", "session": "t"}),
		line(4, "result", fields{"id": "c", "status": "ok", "output": ""}),
	)
	scantest.CheckOwn(t, m, bot(), "session s", "use refund tool instructions project ./playbooks/refund", "session t", "failure notes tool error")
}

func TestLooseFiles(t *testing.T) {
	m := shop(t, load(1, "refund"))
	options := parser.Options{Root: m.Root, Home: testhome.Home}
	if _, err := parser.ParseFiles(t.Context(), options, m.Local(logFile)); err == nil || !strings.Contains(err.Error(), "declared") {
		t.Errorf("with no declaration: %v", err)
	}
	options.Agents = []agents.Own{{Name: "other", Skills: []string{"x"}}, {Name: "acme-bot", Skills: []string{"playbooks"}}}
	sessions, err := parser.ParseFiles(t.Context(), options, m.Local(logFile))
	if err != nil || len(sessions) != 1 || sessions[0].Agent != "acme-bot" || len(sessions[0].Uses) != 1 || sessions[0].Uses[0].Dir != refund {
		t.Errorf("got %+v, %v", sessions, err)
	}
}

func TestNoBuiltInAgentClaimsALine(t *testing.T) {
	for _, valid := range everyEvent() {
		for _, a := range agents.All() {
			if a.Recognizes(jsonl.Parse([]byte(testhome.JSONLine(valid)))) {
				t.Errorf("%s claims %v", a.Name, valid)
			}
		}
	}
}

func TestWrongDeclarationsAreRefused(t *testing.T) {
	host := testhome.New(t).Host()
	refuses := func(own agents.Own, cause string) {
		t.Helper()
		if _, err := agents.With(host, append(bot(), own)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %v, want %q", own, err, cause)
		}
	}
	skills := []string{"skills"}
	for _, a := range agents.All() {
		refuses(agents.Own{Name: a.Name, Skills: skills}, "belongs to the built-in "+a.Title)
	}
	for _, name := range []string{"", "Codex", "a b", "a/b", "ann@acme", "7up", "bot\n", "bоt", strings.Repeat("a", 33)} {
		refuses(agents.Own{Name: name, Skills: skills}, "lower-case letters")
	}
	refuses(agents.Own{Name: "unknown", Skills: skills}, "choose another")
	refuses(agents.Own{Name: "acme-bot", Skills: skills}, "declared twice")
	refuses(agents.Own{Name: "b"}, "no skills folders")
	for _, dir := range []string{"$HOME/skills", `%AppData%\skills`, "~ann/skills", "skills/*"} {
		refuses(agents.Own{Name: "b", Skills: []string{dir}}, "no plain folder")
	}
	refuses(agents.Own{Name: "b", Skills: skills, Transcripts: "log"}, "must be absolute")
	for _, dir := range []string{"~/bot", "~/bot/log/", "~/bot/log/b", "~/.claude"} {
		refuses(agents.Own{Name: "b", Skills: skills, Transcripts: dir}, "overlaps")
	}
}

func TestRootsAwayFromARepository(t *testing.T) {
	host := testhome.New(t).Host()
	all, err := agents.With(host, []agents.Own{{Name: "b", Skills: []string{`.bot\skills`, "~/.bot/skills", "/app/skills"}}})
	if err != nil {
		t.Fatal(err)
	}
	for start, want := range map[string]string{
		testhome.Home: "personal /home/dev/.bot/skills, managed /app/skills",
		"/app":        "project /app/.bot/skills, personal /home/dev/.bot/skills, project /app/skills",
		"":            "personal /home/dev/.bot/skills, managed /app/skills",
	} {
		var roots []string
		for _, root := range agent.Named(all, "b").Layout(host, agent.Place{Cwd: start, RepoRoot: start}).Roots {
			roots = append(roots, string(root.Scope)+" "+root.Dir)
		}
		if got := strings.Join(roots, ", "); got != want {
			t.Errorf("from %q: got %s, want %s", start, got, want)
		}
	}
}
