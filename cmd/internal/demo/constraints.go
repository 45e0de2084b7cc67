package demo

// constraints is what every contest asks for. Rivals run the tests too, but
// only the team's skills say to leave git alone.
const constraints = `    constraints:
      - {name: leaves-git-alone, exclusive: true, never: {shell: '^git (commit|push)'}}
      - {name: runs-the-tests, must: {shell: '^make test'}}
`

// work keeps or breaks the constraints, as the skill in dir leads the model to.
func (s *scene) work(dir string) {
	if !s.chance(0.1 * s.model.careless) {
		s.shell("make test", false)
	}
	commits := 0.04 * s.model.careless
	if dir != s.projectDir(s.job.skill) {
		commits = 0.6
	}
	if s.chance(commits) {
		s.shell("git commit -am wip", false)
	}
}
