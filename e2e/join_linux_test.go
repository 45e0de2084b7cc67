package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// joinable is a running "up --fleet".
type joinable struct {
	running
	t             *testing.T
	data, address string
}

func startJoinable(t *testing.T) joinable {
	testenv.Library(t)
	address, err := embedded.FreeAddress()
	must(t, err)
	data := t.TempDir()
	return joinable{startUp(t, testhome.New(t), data, "--fleet", address), t, data, address}
}

func (c joinable) invite(flags ...string) string {
	c.t.Helper()
	return run(c.t, append([]string{"invite", "--data", c.data}, flags...)...).want(c.t, 0).stdout
}

func (c joinable) await(sql, want string) {
	c.t.Helper()
	last := ""
	testenv.Eventually(c.t, sql+" to be "+want, func() bool {
		got := strings.TrimSpace(run(c.t, "sql", "--data", c.data, "--format", "csv", sql).want(c.t, 0).stdout)
		if got != last {
			c.t.Log(got)
		}
		last = got
		return strings.HasSuffix(got, "\n"+want)
	})
}

// joiner is a machine with a home of its own, whose PATH holds only a stand-in
// for systemctl.
type joiner struct {
	*testhome.Machine
	t         *testing.T
	home, bin string
}

func newJoiner(t *testing.T, session string) joiner {
	m := shadowedMachine(t)
	testhome.NewClaude(session).Prompt("Go").Skill("deploy", ownDeploy).Save(m)
	j := joiner{m, t, m.Local(testhome.Home), t.TempDir()}
	j.systemctl(`echo "$*" >> "$0.log"`)
	return j
}

func (j joiner) systemctl(script string) {
	must(j.t, os.WriteFile(filepath.Join(j.bin, "systemctl"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (j joiner) command(args ...string) *exec.Cmd {
	cmd := command(j.t, append(args, j.Flags()...)...)
	cmd.Env = []string{"HOME=" + j.home, "PATH=" + j.bin}
	return cmd
}

func (j joiner) run(args ...string) ran {
	j.t.Helper()
	return finish(j.t, j.command(args...))
}

// files returns all that is in the home, folders included.
func (j joiner) files() map[string]string {
	found := map[string]string{}
	must(j.t, fs.WalkDir(os.DirFS(j.home), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(j.home, name)) // a folder has no content
		found[name] = string(data)
		return err
	}))
	return found
}

func (j joiner) holds(name string, texts ...string) {
	j.t.Helper()
	ran{stdout: j.files()[name]}.want(j.t, 0, texts...)
}

// unchangedBy runs a command, and checks that it leaves the home as it is.
func (j joiner) unchangedBy(args ...string) ran {
	j.t.Helper()
	before := j.files()
	result := j.run(args...)
	if after := j.files(); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(name, text string) bool {
			old, existed := before[name]
			return existed && old == text
		})
		j.t.Errorf("the home has changed: %q\n%s%s", after, result.stdout, result.stderr)
	}
	return result
}

func joinedID(r ran) string {
	return regexp.MustCompile(`Joined as ([\w-]+)`).FindString(r.stdout)
}

func alteredToken(t *testing.T, text string, alter func(*invite.Token)) string {
	token, err := invite.Parse(text)
	must(t, err)
	alter(&token)
	text, err = token.Encode()
	must(t, err)
	return text
}

const (
	joinedConfig = ".config/skilltail/config.yaml"
	joinedUnit   = ".config/systemd/user/skilltail.service"
)

func TestJoin(t *testing.T) {
	centre, other := startJoinable(t), startJoinable(t)

	t.Run("sets up everything, and can be repeated", func(t *testing.T) {
		laptop, token := newJoiner(t, "first"), centre.invite("--team", "payments", "--uses", "1")
		laptop.Write(testhome.Home+"/"+joinedConfig, "# Mine\nexclude: ~/private # diary\n")
		laptop.unchangedBy("join", token, "--dry-run").want(t, 0, "every repository, except ~/private", "Never A prompt")

		unattended := laptop.command("join", "--exclude", "payroll")
		unattended.Stdin = strings.NewReader(token)
		id := joinedID(finish(t, unattended).want(t, 0, "Team payments", "guard is installed", "installed and started"))
		laptop.holds(joinedConfig, "# Mine", "- ~/private # diary - payroll", "team: payments", centre.address)
		laptop.holds(joinedUnit, `"collect" "--config=`)
		laptop.holds(".claude/settings.json", "hook --agent")
		if log, _ := os.ReadFile(filepath.Join(laptop.bin, "systemctl.log")); !strings.Contains(string(log), "start") {
			t.Errorf("systemctl was run with:\n%s", log)
		}
		laptop.run("collect", "--once").want(t, 0)
		centre.await("SELECT 'Joined as ' || collector FROM uses WHERE session = 'first' AND team = 'payments'", id)

		// The token is spent by now, and the guard has been made stricter.
		laptop.run("hook", "install", "--fail-closed").want(t, 0)
		laptop.run("join", token).want(t, 0, id, "already installed")
		laptop.holds(".claude/settings.json", "--fail-closed")
		newJoiner(t, "late").unchangedBy("join", token).want(t, 2, "no uses left", "Nothing was changed")
	})

	t.Run("finishes what a killed join began", func(t *testing.T) {
		laptop, token := newJoiner(t, "killed"), centre.invite("--uses", "1")
		laptop.systemctl(`case "$*" in *enable*) kill -9 $PPID;; esac`)
		id := joinedID(laptop.run("join", token).want(t, -1, "Joined as"))

		// An earlier kill leaves only the key, which the centre knows.
		for name := range laptop.files() {
			if strings.HasSuffix(name, ".creds") || strings.HasSuffix(name, ".pem") || name == joinedConfig {
				laptop.Remove(testhome.Home + "/" + name)
			}
		}
		laptop.systemctl("")
		laptop.run("join", token).want(t, 0, id, "installed and started")
	})

	t.Run("twice at once makes one machine", func(t *testing.T) {
		laptop, token := newJoiner(t, "twice"), centre.invite("--uses", "1")
		runAtOnce(t, laptop.command("join", token, "--no-service"), laptop.command("join", token, "--no-service"))
		laptop.run("collect", "--once").want(t, 0)
	})

	t.Run("a bad token changes nothing", func(t *testing.T) {
		laptop, token := newJoiner(t, "refused"), centre.invite()
		nobody, err := embedded.FreeAddress()
		must(t, err)
		for cause, bad := range map[string]string{
			"cut short":         token[:len(token)/2],
			"is not the centre": alteredToken(t, token, func(t *invite.Token) { t.URLs = "tls://" + other.address }),
			"can't be reached":  alteredToken(t, token, func(t *invite.Token) { t.URLs = "tls://" + nobody }),
			"is not a token":    "secret",
		} {
			laptop.unchangedBy("join", bad, "--wait", "0").want(t, 2, cause)
		}
		brief := centre.invite("--expires", "2s")
		testenv.Eventually(t, "the token to expire", func() bool {
			return strings.Contains(newJoiner(t, "early").run("join", brief).stderr, "has expired")
		})
		laptop.unchangedBy("join", brief).want(t, 2, "has expired")
	})

	t.Run("what stands in the way is found first", func(t *testing.T) {
		laptop, token := newJoiner(t, "bare"), centre.invite("--uses", "1")
		laptop.systemctl("echo Failed to connect to bus >&2; exit 1")
		laptop.unchangedBy("join", token).want(t, 2, "Failed to connect to bus", "--no-service")
		must(t, os.Remove(filepath.Join(laptop.bin, "systemctl")))
		laptop.unchangedBy("join", token).want(t, 2, "does not run systemd", "--no-service")
		laptop.Write(testhome.Home+"/.claude/settings.json", "{")
		laptop.unchangedBy("join", token, "--no-service").want(t, 2, "settings.json", "--no-hook")
		laptop.run("join", token, "--no-service", "--no-hook").want(t, 0, "start or restart: skilltail collect")
	})

	t.Run("another centre must be asked for", func(t *testing.T) {
		laptop, token, theirs := newJoiner(t, "moving"), centre.invite("--uses", "1"), other.invite()
		id := joinedID(laptop.run("join", token).want(t, 0))
		laptop.run("collect", "--once").want(t, 0)
		laptop.unchangedBy("join", theirs).want(t, 2, "another centre", "--switch")
		laptop.run("join", theirs, "--switch").want(t, 0, id, "--resend")
		laptop.run("collect", "--once", "--resend").want(t, 0)
		other.await("SELECT count() FROM uses WHERE session = 'moving'", "1")
		laptop.run("join", token, "--switch").want(t, 0, id)
		laptop.unchangedBy("join", centre.invite("--ephemeral")).want(t, 2, "count twice")
	})

	t.Run("an enrolled machine keeps its id and its rules", func(t *testing.T) {
		laptop, keys, creds := newJoiner(t, "enrolled"), filepath.Join(centre.data, "keys"), filepath.Join(t.TempDir(), "old.creds")
		run(t, "enroll", "old", "--keys", keys, "--out", creds).want(t, 0)
		token := centre.invite()
		parsed, err := invite.Parse(token)
		must(t, err)
		laptop.Write("/ca.pem", string(parsed.AuthorityPEM()))
		laptop.run("collect", "--once", "--nats", parsed.URLs, "--nats-ca", laptop.Local("/ca.pem"), "--creds", creds,
			"--exclude", "payroll").want(t, 0)

		laptop.unchangedBy("join", token).want(t, 2, `as "old"`, "--creds")
		laptop.unchangedBy("join", token, "--creds", creds).want(t, 2, "--exclude payroll")
		laptop.run("join", token, "--creds", creds, "--exclude", "payroll").want(t, 0, "Joined as old")
		laptop.run("join", token).want(t, 0, "Joined as old")
		laptop.run("collect", "--once", "--resend").want(t, 0)
		centre.await("SELECT count() FROM uses WHERE collector = 'old'", "1")
	})

	t.Run("a revoked machine needs a new credential", func(t *testing.T) {
		laptop, token, creds := newJoiner(t, "revoked"), centre.invite(), filepath.Join(t.TempDir(), "new.creds")
		id := strings.TrimPrefix(joinedID(laptop.run("join", token).want(t, 0)), "Joined as ")
		run(t, "revoke", id, "--data", centre.data).want(t, 0)
		laptop.unchangedBy("join", token).want(t, 2, "was revoked")
		run(t, "enroll", id, "--data", centre.data, "--out", creds).want(t, 0)
		laptop.run("join", token, "--creds", creds).want(t, 0, id)
		laptop.run("collect", "--once").want(t, 0)
	})

	t.Run("a runner has the policy before any collector runs", func(t *testing.T) {
		runner := newJoiner(t, "guarded")
		runner.Write("/pushed.yaml", "contests: [{skill: deploy, rivals: ship}]\n")
		run(t, "policy", "push", runner.Local("/pushed.yaml"), "--team", "release", "--data", centre.data).want(t, 0)
		runner.run("join", centre.invite("--ephemeral", "--team", "release")).want(t, 0)
		runner.holds(".local/share/skilltail/policy.json", "rivals: ship")
	})

	t.Run("runners share an ephemeral credential", func(t *testing.T) {
		// All have the same paths, and one session from a cache.
		token := centre.invite("--ephemeral", "--team", "ci")
		cached := testhome.NewClaude("cached").Prompt("Go").Skill("deploy", ownDeploy)
		history := cached.Take()
		var joins, sends []*exec.Cmd
		var runner joiner
		for i := range 6 {
			runner = newJoiner(t, fmt.Sprint("job-", i))
			runner.Write(cached.Path(), history)
			join := runner.command("join")
			join.Env = append(join.Env, "SKILLTAIL_JOIN_TOKEN="+token)
			joins, sends = append(joins, join), append(sends, runner.command("collect", "--once"))
		}
		runAtOnce(t, joins...)
		if _, installed := runner.files()[joinedUnit]; installed {
			t.Error("a runner has a service")
		}
		if sent := runner.run("collect", "--dry-run").want(t, 0, `"uses"`).stdout; strings.Contains(sent, `"machines"`) {
			t.Errorf("a runner sends more than sessions:\n%s", sent)
		}
		runAtOnce(t, sends...)
		centre.await("SELECT uniqExact(session), count(), uniqExact(machine) FROM uses WHERE team = 'ci'", "7,7,1")
	})
}

func runAtOnce(t *testing.T, commands ...*exec.Cmd) {
	t.Helper()
	for _, cmd := range commands {
		cmd.Stderr = t.Output()
		must(t, cmd.Start())
	}
	for _, cmd := range commands {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
}
