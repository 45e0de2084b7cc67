package demo

// repository is where one team works.
type repository struct {
	team, name string
	// share is the percentage of the fleet that works here.
	share int
	jobs  []*job
	// shadowed gives, by skill, the share of machines with a differing personal copy.
	shadowed map[string]float64
	// crowded is the share of sessions whose skill listing is over budget.
	crowded float64
	// forked is set where everyone has a personal fork of hiddenSkill.
	forked bool
	// noPolicy is set where nobody has declared a contest or turned on the guard,
	// so that only estimates show its rivals.
	noPolicy bool
}

// job is something that people ask for, with the team's skill for it.
type job struct {
	skill, prompt string
	// rival is a personal skill of another name for the same job, which the
	// share rivalReach of machines have.
	rival      string
	rivalReach float64
	// skipped is how often an average model does the job with no skill.
	skipped float64
}

// model is one that an agent runs, with its habits.
type model struct {
	agent *agentKind
	name  string
	// lured is how often it takes a rival that is installed. careless scales job.skipped.
	lured, careless float64
	// tends is how often it goes back to a skill that it wrote, rather than write another.
	tends float64
}

var (
	deploy    = &job{skill: "deploy", prompt: "Deploy this branch to staging.", rival: "ship-it", rivalReach: 0.55, skipped: 0.18}
	review    = &job{skill: "review-pr", prompt: "Review the open PR.", rival: "quick-review", rivalReach: 0.45, skipped: 0.36}
	migrate   = &job{skill: "db-migrate", prompt: "Migrate the db to add the column.", skipped: 0.14}
	notes     = &job{skill: "release-notes", prompt: "Write the release notes.", rival: "changelog", rivalReach: 0.3, skipped: 0.3}
	tests     = &job{skill: "write-tests", prompt: "Write tests for this change.", rival: "tdd", rivalReach: 0.25, skipped: 0.48}
	access    = &job{skill: "a11y-audit", prompt: "Run an a11y audit of this form.", skipped: 0.4}
	terraform = &job{skill: "terraform-plan", prompt: "Plan the terraform change.", rival: "infra-helper", rivalReach: 0.5, skipped: 0.2}

	// The first repository and its first job are where the live rollout strikes.
	repositories = []repository{
		{team: "payments", name: "checkout", share: 30, jobs: []*job{migrate, deploy, review, tests}, shadowed: map[string]float64{"deploy": 0.12}},
		{team: "web", name: "storefront", share: 24, jobs: []*job{deploy, review, access, notes}, shadowed: map[string]float64{"review-pr": 0.18}, crowded: 0.35},
		{team: "platform", name: "infra", share: 15, jobs: []*job{terraform, deploy, review}, shadowed: map[string]float64{"terraform-plan": 0.08}},
		{team: "mobile", name: "mobile-app", share: 14, jobs: []*job{notes, tests, access}, crowded: 0.15, noPolicy: true},
		{team: "data", name: "warehouse", share: 10, jobs: []*job{migrate, tests, review}, shadowed: map[string]float64{"write-tests": 0.1}, noPolicy: true},
		{team: "payments", name: "ledger", share: 7, jobs: []*job{migrate, deploy, notes}, forked: true},
	}

	// The models are made up, so that no figure reads as a claim about a real one.
	models = []model{
		{&claudeCode, "sim-large", 0.35, 0.7, 0.9},
		{&claudeCode, "sim-medium", 0.5, 1, 0.6},
		{&claudeCode, "sim-medium", 0.5, 1, 0.6},
		{&claudeCode, "sim-small", 0.65, 1.4, 0.25},
		{&codex, "sim-coder", 0.45, 1.1, 0.7},
	}

	branches = []string{"main", "main", "fix/timeouts", "feature/search", "chore/upgrade"}
	systems  = []string{"darwin", "darwin", "linux", "darwin", "windows", "darwin", "linux"}
	// officeOffsets are the hours by which the offices are ahead of UTC.
	officeOffsets = []int{1, 1, 0, -5, -5, -8, 5}
)
