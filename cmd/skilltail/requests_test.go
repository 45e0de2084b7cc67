package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/explain"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	teamReview = testhome.Repo + "/.claude/skills/code-review"
	ownReview  = testhome.Home + "/.claude/skills/review"
	policyFile = testhome.Repo + "/.skilltail.yaml"
	askReview  = "Do a code review of my changes"
)

// laptop runs commands in this process, on a throwaway machine.
type laptop struct {
	*testhome.Machine
	t *testing.T
}

func (l laptop) install(dir, description string) {
	name := dir[strings.LastIndex(dir, "/")+1:]
	l.Write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nFollow the steps.\n", name, description))
	l.Touch(dir, testhome.Installed)
}

func newLaptop(t *testing.T) laptop {
	l := laptop{testhome.New(t), t}
	l.install(teamReview, "Do a code review of the changes on a branch, for bugs and style.")
	l.install(ownReview, "Review code changes for bugs and style. Use for a code review.")
	return l
}

// printed is a command's output, followed by its error.
type printed struct {
	t    *testing.T
	text string
}

func (l laptop) runAsTyped(args ...string) printed {
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	if err := root.ExecuteContext(l.t.Context()); err != nil {
		out.WriteString("error: " + err.Error())
	}
	return printed{l.t, out.String()}
}

func (l laptop) run(args ...string) printed { return l.runAsTyped(append(l.Flags(), args...)...) }

// paste runs the first suggested command that holds part.
func (l laptop) paste(from printed, part string) printed {
	l.t.Helper()
	for line := range strings.Lines(from.text) {
		if command, _, _ := strings.Cut(line, " # "); strings.Contains(command, part) {
			return l.runAsTyped(strings.Fields(command)[1:]...)
		}
	}
	l.t.Fatalf("no command with %q in\n%s", part, from.text)
	return printed{}
}

// want looks for each text, whatever the spacing. One that starts with ! must be absent.
func (p printed) want(texts ...string) printed {
	p.t.Helper()
	all := strings.Join(strings.Fields(p.text), " ")
	for _, text := range texts {
		if part, absent := strings.CutPrefix(text, "!"); strings.Contains(all, part) == absent {
			p.t.Errorf("want %q in\n%s", text, p.text)
		}
	}
	return p
}

func withSubstitution(t *testing.T) laptop {
	l := newLaptop(t)
	testhome.NewClaude("s1").Prompt(askReview).Skill("code-review", teamReview).Save(l)
	testhome.NewClaude("s2").Prompt(askReview+"\n\x1b[2J").Skill("review", ownReview).Save(l)
	testhome.NewClaude("s3").Prompt(askReview + strings.Repeat(" ", 5000) + "please").Reply("Fine.").Save(l)
	return l
}

func TestScanLeadsToAContest(t *testing.T) {
	l := withSubstitution(t)
	summary := l.run("scan").want("warnings Asked for and missed (estimated",
		"You asked for code-review's job 3 times: it ran 1, ~/.claude/skills/review ran instead 1, nothing ran 1.", "!my changes")
	l.run("scan", "--format", "csv").want("request,claude-code,s2,", ",review,"+ownReview+",")
	l.run("check").want("error: no session to check")

	l.paste(summary, "--contest").want("+ rivals: [review]", "!warning")
	l.paste(summary, "--contest").want("already says so")
	l.paste(summary, "--not-rivals").want("error:", "outranks not_rivals")
	l.run("scan").want("code-review 3 1 1 0 1", "!You asked")
	l.run("check").want("substituted by ~/.claude/skills/review", "3 verdicts")
}

func TestScanLeadsToADismissal(t *testing.T) {
	l := withSubstitution(t)
	l.Write(policyFile, "# Ours.\n")
	l.run("init", testhome.Repo, "--not-rivals", "a,b", "--dry-run").want("# Ours. not_rivals: - [a, b]", `no skill folder named "a"`)
	l.paste(l.run("scan"), "--not-rivals").want("# Ours. +not_rivals: + - [code-review, review]")
	l.run("scan").want("!ran instead 1")
}

func TestContestedPair(t *testing.T) {
	l := laptop{testhome.New(t), t}
	first, second := testhome.Repo+"/.claude/skills/checkpoint", testhome.Repo+"/.claude/skills/checkpoint-2"
	l.install(first, "Save a checkpoint of the work so far.")
	l.install(second, "Save a checkpoint of the work so far, as a commit.")
	const ask = "Save a checkpoint of the work"
	testhome.NewClaude("s1").Prompt(ask).Skill("checkpoint", first).Save(l)
	testhome.NewClaude("s2").Prompt(ask).Skill("checkpoint", first).Save(l)
	testhome.NewClaude("s3").Prompt(ask).Skill("checkpoint-2", second).Save(l)
	summary := l.run("scan").want("checkpoint and checkpoint-2 both fit 3 requests: checkpoint ran 2, checkpoint-2 ran 1.")
	l.paste(summary, "--contest checkpoint ")
	l.run("scan").want("checkpoint 3 2 1 0 0", "!both fit")
}

func TestInitChecksThePair(t *testing.T) {
	l := newLaptop(t)
	l.run("init", testhome.Repo, "--contest", "typo").want(`error: no agent finds a skill named "typo"`)
	l.run("init", testhome.Repo, "--rival", "review").want("error: name the skills")
	l.run("init", testhome.Repo, "--not-rivals", "review").want("error: --not-rivals takes two names")
	l.run("init", testhome.Repo, "--not-rivals", "review, Review").want("always rivals")
	l.run("init", testhome.Home, "--contest", "/review").want("skill: review + scope: personal")
	l.run("init", testhome.Repo, "--contest", "review").want("replaces the one that your own policy has")
}

func TestExamplesLetAChinesePromptReachAnEnglishSkill(t *testing.T) {
	l := newLaptop(t)
	testhome.NewClaude("s1").Prompt("请帮我审查一下这些代码改动").Reply("好的。").Save(l)
	testhome.NewClaude("s2").Prompt("今天的天气怎么样").Reply("晴。").Save(l)
	testhome.NewClaude("s3").Prompt("Who did the code review of my changes").Reply("Nobody.").Save(l)
	l.Write(policyFile, "contests:\n  - skill: code-review\n    examples: [帮我审查一下代码改动]\n"+
		"    not_examples: [Who did the code review of my changes]\n")
	l.run("check").want("neither", "s1", "1 verdict", "!s2", "!s3")
	l.run("explain", "--prompt", "请帮我审查一下这些代码改动", testhome.Repo).want("It asks for the contest of code-review")
}

func TestExplainQuotesRequestsOnlyToAPerson(t *testing.T) {
	l := withSubstitution(t)
	l.run("explain", "code-review").want("1 intended, 1 substituted, 0 both, 1 neither", "nothing ran", "> "+askReview+"…",
		"~/.claude/skills/review ran instead of code-review", "--contest code-review --rival review", "!\x1b", "!please")
	l.run("explain", "review").want("It ran for 1 request of other skills", "> "+askReview)
	l.run("explain", "code-review", "--format", "json").want(`"instead": "review"`, "!my changes")
}

func TestExplainPrompt(t *testing.T) {
	l := newLaptop(t)
	l.run("explain", "--prompt", askReview, testhome.Repo).want("It is a request for code-review.", "asked code-review .claude/skills/code-review yes")
	l.run("explain", "--prompt", "What is the weather?", testhome.Repo).want("No skill that the model may choose fits")
	l.run("explain", "--prompt", " ").want("error: put the whole prompt in quotes")

	l.install(testhome.Home+"/.claude/skills/code-review", "Something else.")
	var trial explain.Trial
	if err := json.Unmarshal([]byte(l.run("explain", "--prompt", askReview, testhome.Repo, "--format", "json").text), &trial); err != nil {
		t.Fatal(err)
	}
	for _, fit := range trial.Agents[0].Fits {
		if fit.Dir == teamReview && fit.Requested && fit.Offered == "hidden" && strings.Contains(strings.Join(fit.Words, " "), "review") {
			return
		}
	}
	t.Errorf("the team's copy is not requested and hidden: %+v", trial.Agents[0])
}
