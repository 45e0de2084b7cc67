package demo

import (
	"fmt"
	"hash/crc32"
	"path"
	"strings"

	"github.com/skilltail/skilltail/internal/sample"
)

// The skills that a repository has beside those for its jobs.
const (
	// readOnlySkill is in use, though only ever read as a file.
	readOnlySkill = "runbook"
	// The rest are dead weight, each for another reason.
	ignoredSkill    = "legacy-release"
	passedOverSkill = "license-check"
	nameOnlySkill   = "brand-voice"
	disabledSkill   = "old-oncall"
	hiddenSkill     = "audit-trail"
)

// twinSkills do one job, in the repositories that have no policy to say which is meant.
var twinSkills = [2]string{"checkpoint", "checkpoint-2"}

const (
	teamEdition    = "the team's first edition"
	revisedEdition = "the team's second edition"
	referenceFile  = "reference.md"
	scriptFile     = "run.sh"
	addedScript    = "verify.sh"
)

// filler returns 1 to 8 KB of text, always the same for one seed.
func filler(seed string) string {
	return strings.Repeat("Simulated text.\n", 64+int(crc32.ChecksumIEEE([]byte(seed))%448))
}

func (m *machine) putInstructions(dir, edition string) {
	name := path.Base(dir)
	m.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %q\n---\nSimulated steps, %s.\n%s", name, description(name), edition, filler(name)))
}

// putSkill installs or replaces a skill. Copies of one edition are identical.
func (m *machine) putSkill(dir, edition string) {
	m.putInstructions(dir, edition)
	m.write(dir+"/"+referenceFile, filler(path.Base(dir)+referenceFile))
	m.write(dir+"/"+scriptFile, "echo Simulated output.\n")
}

func (m *machine) install(skill, edition string) {
	m.personal[skill] = true
	m.putSkill(m.personalDir(skill), edition)
}

func (m *machine) uninstall(skill string) {
	delete(m.personal, skill)
	m.remove(m.personalDir(skill))
}

// furnishShelf writes the skills that belong to no job.
func (m *machine) furnishShelf() {
	m.shelf = []string{readOnlySkill, ignoredSkill, passedOverSkill}
	if m.repo.noPolicy {
		m.shelf = append(m.shelf, twinSkills[:]...)
	}
	if m.model.agent == &claudeCode {
		m.shelf = append(m.shelf, nameOnlySkill)
		m.putSkill(m.projectDir(disabledSkill), teamEdition)
		overrides := object{nameOnlySkill: "name-only", disabledSkill: "off"}
		m.write(m.repoDir()+"/.claude/settings.json", sample.JSON(object{"skillOverrides": overrides}))
		if m.repo.forked {
			m.shelf = append(m.shelf, hiddenSkill)
			m.install(hiddenSkill, "a fork")
		}
	}
	for _, skill := range m.shelf {
		m.putSkill(m.projectDir(skill), teamEdition)
	}
}

// pullRevision brings in the team's second edition of one skill. Models skip it
// less often, but its script has changed and fails more, and it has a new one.
func (m *machine) pullRevision() {
	m.revised = m.repo.jobs[1]
	dir := m.projectDir(m.revised.skill)
	m.putInstructions(dir, revisedEdition)
	m.write(dir+"/"+scriptFile, "echo Other simulated output.\n")
	m.write(dir+"/"+addedScript, "echo Simulated checks.\n")
}

// skipRate is how often the model does the scene's job with no skill.
func (s *scene) skipRate() float64 {
	rate := s.job.skipped * s.model.careless
	if s.job == s.revised {
		return 0.4 * rate
	}
	return rate
}

func (s *scene) runScript(dir string) {
	switch {
	case s.revised == nil || dir != s.projectDir(s.revised.skill):
		s.shell("bash "+dir+"/"+scriptFile, s.chance(0.07))
	case s.chance(0.3):
		s.shell("bash "+dir+"/"+addedScript, s.chance(0.07))
	default:
		s.shell("bash "+dir+"/"+scriptFile, s.chance(0.3))
	}
}

func consultShelf(s *scene) {
	s.prompt("What do we do when the queue backs up?")
	if s.personal[hiddenSkill] {
		s.load(s.personalDir(hiddenSkill))
	}
	s.read(s.projectDir(readOnlySkill) + "/SKILL.md")
	s.reply("Done.")
}

func askInVain(s *scene) {
	s.prompt("Check the licenses of our dependencies.")
	s.read(s.repoDir() + "/go.mod")
	s.reply("Done.")
}

// askForTwins leaves the model to choose between two of the repository's skills.
func askForTwins(s *scene) {
	if !s.repo.noPolicy {
		ask(s)
		return
	}
	s.prompt("Save a checkpoint of the work so far.")
	switch {
	case s.chance(0.15):
	case s.chance(s.model.lured):
		s.load(s.projectDir(twinSkills[1]))
	default:
		s.load(s.projectDir(twinSkills[0]))
	}
	s.reply("Done.")
}
