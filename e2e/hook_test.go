package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// A plain command line is answered before main runs. Any other flag, such as
// --format, leaves it to main.
func TestHookAnswersAlikeBeforeMainAndInIt(t *testing.T) {
	m := shadowedMachine(t)
	m.Append(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, guard: deny}]\n")
	call := func(tool string, input testhome.Object) string {
		return testhome.JSONLine(testhome.Object{
			"session_id": "s1", "cwd": testhome.Repo, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_use_id": "c1", "tool_input": input,
		})
	}
	for _, c := range []struct{ flags, payload, want string }{
		{"--agent claude-code", call("Bash", testhome.Object{"command": "ls"}), "status 0: "},
		{"--agent=claude-code", call("Read", testhome.Object{"file_path": ownDeploy + "/SKILL.md"}), `"deny"`},
		{"--agent claude-code", "not JSON", "status 0: skilltail: the guard has a fault"},
		{"--fail-closed", "not JSON", "status 2: skilltail: the rules can't be checked"},
	} {
		answer := func(more ...string) string {
			cmd := exec.Command(testenv.Binary(t), slices.Concat([]string{"hook", "--data", t.TempDir()}, m.Flags(), strings.Fields(c.flags), more)...)
			cmd.Stdin = strings.NewReader(c.payload)
			output, _ := cmd.CombinedOutput() // the status is compared
			return fmt.Sprintf("status %d: %s", cmd.ProcessState.ExitCode(), output)
		}
		if early, late := answer(), answer("--format", "table"); early != late || !strings.Contains(early, c.want) {
			t.Errorf("hook %s: want %q twice; got\n%s\n%s", c.flags, c.want, early, late)
		}
	}
}
