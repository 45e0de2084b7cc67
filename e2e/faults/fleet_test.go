// Package faults kills and cuts a whole fleet of real processes, and checks
// that no event is lost or counted twice.
package faults

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process is a skilltail command that a supervisor would keep running.
type process struct {
	t    *testing.T
	args []string
	home string
	cmd  *exec.Cmd
	done chan struct{}
	// killed tells our doing from a process that gave up.
	killed bool
}

func start(t *testing.T, args ...string) *process {
	p := &process{t: t, args: args, home: t.TempDir()}
	p.revive()
	t.Cleanup(func() {
		p.kill()
		if log, _ := os.ReadFile(filepath.Join(p.home, "log")); t.Failed() {
			t.Logf("%s:\n%s", p.args[0], log[max(0, len(log)-1500):])
		}
	})
	return p
}

func (p *process) revive() {
	log, err := os.OpenFile(filepath.Join(p.home, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(p.t, err)
	defer log.Close()
	cmd, done := exec.Command(testenv.Binary(p.t), p.args...), make(chan struct{})
	cmd.Env, cmd.Stderr = []string{"HOME=" + p.home}, log
	must(p.t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
	p.cmd, p.done, p.killed = cmd, done, false
}

// crash kills the process, and returns what starts it again, or nil if it is
// waiting for that already.
func (p *process) crash() (mend func()) {
	if p.killed {
		return nil
	}
	select {
	case <-p.done:
		p.t.Fatalf("%s ended by itself: %s", p.args, p.cmd.ProcessState)
	default:
	}
	p.kill()
	return p.revive
}

func (p *process) kill() {
	p.killed = true
	_ = p.cmd.Process.Kill()
	<-p.done
}

type laptop struct {
	*testhome.Machine
	*process
	data, team string
	// unwritten holds, by path, what the agent has yet to append.
	unwritten map[string]string
	sessions  []*testhome.Claude
}

type fleet struct {
	t         *testing.T
	nats      *fleettest.Cluster
	shards    *fleettest.Shards
	links     []*fleettest.Link
	ingesters []*process
	laptops   []*laptop
	nodeDown  [3]bool

	administrator *administrator
	// binary and home are for the administrator's commands.
	binary, home string
}

// through returns addresses that lead to the same servers by links of their own.
func (f *fleet) through(addresses []string) (proxied []string) {
	for _, address := range addresses {
		parsed, err := url.Parse(address)
		must(f.t, err)
		link := fleettest.NewLink(f.t, parsed.Host)
		f.links = append(f.links, link)
		parsed.Host = link.Address()
		proxied = append(proxied, parsed.String())
	}
	return proxied
}

// join returns the path of a credential that a token's holder gets.
func (f *fleet) join(text, id string) string {
	token, err := invite.Parse(text)
	must(f.t, err)
	seed, err := invite.NewSeed()
	must(f.t, err)
	enrolment, err := token.Join(f.t.Context(), invite.Machine{ID: id, Seed: seed, Patience: patience})
	must(f.t, err)
	file := filepath.Join(f.t.TempDir(), id+".creds")
	must(f.t, os.WriteFile(file, enrolment.Creds, 0o600))
	return file
}

func newFleet(t *testing.T, collectors int) *fleet {
	f := &fleet{t: t, nats: fleettest.Setup{Nodes: 3, Cuttable: true}.Start(t), shards: fleettest.NewShards(t, 2)}
	f.administrator, f.binary, f.home = newAdministrator(f), testenv.Binary(t), t.TempDir()
	centre, edge := strings.Join(f.through(f.nats.URLs()), ","), strings.Join(f.through(f.nats.URLs()), ",")
	for _, dsn := range f.through(f.shards.DSNs()) {
		f.ingesters = append(f.ingesters, start(t, "ingest", "--nats", centre, "--creds", f.nats.IngestCreds, "--nats-ca", f.nats.CAFile, "--replicas", "3", "--clickhouse", dsn))
	}
	token, err := f.insist("invite", "--team", team, "--uses", fmt.Sprint(collectors))
	must(t, err)
	for i := range collectors {
		l := &laptop{Machine: testhome.New(t), data: t.TempDir(), unwritten: map[string]string{}}
		installSkills(l.Machine, i%3 == 0)
		var creds string
		if id := fmt.Sprint("laptop-", i); i%2 == 0 {
			creds = f.nats.Enroll(id)
		} else {
			creds, l.team = f.join(token, id), team
		}
		l.process = start(t, append(l.Flags(), "collect", "--data", l.data, "--nats", edge, "--creds", creds, "--nats-ca", f.nats.CAFile)...)
		f.laptops = append(f.laptops, l)
	}
	return f
}
