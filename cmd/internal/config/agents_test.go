package config_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestAgents(t *testing.T) {
	const bot = "agents:\n  - name: bot\n    transcripts: ~/log\n"
	for text, want := range map[string]string{
		"team: a\n":                    "[]",
		"agents:\n":                    "[]",
		bot + "    skills: [a, ~/b]\n": "[{bot ~/log [a ~/b] false}]",
		bot + "    Skills: a\n    loads-by-reading: yes\n":                        "[{bot ~/log [a] true}]",
		bot + "    skills: &s [a]\n  - {name: b, transcripts: log, skills: *s}\n": "[{bot ~/log [a] false} {b /etc/log [a] false}]",
		bot:                                   ":2: the agent lacks the key skills",
		bot + "    skills: a, b\n":            ":4: skills must be a list",
		bot + "    skills: [~]\n":             ":4: skills must be plain text",
		bot + "    skills: []\n":              `:2: agent "bot": it has no skills folders`,
		bot + "    roots: a\n":                `:4: unknown key "roots" of an agent`,
		bot + "    name: b\n":                 ":4: name is given twice",
		bot + "    loads_by_reading: maybe\n": ":4: loads_by_reading: write true or false",
		bot + "agents: []\n":                  ":4: agents is given twice",
		"agents: bot\n":                       ":1: write each agent as",
		bot + "    skills: a\n  - {name: codex, transcripts: /log, skills: a}\n": `:5: agent "codex": the name belongs to the built-in`,
	} {
		m := testhome.New(t)
		m.Write("/etc/config.yaml", text)
		file, err := config.Load(m.Local("/etc/config.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		declared, err := file.Agents(m.Host())
		got := filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(declared), m.Root, ""))
		if err != nil {
			got = strings.TrimPrefix(err.Error(), file.Name)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAnEditKeepsTheAgents(t *testing.T) {
	m := testhome.New(t)
	m.Write("/config.yaml", "team: a\nagents:\n  - {name: bot, transcripts: ~/log, skills: a}\n")
	file, err := config.Load(m.Local("/config.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	edit, err := file.With(map[string][]string{"team": {"b"}, "machine": {"c"}})
	if err != nil {
		t.Fatal(err)
	}
	if err := edit.Save(); err != nil {
		t.Fatal(err)
	}
	if file, err = config.Load(file.Name); err != nil {
		t.Fatal(err)
	}
	if declared, err := file.Agents(m.Host()); len(declared) != 1 {
		t.Errorf("got %v, %v", declared, err)
	}
}
