package desk

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestJoining(t *testing.T) {
	t.Parallel()
	f := fleetOn(t, fleettest.NewCluster(t, 3))
	early := f.token(t, Terms{Uses: 1})
	wantRefusal(t, early, invite.Machine{ID: "early", Seed: newMachine(t, "").Seed}, invite.ErrNoDesk)
	if f.admin.DeskAnswers(t.Context()) || f.admin.Upgraded {
		t.Error("a new cluster has a desk, or needed an upgrade")
	}
	f.openDesk(t)
	f.openDesk(t)
	testenv.Eventually(t, "a desk to answer", func() bool { return f.admin.DeskAnswers(t.Context()) })

	t.Run("a repeat takes no use, even of a spent token", func(t *testing.T) {
		token, a := f.token(t, Terms{Uses: 2, Team: "payments"}), newMachine(t, "a")
		f.wantDelivery(t, joined(t, token, a))
		joined(t, token, a)
		f.wantUsed(t, token, 1)
		joined(t, token, newMachine(t, "b"))
		wantRefusal(t, token, newMachine(t, "c"), invite.ErrSpent)
		joined(t, token, a)
		f.wantUsed(t, token, 2)

		// Another team's token does not move it.
		if again, err := f.token(t, Terms{Uses: 1, Team: "search"}).Join(t.Context(), a); err != nil || again.Team != "payments" {
			t.Errorf("got the team %q, %v", again.Team, err)
		}
	})

	t.Run("an id belongs to its first owner", func(t *testing.T) {
		f.Enroll("enrolled-before")
		token := f.token(t, Terms{Uses: 5})
		f.Enroll("enrolled-after")
		_, err := f.admin.Reserve(t.Context(), "enrolled-after", "")
		noError(t, err)
		joined(t, token, newMachine(t, "first"))
		for _, id := range []string{"first", "enrolled-before", "enrolled-after", hostID} {
			wantRefusal(t, token, newMachine(t, id), invite.ErrIDTaken)
		}
		f.wantUsed(t, token, 1)
	})

	t.Run("the desk goes by its record, not by the token's text", func(t *testing.T) {
		token := f.token(t, Terms{Uses: 5, Team: "payments"})
		token.Team = "search"
		if got, err := token.Join(t.Context(), newMachine(t, "edited")); err != nil || got.Team != "payments" {
			t.Errorf("got the team %q, %v", got.Team, err)
		}
		// As ephemeral, the client leaves the id unchecked.
		token.Ephemeral = true
		for _, id := range []string{"", "*", "a.b", schema.EphemeralPrefix + "mine"} {
			wantRefusal(t, token, newMachine(t, id), invite.ErrBadRequest)
		}
		f.wantUsed(t, token, 1)
	})

	t.Run("expiry", func(t *testing.T) {
		for _, ago := range []time.Duration{time.Second, 48 * time.Hour} {
			wantRefusal(t, f.token(t, Terms{Uses: 1, Expires: time.Now().Add(-ago)}), newMachine(t, "late"), invite.ErrExpired)
		}
	})

	t.Run("a revoked token admits nobody, and its machines stay", func(t *testing.T) {
		token := f.token(t, Terms{Uses: 5})
		creds := joined(t, token, newMachine(t, "stays"))
		revoked, done, err := f.admin.RevokeInvite(t.Context(), token.ID)
		if err != nil || revoked.Used != 1 || revoked.State(time.Now()) != "revoked" || len(done.Confirmed) != 3 {
			t.Fatalf("got %+v, %+v, %v", revoked, done, err)
		}
		wantRefusal(t, token, newMachine(t, "refused"), invite.ErrRevoked)
		f.wantDelivery(t, creds)
	})

	t.Run("a revoked machine keeps its id, and returns only by enroll", func(t *testing.T) {
		token, m := f.token(t, Terms{Uses: 5, Team: "payments"}), newMachine(t, "lost")
		creds := joined(t, token, m)
		_, err := Revoke(t.Context(), f.centre, "lost")
		noError(t, err)
		f.wantShutOut(t, creds)
		wantRefusal(t, token, m, invite.ErrMachineRevoked)
		wantRefusal(t, token, newMachine(t, "lost"), invite.ErrIDTaken)

		f.wantDelivery(t, f.Enroll("lost"))
		if owner, err := f.admin.Reserve(t.Context(), "lost", ""); err != nil || owner.Revoked || owner.Team != "payments" {
			t.Errorf("got %+v, %v", owner, err)
		}
		wantRefusal(t, token, m, invite.ErrIDTaken)
		f.wantUsed(t, token, 1)

		if _, err := Revoke(t.Context(), f.centre, "mistyped"); err == nil {
			t.Error("an unknown id was revoked")
		}
		joined(t, token, newMachine(t, "mistyped"))
	})

	t.Run("a machine that the centre has forgotten is revoked while it is connected", func(t *testing.T) {
		token := f.token(t, Terms{Uses: 5})
		forgotten, bystander := joined(t, token, newMachine(t, "forgotten")), joined(t, token, newMachine(t, "bystander"))
		for id, creds := range map[string]string{"forgotten": forgotten, "bystander": bystander} {
			publisher, err := bus.NewPublisher(f.URL(), id, silent, f.Options(creds)...)
			noError(t, err)
			t.Cleanup(publisher.Close)
			noError(t, publisher.Publish(t.Context(), id, []byte("{}")))
		}
		noError(t, f.admin.records.Purge(t.Context(), machinePrefix+"forgotten"))
		if done, err := Revoke(t.Context(), f.centre, "forgotten"); err != nil || done.Credentials != 1 {
			t.Fatalf("got %+v, %v", done, err)
		}
		f.wantShutOut(t, forgotten)
		f.wantDelivery(t, bystander)
	})

	t.Run("runners share one credential, which ends with its token", func(t *testing.T) {
		token := f.token(t, Terms{Ephemeral: true, Team: "ci"})
		one, two := joined(t, token, invite.Machine{}), joined(t, token, newMachine(t, "ignored"))
		id, err := access.CollectorID(one)
		first, firstErr := os.ReadFile(one)
		second, secondErr := os.ReadFile(two)
		noError(t, errors.Join(err, firstErr, secondErr))
		if !schema.IsEphemeral(id) || string(first) != string(second) {
			t.Errorf("the runners are %s, with credentials that may differ", id)
		}
		f.wantDelivery(t, one)
		_, _, err = f.admin.RevokeInvite(t.Context(), token.ID)
		noError(t, err)
		f.wantShutOut(t, two)
		wantRefusal(t, token, invite.Machine{}, invite.ErrRevoked)
	})

	t.Run("a desk that dies between its two writes costs no use", func(t *testing.T) {
		token := f.token(t, Terms{Uses: 2})
		halfAdmit := func(m invite.Machine) {
			key, err := nkeys.FromSeed(m.Seed)
			noError(t, err)
			public, err := key.PublicKey()
			noError(t, err)
			record, revision, err := f.admin.loadInvite(t.Context(), token.ID)
			noError(t, err)
			record.Claim = &Enrolment{ID: m.ID, Key: public, Invite: token.ID, Use: record.Used + 1}
			_, err = swap(t.Context(), f.admin.records, invitePrefix+token.ID, record, revision)
			noError(t, err)
		}
		// Another token's holder gets the id before the claim is finished.
		halfAdmit(newMachine(t, "contested"))
		joined(t, early, newMachine(t, "contested"))
		f.wantUsed(t, token, 0)

		interrupted := newMachine(t, "interrupted")
		halfAdmit(interrupted)
		joined(t, token, newMachine(t, "next"))
		wantRefusal(t, token, newMachine(t, "third"), invite.ErrSpent)
		joined(t, token, interrupted)
		f.wantUsed(t, token, 2)
	})
}

// The node that leads the registry is killed in mid-run, and one of two desks stopped.
func TestACrowdJoinsExactlyAsOftenAsTheTokenAllows(t *testing.T) {
	const uses = 500
	f := fleetOn(t, fleettest.NewCluster(t, 3))
	stopDesk := f.openDesk(t)
	f.openDesk(t)
	token := f.token(t, Terms{Uses: uses})
	stream, err := f.admin.js.Stream(t.Context(), "KV_"+registryBucket)
	noError(t, err)
	var leader int
	_, err = fmt.Sscanf(stream.CachedInfo().Cluster.Leader, "nats-%d", &leader)
	noError(t, err)

	var admitted, refused atomic.Int64
	var crowd sync.WaitGroup
	t.Cleanup(crowd.Wait)
	for i := range uses + 1 {
		m := newMachine(t, fmt.Sprint("laptop-", i))
		m.Patience = 3 * time.Minute
		crowd.Go(func() {
			_, err := token.Join(t.Context(), m)
			switch {
			case errors.Is(err, invite.ErrSpent):
				refused.Add(1)
			case err != nil:
				t.Errorf("%s: %v", m.ID, err)
			default:
				admitted.Add(1)
			}
		})
	}
	testenv.Eventually(t, "a quarter to join", func() bool { return admitted.Load() >= uses/4 })
	f.Kill(leader)
	stopDesk()
	f.Start(leader)
	crowd.Wait()

	if admitted.Load() != uses || refused.Load() != 1 {
		t.Errorf("%d joined and %d were refused", admitted.Load(), refused.Load())
	}
	f.wantUsed(t, token, uses)
	enrolments, err := f.admin.Enrolments(t.Context())
	noError(t, err)
	numbers := map[int]bool{}
	for _, enrolment := range enrolments {
		numbers[enrolment.Use] = true
	}
	if len(enrolments) != uses || len(numbers) != uses {
		t.Errorf("%d machines hold %d uses", len(enrolments), len(numbers))
	}
}
