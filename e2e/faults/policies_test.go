package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/judge/policy"
)

// team is that of the laptops that joined with a token. The rest have none.
const team = "payments"

// contests each judge the laptops' sessions in another way, so that a push adds
// verdicts and checks, revises them, and retracts them.
var contests = []string{
	`{skill: deploy, rivals: checkpoint-2}`,
	`{skill: deploy, when: 'then deploy'}`,
	`{skill: checkpoint, rivals: 'checkpoint-*', constraints: [{name: runs-nothing, never: {shell: 'run\.sh'}}]}`,
	`{skill: checkpoint-2, rivals: deploy, constraints: [{name: writes, must: {shell: '^echo'}}]}`,
}

// administrator pushes policies in turn while the faults go on, and repeats each
// push until the command succeeds.
type administrator struct {
	fleet *fleet
	// last is the latest text for each team, with "" for everyone.
	last   map[string]string
	pushes int
	// turn is closed once the latest push has ended.
	turn    chan struct{}
	running sync.WaitGroup
}

func newAdministrator(f *fleet) *administrator {
	a := &administrator{fleet: f, last: map[string]string{}, turn: make(chan struct{})}
	close(a.turn)
	f.t.Cleanup(a.running.Wait)
	return a
}

func (f *fleet) pushPolicy(r *rand.Rand) func() {
	a := f.administrator
	a.pushes++
	audience := []string{team, ""}[a.pushes%2]
	a.last[audience] = fmt.Sprintf("# push %d\ncontests: [%s]\n", a.pushes, pick(r, contests))
	file := filepath.Join(f.t.TempDir(), "policy.yaml")
	must(f.t, os.WriteFile(file, []byte(a.last[audience]), 0o600))
	args := []string{"policy", "push", file}
	if audience != "" {
		args = append(args, "--team", audience)
	}

	previous, done := a.turn, make(chan struct{})
	a.turn = done
	a.running.Go(func() {
		defer close(done)
		<-previous
		if _, err := f.insist(args...); err != nil {
			f.t.Error(err)
		}
	})
	return func() {}
}

// behind says how a laptop's policy differs from the last pushes, if it does.
func (a *administrator) behind(l *laptop) string {
	held, err := policy.ReadHeld(l.data)
	if err != nil {
		return err.Error()
	}
	got, want := map[string]string{}, map[string]string{}
	for _, version := range held.InForce() {
		got[version.Team] = version.Text
	}
	for audience, text := range a.last {
		if audience == "" || audience == l.team {
			want[audience] = text
		}
	}
	if !maps.Equal(got, want) {
		return fmt.Sprintf("it holds the policies %q, not %q; trouble: %+v", got, want, held.Trouble())
	}
	return ""
}

// insist runs an administrator's command until it succeeds, and returns its output.
func (f *fleet) insist(args ...string) (string, error) {
	args = append(args, "--keys", f.nats.KeysDir, "--nats", f.nats.URL(), "--nats-ca", f.nats.CAFile)
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		var stderr strings.Builder
		cmd := exec.CommandContext(f.t.Context(), f.binary, args...)
		cmd.Env, cmd.Stderr = []string{"HOME=" + f.home}, &stderr
		out, err := cmd.Output()
		if err == nil {
			return string(out), nil
		}
		if f.t.Context().Err() != nil || time.Now().After(deadline) {
			return "", fmt.Errorf("%s: %w\n%s", args[:2], err, &stderr)
		}
	}
}
