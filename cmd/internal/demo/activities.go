package demo

import (
	"path"

	"github.com/skilltail/skilltail/internal/sample"
)

// scene is one session in the making.
type scene struct {
	transcript
	*machine
	tape *sample.Tape
	job  *job
	// undescribed is set if the job's skill was offered by name only.
	undescribed bool
}

// activities is what sessions are about, each with its share of them. A new
// kind of activity is a function and a line here.
var activities = []struct {
	share float64
	play  func(*scene)
}{
	{0.46, ask},
	{0.08, askForTwins},
	{0.02, askInVain},
	{0.10, useUnasked},
	{0.07, typeSkill},
	{0.02, typeRival},
	{0.01, maintain},
	{0.03, consultShelf},
	{0.11, author},
	{0.10, workWithoutSkills},
}

func anyActivity(s *scene) {
	left := s.random.Float64()
	for _, activity := range activities {
		if left -= activity.share; left < 0 {
			activity.play(s)
			return
		}
	}
	workWithoutSkills(s)
}

func ask(s *scene) {
	s.prompt(s.job.prompt)
	skipped := s.skipRate()
	if s.undescribed {
		skipped += 0.35
	}
	switch {
	case s.chance(skipped):
		s.shell("git status", false)
		s.reply("Done.")
	case s.personal[s.job.rival] && s.chance(0.04):
		s.load(s.winner(s.job.skill))
		s.load(s.personalDir(s.job.rival))
		s.finish(s.personalDir(s.job.rival))
	case s.personal[s.job.rival] && s.chance(s.model.lured):
		s.load(s.personalDir(s.job.rival))
		if s.chance(0.2) {
			s.follow(s.winner(s.job.skill))
		} else {
			s.finish(s.personalDir(s.job.rival))
		}
	default:
		s.follow(s.winner(s.job.skill))
	}
}

func askAndLoad(s *scene) {
	s.prompt(s.job.prompt)
	s.follow(s.winner(s.job.skill))
}

func useUnasked(s *scene) {
	s.prompt("Finish the ticket.")
	s.follow(s.winner(s.job.skill))
}

func typeSkill(s *scene) {
	s.typed(s.winner(s.job.skill))
	s.finish(s.winner(s.job.skill))
}

func typeRival(s *scene) {
	if !s.personal[s.job.rival] {
		typeSkill(s)
		return
	}
	s.typed(s.personalDir(s.job.rival))
	s.finish(s.personalDir(s.job.rival))
}

func maintain(s *scene) {
	file := s.projectDir(s.job.skill) + "/SKILL.md"
	s.prompt("Tighten the wording of this skill.")
	s.read(file)
	s.edit(file)
	s.reply("Done.")
}

func workWithoutSkills(s *scene) {
	s.prompt("Why does this request time out?")
	s.read(s.repoDir() + "/main.go")
	s.reply("The pool is too small.")
}

// follow has the model open a skill and work from it.
func (s *scene) follow(dir string) {
	if s.chance(0.1) {
		s.read(dir + "/SKILL.md")
	} else {
		s.load(dir)
	}
	if ours := s.projectDir(s.job.skill); dir != ours && s.chance(0.1) {
		s.read(ours + "/SKILL.md")
	}
	s.finish(dir)
}

// finish does what an opened skill says, and replies.
func (s *scene) finish(dir string) {
	s.work(dir)
	if s.chance(0.25) {
		s.read(dir + "/" + referenceFile)
	}
	if s.chance(0.3) {
		s.runScript(dir)
	}
	if s.chance(0.12) {
		s.reply("I followed the " + path.Base(dir) + " skill.")
	} else {
		s.reply("Done.")
	}
}
