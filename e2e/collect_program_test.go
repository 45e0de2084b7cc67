package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestServiceInstallPrefersTheSmallCollector(t *testing.T) {
	m, small := shadowedMachine(t), testenv.Program(t, "skilltail-collect")
	install := func(path string) ran {
		cmd := command(t, append([]string{"service", "install", "--dry-run", "--nats", "nats://127.0.0.1:1"}, m.Flags()...)...)
		cmd.Env = append(cmd.Env, "PATH="+path)
		return finish(t, cmd)
	}
	install(t.TempDir()).want(t, 0, testenv.Binary(t), "collect", "--nats=")
	install(filepath.Dir(small)).want(t, 0, small, "--nats=")
}

func TestSmallCollectorReadsAndFailsAsTheCommandDoes(t *testing.T) {
	m, c := deploying(t)
	m.Write(c.Path(), c.Skill("deploy", teamDeploy).Take())
	small := func(args ...string) ran {
		cmd := exec.Command(testenv.Program(t, "skilltail-collect"), slices.Concat(args, m.Flags())...)
		cmd.Env = []string{"HOME=" + t.TempDir(), "SKILLTAIL_TEAM=payments"}
		return finish(t, cmd)
	}
	small("--dry-run", "--data", t.TempDir()).want(t, 0, `"payments"`, `"deploy"`)
	small("--once", "--data", t.TempDir()).want(t, 2, "no NATS server is named")
	small("--no-such-flag").want(t, 2, "skilltail-collect --help")
}
