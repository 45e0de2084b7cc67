package demo

import (
	"slices"
	"strings"
	"time"
)

// lessons name the skills that agents write for themselves.
var lessons = []string{
	"fix-flaky-ci", "bump-deps", "trace-slow-query", "rotate-keys", "seed-fixtures", "triage-logs",
	"profile-memory", "split-commit", "mock-payments", "clear-cache", "bisect-failure", "tidy-imports",
}

// author has the agent keep a library of its own. Some models repair and reuse
// what they wrote, and others write one skill more.
func author(s *scene) {
	switch {
	case s.now.Before(s.enrolled): // inferred sessions would be judged against the later disk
		workWithoutSkills(s)
	case len(s.authored) == 0 || len(s.authored) < len(lessons) && !s.chance(s.model.tends):
		createSkill(s)
	case s.chance(0.25):
		deleteSkill(s)
	case s.chance(0.5):
		repairSkill(s)
	default:
		s.prompt("Do it as you did last time.")
		dir := s.personalDir(pick(s.random, s.authored))
		s.load(dir)
		s.runScript(dir)
		s.reply("Done.")
	}
}

// onDisk makes a change at the time of the transcript's latest record.
func (s *scene) onDisk(change func()) {
	defer func(start time.Time) { s.now = start }(s.now)
	s.now = s.tape.Now.Add(-recordGap)
	change()
}

func createSkill(s *scene) {
	// The suffix keeps one machine's skill from passing for a stale copy of another's.
	suffix := strings.TrimPrefix(s.name, "sim")
	name := pick(s.random, slices.DeleteFunc(slices.Clone(lessons), func(lesson string) bool { return s.personal[lesson+suffix] })) + suffix
	s.prompt("Keep what you learned as a skill.")
	s.create(s.personalDir(name) + "/SKILL.md")
	s.onDisk(func() { s.install(name, "an agent's draft") })
	s.authored = append(s.authored, name)
	s.reply("Done.")
}

func repairSkill(s *scene) {
	dir := s.personalDir(pick(s.random, s.authored))
	s.prompt("Do it as you did last time.")
	s.load(dir)
	s.read(dir + "/SKILL.md")
	s.edit(dir + "/SKILL.md")
	s.onDisk(func() { s.putInstructions(dir, "an agent's repair") })
	if s.chance(s.model.tends) {
		s.load(dir)
	}
	s.reply("Done.")
}

func deleteSkill(s *scene) {
	name := s.authored[0]
	s.prompt("Remove the skill that you no longer need.")
	s.shell("rm -r "+s.personalDir(name), false)
	s.uninstall(name)
	s.authored = s.authored[1:]
	s.reply("Done.")
}
