package deploy_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestGitHubActionsExample(t *testing.T) {
	const workflow = "github-actions/skills.yml"
	need(t, "actionlint")
	run(t, "actionlint", workflow)

	text, err := os.ReadFile(workflow)
	if err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`run: skilltail ([^|\n]+)`).FindSubmatch(text)
	if command == nil {
		t.Fatal("the workflow doesn't run skilltail")
	}
	checkCommand(t, strings.Fields(string(command[1])))
}
