package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestBothHookProgramsAnswerAlike(t *testing.T) {
	m := shadowedMachine(t)
	m.Append(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: deploy, guard: deny}]\n")
	call := func(tool string, input testhome.Object) string {
		return testhome.JSONLine(testhome.Object{
			"session_id": "s1", "cwd": testhome.Repo, "hook_event_name": "PreToolUse",
			"tool_name": tool, "tool_use_id": "c1", "tool_input": input,
		})
	}
	harmless := call("Bash", testhome.Object{"command": "ls"})
	for _, c := range []struct{ flags, payload, want string }{
		{"--agent claude-code", harmless, `status 0: ""`},
		{"--agent=claude-code", call("Read", testhome.Object{"file_path": ownDeploy + "/SKILL.md"}), `\"deny\"`},
		{"--agent claude-code", "not JSON", `status 0: "skilltail: the guard has a fault`},
		{"--fail-closed", "not JSON", `status 2: "skilltail: the rules can't be checked`},
		{"--no-such-flag", harmless, `status 0: "skilltail: the guard has a fault: unknown flag`},
		{"--agent", harmless, `status 0: "skilltail: the guard has a fault: flag needs an argument`},
		{"--no-such-flag --fail-closed", harmless, `\"deny\"`},
	} {
		answer := func(program string, args ...string) string {
			args = slices.Concat(args, []string{"--data", t.TempDir()}, m.Flags(), strings.Fields(c.flags))
			cmd := exec.Command(program, args...)
			cmd.Stdin = strings.NewReader(c.payload)
			output, _ := cmd.CombinedOutput() // the status is compared
			return fmt.Sprintf("status %d: %q", cmd.ProcessState.ExitCode(), output)
		}
		whole, small := answer(testenv.Binary(t), "hook"), answer(testenv.Program(t, "skilltail-hook"))
		if whole != small || !strings.Contains(whole, c.want) {
			t.Errorf("%s: want %s twice; got\n%s\n%s", c.flags, c.want, whole, small)
		}
	}
}

func TestHookInstallPrefersTheSmallProgram(t *testing.T) {
	m, binary, hook := testhome.New(t), testenv.Binary(t), testenv.Program(t, "skilltail-hook")
	install := func(path string) string {
		cmd := exec.Command(binary, append([]string{"hook", "install", "claude-code", "--dry-run"}, m.Flags()...)...)
		cmd.Env = append(os.Environ(), "PATH="+path)
		diff, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, diff)
		}
		return string(diff)
	}
	if diff := install(t.TempDir()); !strings.Contains(diff, " hook --agent claude-code") {
		t.Errorf("with skilltail alone:\n%s", diff)
	}
	if diff := install(filepath.Dir(hook)); !strings.Contains(diff, "skilltail-hook") || strings.Contains(diff, " hook --") {
		t.Errorf("with skilltail-hook on the PATH:\n%s", diff)
	}
}
