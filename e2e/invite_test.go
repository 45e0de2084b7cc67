package e2e

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestFiveHundredJoinAcrossAKilledCentre(t *testing.T) {
	const uses = 500
	testenv.Library(t)
	address, err := embedded.FreeAddress()
	must(t, err)
	host, data := testhome.New(t), t.TempDir()
	centre := startUp(t, host, data, "--fleet", address)
	token, err := invite.Parse(run(t, "invite", "--data", data, "--uses", fmt.Sprint(uses), "--team", "payments").want(t, 0, "500 machines").stdout)
	must(t, err)

	var admitted, refused atomic.Int64
	var crowd sync.WaitGroup
	t.Cleanup(crowd.Wait)
	for i := range uses + 1 {
		seed, err := invite.NewSeed()
		must(t, err)
		crowd.Go(func() {
			_, err := token.Join(t.Context(), invite.Machine{ID: fmt.Sprint("laptop-", i), Seed: seed, Patience: 3 * time.Minute})
			switch {
			case errors.Is(err, invite.ErrSpent):
				refused.Add(1)
			case err != nil:
				t.Errorf("laptop %d: %v", i, err)
			case admitted.Add(1) == uses/4:
				_ = centre.Process.Kill() // Wait tells whether it ended
			}
		})
	}
	testenv.Eventually(t, "a quarter to join", func() bool { return admitted.Load() >= uses/4 })
	_ = centre.Wait()
	t.Logf("%d had joined when the centre was killed", admitted.Load())
	startUp(t, host, data, "--fleet", address)
	crowd.Wait()

	if admitted.Load() != uses || refused.Load() != 1 {
		t.Errorf("%d joined and %d were refused", admitted.Load(), refused.Load())
	}
	run(t, "invite", "list", "--data", data, "--format", "csv").want(t, 0, token.ID+",spent,payments,false,500,500")
	machines := run(t, "invite", "machines", token.ID, "--data", data, "--format", "csv").want(t, 0).stdout
	if n := strings.Count(machines, "laptop-"); n != uses {
		t.Errorf("the centre lists %d machines", n)
	}
}

func TestAnAdministratorManagesAClustersTokens(t *testing.T) {
	testenv.Binary(t)
	cluster := fleettest.NewCluster(t, 3)
	keys := func(args ...string) ran { return run(t, append(args, "--keys", cluster.KeysDir)...) }
	keys("invite").want(t, 2, "--nats")
	keys("invite", "--expires", "soon").want(t, 2, "--expires")
	keys("invite", "--uses", "0").want(t, 2, "--uses")
	keys("invite", "--ephemeral", "--uses", "3").want(t, 2, "leave --uses out")
	keys("invite", "--team", "a\nb").want(t, 2, "--team")
	run(t, "invite").want(t, 2, "up --fleet", "--keys")

	printed := keys("invite", "--nats", cluster.URL(), "--nats-ca", cluster.CAFile, "--address", "tls://nats.example.com:4222").
		want(t, 0, "1 machine at tls://nats.example.com:4222", "Nothing at the centre answers").stdout
	token, err := invite.Parse(printed)
	must(t, err)
	if strings.Count(printed, "\n") != 1 {
		t.Errorf("the token is not alone on its line: %s", printed)
	}

	// From here on the folder knows the way.
	keys("enroll", "server-1", "--team", "ops", "--out", filepath.Join(t.TempDir(), "creds")).want(t, 0)
	keys("revoke", "server-1").want(t, 0, "3 of 3 nodes")
	keys("invite", "machines", "--format", "csv").want(t, 0, "server-1,ops,,", ",true")
	if cut := keys("invite", "revoke", printed[:200]).want(t, 2, "no such token"); strings.Contains(cut.stderr, printed[20:60]) {
		t.Error("the error quotes the token")
	}
	keys("invite", "revoke", printed).want(t, 0, "Revoked token "+token.ID)
	keys("invite", "list").want(t, 0, token.ID+" revoked")
}
