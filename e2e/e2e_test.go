// Package e2e tests the built program as a user runs it.
package e2e

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	teamDeploy = testhome.Repo + "/.claude/skills/deploy"
	ownDeploy  = testhome.Home + "/.claude/skills/deploy"
)

func shadowedMachine(t *testing.T) *testhome.Machine {
	m := testhome.New(t)
	m.Skill(teamDeploy, "Deploy with review.")
	m.Skill(ownDeploy, "Just deploy.")
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command runs skilltail in an empty home, so that it can't reach the real one.
func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "CHDB_LIB_PATH=" + os.Getenv("CHDB_LIB_PATH")}
	return cmd
}

type ran struct {
	stdout, stderr string
	status         int
}

func run(t *testing.T, args ...string) ran {
	t.Helper()
	return finish(t, command(t, args...))
}

func finish(t *testing.T, cmd *exec.Cmd) ran {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return ran{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// want checks the exit status, and that stdout or stderr holds each text,
// whatever the spacing.
func (r ran) want(t *testing.T, status int, texts ...string) ran {
	t.Helper()
	all := strings.Join(strings.Fields(r.stdout+r.stderr), " ")
	for _, text := range texts {
		if !strings.Contains(all, text) {
			t.Errorf("missing %q in:\n%s%s", text, r.stdout, r.stderr)
		}
	}
	if r.status != status {
		t.Fatalf("exit status %d, want %d:\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	return r
}

type running struct {
	*exec.Cmd
	url string
	db  *store.Store
}

// startUp starts `skilltail up`, and returns once it is ready.
func startUp(t *testing.T, m *testhome.Machine, data string, args ...string) running {
	t.Helper()
	r := running{Cmd: command(t, append(append([]string{"up", "--data", data, "--listen", "127.0.0.1:0"}, m.Flags()...), args...)...)}
	r.Stderr = t.Output()
	must(t, r.Start())
	t.Cleanup(func() {
		_ = r.Process.Signal(os.Interrupt)
		_ = r.Wait()
	})
	testenv.Eventually(t, "up to be ready", func() bool {
		found, err := up.Find(t.Context(), data)
		if err != nil || found.PID != r.Process.Pid {
			return false
		}
		response, err := http.Get(strings.TrimSuffix(found.URL, "/") + "/readyz")
		if err != nil {
			return false
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return false
		}
		r.url = strings.TrimSuffix(found.URL, "/")
		r.db, err = store.Open(t.Context(), found.ClickHouse)
		return err == nil
	})
	t.Cleanup(func() { r.db.Close() })
	return r
}
