package main

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestDoctorSpeaksOfPresentAgents(t *testing.T) {
	l := newLaptop(t)
	l.Skill(testhome.Home+"/.claude/skills/tides", "Tides.")
	l.run("doctor").want("Examined for claude-code.")
	l.run("doctor", "--agent", "codex,qwen-code").want("Examined for codex, qwen-code.")
	l.run("doctor", "--agent", "claude").want("error: ", "choose from claude-code")
}

func TestDoctorRefusesWhatItWouldPassUnseen(t *testing.T) {
	l := newLaptop(t)
	l.Skill("/src/sea/skills/tides", "Tides.")
	l.run("doctor", "/src/sea").want("error: ", "holds 1 skill", "skilltail try")
	l.Skill("/src/sea/.claude/skills/release", "Release.")
	l.run("doctor", "/src/sea").want("warning: ", "skilltail try", "found from /src/sea")
	l.run("doctor", "--base", "").want("error: ", "--base is empty")
	l.run("doctor", "/src/sea", "--base", "main").want("error: ", "no git repository")
}
