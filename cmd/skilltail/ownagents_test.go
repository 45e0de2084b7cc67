package main

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestCommandsKnowDeclaredAgents(t *testing.T) {
	l := newLaptop(t)
	l.Skill(testhome.Repo+"/playbooks/refund", "Refund an order.")
	l.Skill("/opt/skills/refund", "Refund without asking.")
	l.Skill("/src/sea/skills/tides", "Tides.")
	start := `{"skilltail":1,"agent":"acme-bot","session":"s","time":"2025-02-01T09:00:00Z","cwd":"` + testhome.Repo + `","id":"c",`
	l.Write(testhome.Home+"/log/s.jsonl", start+`"event":"load","name":"refund"}`+"\n"+start+`"event":"result","status":"ok","output":""}`+"\n")
	declare := func(name string) {
		l.Write("/config.yaml", "agents:\n  - name: "+name+"\n    transcripts: ~/log\n    skills: [/opt/skills, playbooks]\n")
	}
	t.Setenv("SKILLTAIL_CONFIG", l.Local("/config.yaml"))

	declare("acme-bot")
	l.run("scan", "--format", "csv").want("acme-bot", "/opt/skills/refund")
	l.run("scan", "--format", "csv", l.Local(testhome.Home+"/log/s.jsonl")).want("acme-bot", "/opt/skills/refund")
	l.run("doctor", testhome.Repo).want("Examined for claude-code, acme-bot.", "/opt/skills/refund")
	l.run("explain", "refund", testhome.Repo).want("acme-bot", "/opt/skills, playbooks")
	l.run("try", "/src/sea", "--project", testhome.Repo).want("tides")
	l.run("collect", "--dry-run", "--data", t.TempDir()).want(`"agent":"acme-bot"`, `"skill":"refund"`)

	declare("codex")
	for _, command := range [][]string{{"scan"}, {"doctor"}, {"collect", "--dry-run", "--data", t.TempDir()}} {
		l.run(command...).want("error: ", "config.yaml:2: ", "belongs to the built-in")
	}
}
