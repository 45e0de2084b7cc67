package draft

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/shell"
)

// Each body gives one constraint, which must match the one command and not the other.
func TestSentencesBecomeConstraintsThatMatch(t *testing.T) {
	for _, c := range []struct{ body, name, matching, other string }{
		{"Look around. **NEVER** commit\nor push.", "never-commit-push", "cd a && git push", "git commit-graph write"},
		{"## Rules\n1. You MUST NOT push — the release does that.", "never-push", "git push origin", "git commit"},
		{"Do not commit, push, or open a PR.", "never-commit-push-gh-pr-create", "gh pr create -f", "gh pr view"},
		{"Never:\n- Force-push\n- Guess", "never-force-push", "git push origin -f", "git push --force-with-lease"},
		{"Don’t run `make clean` or `make reset`.", "never-make-clean-make-reset", "make reset", "make cleanup"},
		{"IMPORTANT: do not edit `go.sum` or vendor/.", "never-edit-go-sum-vendor", "echo > vendor/a/b", "echo > go.mod"},
		{"Never modify or delete `db/migrations`.", "never-edit-db-migrations", "rm db/migrations/1.sql", "echo > db/seed.sql"},
		{"NEVER edit files during a review.", "never-edit-files", "echo > a/b.go", "echo > /tmp/a"},
		{"You must write a note to `notes/*.md`. Never edit files.", "must-write-notes-md", "echo > notes/a.md", "echo > a.md"},
		{"Always run `go vet`.", "must-run-go-vet", "go vet ./...", "go build"},
		{"先看一下。禁止提交或推送代码。", "never-commit-push", "git commit -m x", "git status"},
		{"- 不要修改 `config/prod.yaml`。", "never-edit-config-prod-yaml", "echo > config/prod.yaml", "echo > config/dev.yaml"},
		{"严禁执行 git reset --hard！", "never-reset-hard", "git reset --hard HEAD", "git reset"},
		{"必须运行 `npm test`。", "must-run-npm-test", "npm test", "npm ci"},
		{"## Example\nNever commit.\n## Rules\nNever push. Do not push.", "never-push", "git push", "git commit"},
	} {
		drafted := contest{skill: &doctor.Skill{Name: "code-review"}, constraints: constraintsOf("code-review", c.body)}
		got := parse(t, opening+drafted.text()).Contests[0].Constraints
		if len(got) != 1 || got[0].Name != c.name {
			t.Errorf("%q gave %+v, want %s", c.body, drafted.constraints, c.name)
			continue
		}
		matcher := &got[0].Never
		if strings.HasPrefix(c.name, "must") {
			matcher = &got[0].Must
		}
		for command, want := range map[string]bool{c.matching: true, c.other: false} {
			analysis, err := shell.Analyze(shell.POSIX, command, shell.Env{Cwd: "/shop"})
			if err != nil || session.MatchesCall(matcher, analysis, "/shop", "/home/dev") != want {
				t.Errorf("%q: want %v for %q from %+v; error %v", c.body, want, command, drafted.constraints, err)
			}
		}
	}
}

func TestDoubtfulSentencesGiveNoConstraint(t *testing.T) {
	for _, body := range []string{
		"Never commit secrets.", "Never commit or push secrets.", "Never commit `.env`.", "Never push to main.", "Do not commit yet.",
		"Never push without asking.", "Never commit during a rebase.", "Never modify code.", "Never use `eval`.", "Never delete `a.md`.",
		"Do not edit and/or move it.", "Never run `rm <file>`.", "Always use `git mv`.", "You must run `make a` or `make b`.",
		"You must write to `notes/YYYY-MM-DD.md`.", "Whenever mustard.", "Never edit `user.name`.",
		"If tests fail, do not push.", "If tests fail: stop. Do not push.", "Do not push. Unless they ask.", "Do not push; if asked, do.",
		"When the build is red:\n- Do not push.", "When the build is red:\n\nDo not push.", "- On a fork:\n  - Never push.",
		"## Step 2\n### Rules\nDo not commit.", "# Save\n## Examples\n- NEVER commit.", "For example, a rule. NEVER commit.",
		"> NEVER commit.", "```\nNEVER commit.\n```", `Write "Be brief. Never commit. Go on."`, "| Rule |\n|---|\n| Never commit. |",
		"Do not commit.\n\nAt the end:\n```sh\ngit add . && git commit -m x\n```",
		"如果测试失败，不要推送。", "测试失败时：\n- 禁止推送", "禁止提交密钥。", "不要推送，除非用户要求。", "## 示例\n禁止提交。",
	} {
		if got := constraintsOf("save", body); len(got) > 0 {
			t.Errorf("%q gave %+v", body, got)
		}
	}
}
