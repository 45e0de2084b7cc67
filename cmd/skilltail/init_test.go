package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestInitWritesAPolicyThatCatchesSomething(t *testing.T) {
	l := newLaptop(t)
	l.Append(teamReview+"/SKILL.md", "\n\nNEVER commit or push.\n")
	l.Touch(teamReview+"/SKILL.md", testhome.Installed)
	testhome.NewClaude("s").Prompt(askReview).Skill("review", ownReview).Bash("git -C . commit -m x", "").Reply("Done.").Save(l)
	l.run("init", testhome.Repo).want("with 1 contest and 1 constraint")
	l.run("check").want("substituted by", "never-commit-push broken")
}

func TestInitWithoutARivalWritesNothing(t *testing.T) {
	l := newLaptop(t)
	l.Remove(ownReview)
	l.run("init", testhome.Repo).want("found no rival to declare for 1 skill")
	l.run("init", testhome.Home).want("there are no skills")
	if _, err := os.Stat(l.Local(testhome.Repo + "/" + policy.FileName)); err == nil {
		t.Error("a policy was written")
	}
}

func TestOurOwnSkill(t *testing.T) {
	data, err := os.ReadFile("../../deploy/skills/skilltail-policy/SKILL.md")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")

	// Doctor finds it, and has nothing to say of it.
	l := laptop{testhome.New(t), t}
	l.Write(testhome.Repo+"/.claude/skills/skilltail-policy/SKILL.md", text)
	printed := l.run("doctor", testhome.Repo, "--format", "json", "--fail-on", "note").text
	var report doctor.Report
	if err := json.Unmarshal([]byte(printed), &report); err != nil || len(report.Skills) != 1 || len(report.Findings) > 0 {
		t.Errorf("%v: %s", err, printed)
	}

	// Its commands, their flags and its policy are real.
	commands := regexp.MustCompile(`(?m)^skilltail ([a-z]+ --.*)$`).FindAllStringSubmatch(text, -1)
	for _, match := range commands {
		cmd, args, err := newRootCommand().Find(strings.Fields(match[1]))
		if err == nil {
			err = cmd.ParseFlags(args)
		}
		if err != nil || !cmd.HasParent() {
			t.Errorf("%s: %v", match[0], err)
		}
	}
	_, example, _ := strings.Cut(text, "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	if parsed, err := policy.Parse("example", []byte(example)); err != nil || len(parsed.Contests) == 0 || len(commands) == 0 {
		t.Errorf("%d commands, and the policy gave %v", len(commands), err)
	}
}
