package desk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

func (f *testFleet) push(t *testing.T, team, text string) Revision {
	t.Helper()
	revision, _, err := f.admin.PushPolicy(t.Context(), team, text, "", time.Now())
	noError(t, err)
	return revision
}

func contestFor(skill string) string { return "contests: {skill: " + skill + ", guard: deny}\n" }

// follower is a real collector, whose last heartbeat is noted on its way out.
type follower struct {
	*collector.Connection
	source         *collector.Collector
	creds, dataDir string
	heartbeat      schema.Heartbeat
}

func (f *testFleet) follower(t *testing.T, id, team string) *follower {
	m := testhome.New(t)
	l := &follower{creds: joined(t, f.token(t, Terms{Team: team, Uses: 1}), newMachine(t, id)), dataDir: t.TempDir()}
	var err error
	l.source, err = collector.New(collector.Config{
		Root: m.Root, Home: testhome.Home, DataDir: l.dataDir,
		// The team that it claims gets it nothing.
		Options: &collector.Options{ID: id, Destination: collector.Fleet, Team: "payments", Getenv: m.Host().Getenv},
	})
	noError(t, err)
	t.Cleanup(func() { noError(t, l.source.Close()) })
	l.Connection, err = l.source.Connect(collector.NATS{URL: f.URL(), CredsFile: l.creds, CAFile: f.CAFile})
	noError(t, err)
	t.Cleanup(l.Close)
	return l
}

func (l *follower) Publish(ctx context.Context, batchID string, data []byte) error {
	var envelope schema.Envelope
	if err := json.Unmarshal(data, &envelope); err != nil {
		return err
	}
	for _, update := range envelope.Machines {
		for _, heartbeat := range update.Heartbeats {
			l.heartbeat = heartbeat
		}
	}
	return l.Connection.Publish(ctx, batchID, data)
}

// await runs the collector until it holds those texts, with that trouble.
func (l *follower) await(t *testing.T, trouble string, texts ...string) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprintf("the policy %q with trouble %q", texts, trouble), func() bool {
		if l.source.Flush(t.Context(), l) != nil {
			return false
		}
		held, err := policy.ReadHeld(l.dataDir)
		noError(t, err)
		if l.heartbeat.Policy != held.Digest() || l.heartbeat.PolicyOffered != held.Offered {
			t.Fatalf("the heartbeat is %+v, and the machine holds %+v", l.heartbeat, held)
		}
		var got []string
		for _, version := range held.InForce() {
			got = append(got, version.Text)
		}
		return held.Trouble().Kind == trouble && strings.Join(got, "---") == strings.Join(texts, "---")
	})
}

func TestPolicies(t *testing.T) {
	t.Parallel()
	f := fleetOn(t, fleettest.NewCluster(t, 3))
	closeDesk := f.openDesk(t)
	payer, outsider := f.follower(t, "payer", "payments"), f.follower(t, "outsider", "web & apps")
	forAll, forPayments := contestFor("review"), contestFor("deploy")

	t.Run("a machine gets everyone's and its own team's", func(t *testing.T) {
		payer.await(t, "")
		f.push(t, "", forAll)
		f.push(t, "payments", forPayments)
		payer.await(t, "", forAll, forPayments)
		outsider.await(t, "", forAll)
		if beat := payer.heartbeat; !beat.PolicyAnswered || beat.Policy == "" || beat.Policy != beat.PolicyOffered {
			t.Errorf("the heartbeat is %+v", beat)
		}
	})

	t.Run("the text is sent only to a machine that lacks it", func(t *testing.T) {
		held, err := policy.ReadHeld(payer.dataDir)
		noError(t, err)
		publisher, err := bus.NewPublisher(f.URL(), "payer", silent, f.Options(payer.creds)...)
		noError(t, err)
		defer publisher.Close()
		answer, err := publisher.PolicyAsker(payer.creds)(t.Context(), pushed.Question{Tag: held.Tag})
		if err != nil || answer != (pushed.Answer{Unchanged: true}) {
			t.Errorf("got %+v, %v", answer, err)
		}
	})

	t.Run("a collector can't push, or read another team's policy or events", func(t *testing.T) {
		keys := "$KV." + registryBucket + "."
		f.wantDenied(t, outsider.creds, []string{
			keys + policyPrefix + audienceKey(""), keys + policyPrefix + audienceKey("web & apps"), keys + machinePrefix + "outsider",
			bus.PolicySubject("payer"), bus.InboxPrefix("payer") + ".x.y",
			"$JS.API.STREAM.MSG.GET.KV_" + registryBucket, "$JS.API.STREAM.MSG.GET." + bus.EventStream,
			"$JS.API.CONSUMER.CREATE." + bus.EventStream,
		}, []string{
			keys + policyPrefix + audienceKey("payments"), bus.AllPolicySubjects, bus.InboxPrefix("payer") + ".>",
			schema.AllSubjects, schema.Subject("outsider"),
		})
	})

	t.Run("nor have the desk's answer stored as a policy", func(t *testing.T) {
		conn, err := bus.Dial(f.URL(), silent, f.Options(outsider.creds)...)
		noError(t, err)
		defer conn.Close()
		noError(t, conn.PublishRequest(bus.PolicySubject("outsider"), "$KV."+registryBucket+"."+policyPrefix+audienceKey(""), nil))
		noError(t, conn.Flush())
		outsider.await(t, "", forAll)
		if newest, err := f.admin.Policy(t.Context(), ""); err != nil || newest.Text != forAll {
			t.Errorf("everyone's policy is %+v, %v", newest, err)
		}
	})

	t.Run("one that can't be read leaves the last in force", func(t *testing.T) {
		f.push(t, "", "quotas: 3\n")
		outsider.await(t, policy.Unreadable, forAll)
		if beat := outsider.heartbeat; !beat.PolicyUnreadable || beat.Policy == beat.PolicyOffered {
			t.Errorf("the heartbeat is %+v", beat)
		}
	})

	t.Run("each rollback undoes one push, down to none", func(t *testing.T) {
		for _, texts := range [][]string{{forAll, forPayments}, {forPayments}} {
			_, err := f.admin.RollBackPolicy(t.Context(), "", "", time.Now())
			noError(t, err)
			payer.await(t, "", texts...)
		}
		outsider.await(t, "")
		if _, err := f.admin.RollBackPolicy(t.Context(), "", "", time.Now()); !errors.Is(err, ErrNoVersion) {
			t.Errorf("a rollback of nothing gave %v", err)
		}
	})

	t.Run("pushes at once are all kept", func(t *testing.T) {
		const team, pushes = "busy/team.*", 6
		var pushing sync.WaitGroup
		for i := range pushes {
			pushing.Go(func() {
				if _, _, err := f.admin.PushPolicy(t.Context(), team, contestFor(fmt.Sprint("s", i)), "", time.Now()); err != nil {
					t.Error(err)
				}
			})
		}
		pushing.Wait()
		history, err := f.admin.PolicyHistory(t.Context(), team)
		noError(t, err)
		texts := map[string]bool{}
		for _, revision := range history {
			texts[revision.Text] = true
		}
		teams, err := f.admin.PolicyTeams(t.Context())
		if len(texts) != pushes || len(teams) != 2 || err != nil {
			t.Errorf("%d texts, teams %q, %v", len(texts), teams, err)
		}
		if again := f.push(t, team, history[0].Text); again.Number != pushes {
			t.Errorf("the same text became version %d", again.Number)
		}
	})

	t.Run("the two longest policies fit in one answer", func(t *testing.T) {
		longest := "#" + strings.Repeat("x", maxPolicyBytes-3)
		f.push(t, "", longest)
		f.push(t, "web & apps", longest)
		outsider.await(t, "", longest, longest)
		if _, _, err := f.admin.PushPolicy(t.Context(), "", longest+"x", "", time.Now()); err == nil {
			t.Error("a longer one was pushed")
		}
		f.push(t, "", forAll)
	})

	t.Run("a centre without a desk, or without its state, lifts nothing", func(t *testing.T) {
		payer.await(t, "", forAll, forPayments)
		closeDesk()
		payer.await(t, policy.Unanswered, forAll, forPayments)
		if payer.heartbeat.PolicyAnswered {
			t.Error("the heartbeat says that the centre answered")
		}
		noError(t, f.admin.js.DeleteKeyValue(t.Context(), registryBucket))
		f.openDesk(t)
		payer.await(t, policy.Forgotten, forAll, forPayments)
	})
}
