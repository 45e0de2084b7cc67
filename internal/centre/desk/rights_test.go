package desk

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// wantDenied checks on every node that a credential may neither send to nor
// hear those subjects.
func (f *testFleet) wantDenied(t *testing.T, creds string, send, hear []string) {
	t.Helper()
	for _, url := range f.URLs() {
		denials := make(chan error, 64)
		conn, err := bus.Dial(url, silent, append(f.Options(creds), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denials <- err }))...)
		noError(t, err)
		denied := func(subject string, err error) {
			t.Helper()
			noError(t, err)
			select {
			case err := <-denials:
				if !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
					t.Fatalf("%s: %v", subject, err)
				}
			case <-time.After(20 * time.Second):
				t.Fatalf("%s was allowed", subject)
			}
		}
		for _, subject := range send {
			denied(subject, conn.Publish(subject, nil))
		}
		for _, subject := range hear {
			_, err := conn.SubscribeSync(subject)
			denied(subject, err)
		}
		conn.Close()
	}
}

// minted returns a credential that the desk's key has signed.
func minted(t *testing.T, signer access.Signer, edit func(*jwt.UserClaims)) string {
	user, userErr := nkeys.CreateUser()
	key, keyErr := nkeys.FromSeed([]byte(signer.Seed))
	noError(t, errors.Join(userErr, keyErr))
	public, publicErr := user.PublicKey()
	seed, seedErr := user.Seed()
	claims := jwt.NewUserClaims(public)
	claims.SetScoped(true)
	claims.Name, claims.IssuerAccount = "minted", signer.Account
	edit(claims)
	token, signErr := claims.Encode(key)
	creds, err := jwt.FormatUserConfig(token, seed)
	noError(t, errors.Join(publicErr, seedErr, signErr, err))
	return credsFile(t, creds)
}

func TestRights(t *testing.T) {
	t.Parallel()
	f := fleetOn(t, fleettest.NewCluster(t, 3))
	f.openDesk(t)
	token, other := f.token(t, Terms{Uses: 5}), f.token(t, Terms{Uses: 5})
	othersSubjects := []string{
		schema.Subject("a"), bus.PolicySubject("a"), bus.JoinSubject(other.ID), bus.InboxPrefix("a") + ".x.y", bus.JoinInboxPrefix(token.ID) + ".x",
		"$KV." + registryBucket + "." + signerKey, "$JS.API.STREAM.MSG.GET.KV_" + registryBucket, "$SYS.REQ.CLAIMS.UPDATE",
	}
	othersTraffic := []string{">", schema.AllSubjects, bus.AllJoinSubjects, bus.InboxPrefix("a") + ".>", bus.JoinInboxPrefix(other.ID) + ".*", "$KV.>", "_INBOX.>"}

	t.Run("a token can only ask to join", func(t *testing.T) {
		content, err := jwt.FormatUserConfig(token.JWT, []byte(token.Seed))
		noError(t, err)
		creds := credsFile(t, content)
		f.wantDenied(t, creds, append(othersSubjects, schema.Subject(token.ID)), append(othersTraffic, bus.JoinSubject(token.ID)))

		// It hears a fellow holder's answer, which is sealed.
		conn, err := bus.Dial(f.URL(), silent, f.Options(creds)...)
		noError(t, err)
		defer conn.Close()
		answers, err := conn.SubscribeSync(bus.JoinInboxPrefix(token.ID) + ".*")
		noError(t, err)
		fellow := newMachine(t, "fellow")
		var overheard *nats.Msg
		testenv.Eventually(t, "an answer to be overheard", func() bool {
			joined(t, token, fellow)
			overheard, err = answers.NextMsg(time.Second)
			return err == nil
		})
		if strings.Contains(string(overheard.Data), "jwt") {
			t.Errorf("overheard %s", overheard.Data)
		}

		// Nor can it have the desk's answer stored as an event.
		opener, err := nkeys.CreateCurveKeys()
		noError(t, err)
		sealTo, err := opener.PublicKey()
		noError(t, err)
		request := []byte(`{"seal_to":"` + sealTo + `"}`)
		noError(t, conn.PublishRequest(bus.JoinSubject(token.ID), schema.Subject("a"), request))
		noError(t, conn.PublishRequest(bus.JoinSubject(token.ID), bus.JoinInboxPrefix(token.ID)+".last", request))
		for overheard.Subject != bus.JoinInboxPrefix(token.ID)+".last" {
			overheard, err = answers.NextMsg(20 * time.Second)
			noError(t, err)
		}
		f.wantDelivery(t, f.Enroll("later"))
		if n, err := f.queue.CountOf(t.Context(), "a"); n != 0 || err != nil {
			t.Errorf("%d events were stored, %v", n, err)
		}
	})

	t.Run("a collector has only its own subjects", func(t *testing.T) {
		for _, creds := range []string{joined(t, token, newMachine(t, "b")), f.Enroll("c"), joined(t, f.token(t, Terms{Ephemeral: true}), invite.Machine{})} {
			f.wantDenied(t, creds, othersSubjects, othersTraffic)
			if credential, err := bus.ReadCredential(creds); err != nil || !credential.MayAskForPolicy() {
				t.Errorf("it can't ask for its policy: %v", err)
			}
		}
	})

	t.Run("the desk's key signs nothing wider than a collector", func(t *testing.T) {
		signer, _, err := load[access.Signer](t.Context(), f.admin.records, signerKey)
		noError(t, err)
		ingester, err := bus.ReadCredential(f.IngestCreds)
		noError(t, err)
		f.wantDelivery(t, minted(t, signer, func(*jwt.UserClaims) {}))
		for _, edit := range []func(*jwt.UserClaims){
			func(c *jwt.UserClaims) { c.Pub.Allow.Add(">") },
			func(c *jwt.UserClaims) { c.SetScoped(false) },
			func(c *jwt.UserClaims) { c.IssuerAccount = ingester.Claims.Issuer },
			func(c *jwt.UserClaims) { c.Name = ">" },
			func(c *jwt.UserClaims) { c.Name = "" },
		} {
			f.wantShutOut(t, minted(t, signer, edit))
		}
		for _, name := range []string{"minted", "*", "*.*"} {
			f.wantDenied(t, minted(t, signer, func(c *jwt.UserClaims) { c.Name = name }), othersSubjects, append(othersTraffic, bus.InboxPrefix("a")+".x.y"))
		}
	})
}

// initFirstRelease makes a keys folder as the first release did: with the events
// as the only service, and no key for the desk.
func initFirstRelease(t *testing.T, dir string) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		noError(t, err)
		return string(data)
	}
	noError(t, access.Keys(dir).Init())
	operator, err := nkeys.FromSeed([]byte(read("operator.nk")))
	noError(t, err)
	config := read(access.ServerConfig)
	for _, name := range []string{"centre.jwt", "collectors.jwt"} {
		account, err := jwt.DecodeAccountClaims(read(name))
		noError(t, err)
		account.Exports = slices.DeleteFunc(account.Exports, func(e *jwt.Export) bool { return e.Name != "events" })
		account.Imports = slices.DeleteFunc(account.Imports, func(i *jwt.Import) bool { return i.Name != "events" })
		account.SigningKeys = nil
		token, err := account.Encode(operator)
		noError(t, err)
		config = strings.Replace(config, read(name), token, 1)
		noError(t, os.WriteFile(filepath.Join(dir, name), []byte(token), 0o600))
	}
	noError(t, os.WriteFile(filepath.Join(dir, access.ServerConfig), []byte(config), 0o600))
	noError(t, os.Remove(filepath.Join(dir, "desk.nk")))
}

func TestAClusterOfTheFirstReleaseIsUpgradedInPlace(t *testing.T) {
	t.Parallel()
	cluster := fleettest.Setup{Nodes: 3, InitKeys: func(dir string) error {
		initFirstRelease(t, dir)
		return nil
	}}.Start(t)
	old, gone, later := cluster.Enroll("old"), cluster.Enroll("gone"), cluster.Enroll("later")
	_, err := Revoke(t.Context(), access.Centre{Keys: access.Keys(cluster.KeysDir), URLs: cluster.URL(), CAFile: cluster.CAFile}, "gone")
	noError(t, err)
	backup := t.TempDir()
	noError(t, os.CopyFS(backup, os.DirFS(cluster.KeysDir)))

	f := fleetOn(t, cluster)
	if again, err := f.centre.Upgrade(t.Context()); !f.admin.Upgraded || again || err != nil {
		t.Fatalf("upgraded %t, and again %t, %v", f.admin.Upgraded, again, err)
	}
	f.openDesk(t)
	token := f.token(t, Terms{Uses: 5})
	creds := joined(t, token, newMachine(t, "new"))
	wantRefusal(t, token, newMachine(t, "old"), invite.ErrIDTaken)
	wantRefusal(t, token, newMachine(t, "gone"), invite.ErrIDTaken)
	f.wantShutOut(t, gone)
	if owner, _, err := f.admin.Enrolment(t.Context(), "gone"); err != nil || !owner.Revoked {
		t.Errorf("got %+v, %v", owner, err)
	}

	// A folder from before the upgrade does not undo it.
	_, err = Revoke(t.Context(), access.Centre{Keys: access.Keys(backup), URLs: f.URL(), CAFile: f.CAFile}, "later")
	noError(t, err)
	f.wantShutOut(t, later)
	f.wantDelivery(t, creds)
	f.wantDelivery(t, old)
	joined(t, token, newMachine(t, "newer"))

	// Nor does the nodes' old configuration, when one starts again.
	f.Kill(0)
	f.Start(0)
	conn, err := bus.Dial(f.URLs()[0], silent, f.Options(creds)...)
	noError(t, err)
	conn.Close()
}
