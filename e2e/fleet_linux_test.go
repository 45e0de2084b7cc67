package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const usedSessions = "SELECT arrayStringConcat(arraySort(groupArray(session)), ' ') FROM uses"

func (c joinable) stop() {
	c.t.Helper()
	must(c.t, c.Process.Signal(os.Interrupt))
	must(c.t, c.Wait())
}

func (c joinable) restartOn(data string) joinable {
	return joinable{startUp(c.t, testhome.New(c.t), data, "--fleet", c.address), c.t, data, c.address}
}

func (c joinable) admin(args ...string) ran {
	c.t.Helper()
	return run(c.t, append(args, "--data", c.data)...)
}

// joined returns a machine that has joined, and has sent one session.
func joined(t *testing.T, token, session string) (laptop joiner, id string) {
	t.Helper()
	laptop = newJoiner(t, session)
	id = strings.TrimPrefix(joinedID(laptop.run("join", token, "--no-service").want(t, 0)), "Joined as ")
	laptop.run("collect", "--once").want(t, 0)
	return laptop, id
}

func (j joiner) work(session string) {
	testhome.NewClaude(session).Prompt("Go").Skill("deploy", ownDeploy).Save(j.Machine)
}

// awaitPolicy collects until the machine holds a policy with the text.
func (j joiner) awaitPolicy(text string) {
	j.t.Helper()
	testenv.Eventually(j.t, "a policy with "+text, func() bool {
		j.run("collect", "--once").want(j.t, 0)
		return strings.Contains(j.run("policy", "show", "--here").stdout, text)
	})
}

func policyAgainst(t *testing.T, rival string) string {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	must(t, os.WriteFile(file, []byte("contests:\n  - skill: deploy\n    rivals: ["+rival+"]\n    guard: deny\n"), 0o600))
	return file
}

func tool(t *testing.T, name string, args ...string) {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Env = append(cmd.Environ(), "PATH="+filepath.Dir(testenv.Binary(t))+":"+os.Getenv("PATH"), "HOME="+t.TempDir())
	finish(t, cmd).want(t, 0)
}

// The steps are those of docs/operations.md.
func TestFleetIsRestoredFromABackupAndCatchesUp(t *testing.T) {
	centre := startJoinable(t)
	token := centre.invite("--team", "payments", "--uses", "5")
	early, _ := joined(t, token, "a")
	centre.admin("policy", "push", policyAgainst(t, "first-rival")).want(t, 0)
	centre.await(usedSessions, "a")

	centre.stop()
	backup := filepath.Join(t.TempDir(), "centre.tar.gz")
	tool(t, "tar", "-czf", backup, "-C", centre.data, ".")
	centre = centre.restartOn(centre.data)

	// All of this is lost with the host.
	early.work("b")
	late, lateID := joined(t, token, "c")
	centre.admin("policy", "push", policyAgainst(t, "second-rival")).want(t, 0)
	early.awaitPolicy("second-rival")
	centre.await(usedSessions, "a b c")
	centre.stop()
	centre.admin("invite").want(t, 2, `Start "skilltail up --fleet`)
	must(t, os.RemoveAll(centre.data))

	restored := t.TempDir()
	tool(t, "tar", "-xzf", backup, "-C", restored)
	centre = centre.restartOn(restored)
	centre.await(usedSessions, "a")
	centre.admin("policy", "show").want(t, 0, "first-rival")

	// Both machines still deliver, and a resend fills the gap.
	for _, laptop := range []joiner{early, late} {
		laptop.run("collect", "--once", "--resend").want(t, 0)
	}
	centre.await(usedSessions, "a b c")

	// The newer policy stays in force until the next push.
	early.run("policy", "show", "--here").want(t, 0, "second-rival")
	centre.admin("policy", "push", policyAgainst(t, "third-rival")).want(t, 0)
	early.awaitPolicy("third-rival")

	// A machine that the backup lacks joins again under its id.
	late.run("join", centre.invite("--team", "payments"), "--no-service").want(t, 0, "Joined as "+lateID)
	centre.admin("revoke", lateID).want(t, 0)

	// The keys alone keep the credentials and the revocation.
	centre.stop()
	bare := t.TempDir()
	tool(t, "cp", "-R", filepath.Join(restored, "keys"), bare)
	centre = centre.restartOn(bare)
	early.run("collect", "--once", "--resend").want(t, 0)
	late.run("join", centre.invite(), "--no-service").want(t, 2, "Nothing was changed")
	centre.await(usedSessions, "a b")
}

func TestFleetsQueueIsFoundByItsDataFolder(t *testing.T) {
	centre := startJoinable(t)
	_, id := joined(t, centre.invite(), "a")
	centre.await(usedSessions, "a")
	centre.admin("dead-letters", "replay").want(t, 0, "replayed: 0")
	if erased := centre.admin("erase", id).want(t, 0); strings.Contains(erased.stderr, "without --nats") {
		t.Errorf("the queue was left out: %s", erased.stderr)
	}
}

func TestFleetsOwnHostIsToldThatItNeedsNoToken(t *testing.T) {
	centre, host := startJoinable(t), newJoiner(t, "a")
	join := []string{"join", centre.invite(), "--data", centre.data, "--no-service"}
	advice := host.unchangedBy(join...).want(t, 2, "centre's own machine")

	// What it advises for after a move works too.
	id := regexp.MustCompile(`enroll (\w+)`).FindStringSubmatch(advice.stderr)[1]
	creds := filepath.Join(t.TempDir(), "host.creds")
	centre.admin("enroll", id, "--out", creds).want(t, 0)
	host.run(append(join, "--creds", creds)...).want(t, 0, "Joined as "+id)
}

// The steps are those of docs/rollout.md.
func TestFleetMovesToAClusterWithNobodyEnrolledAgain(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("the Compose stack's setup needs openssl")
	}
	centre := startJoinable(t)
	token := centre.invite("--team", "payments", "--uses", "3")
	stays, _ := joined(t, token, "a")
	gone, goneID := joined(t, token, "b")
	centre.await(usedSessions, "a b")
	centre.admin("revoke", goneID).want(t, 0)
	centre.admin("policy", "push", policyAgainst(t, "first-rival"), "--team", "payments").want(t, 0)
	centre.admin("policy", "push", policyAgainst(t, "second-rival"), "--team", "payments").want(t, 0)
	dsn := testenv.ClickHouseDSN(t)
	centre.admin("move", "--clickhouse", dsn).want(t, 2, "stop it first")
	before := wholeTables(t, centre.db)
	centre.stop()
	leaveInQueue(t, centre.data, "queued")

	// Start the cluster on the keys and the authority, and copy the rest.
	secrets := takeOverKeys(t, filepath.Join(centre.data, "keys"))
	cluster := fleettest.Setup{
		Nodes:    3,
		InitKeys: func(dir string) error { return os.CopyFS(dir, os.DirFS(secrets+"keys")) },
		CAFile:   secrets + "ca.crt", CertFile: secrets + "nats.crt", KeyFile: secrets + "nats.key",
	}.Start(t)
	db := testenv.Migrated(t, dsn)
	centre.admin("move", "--clickhouse", dsn).want(t, 0, "Rows of history copied")
	if after := wholeTables(t, db); after != before {
		t.Errorf("the history has changed:\n got %s\nwant %s", after, before)
	}
	ingest := command(t, "ingest", "--nats", cluster.URL(), "--creds", cluster.IngestCreds, "--nats-ca", cluster.CAFile, "--clickhouse", dsn)
	ingest.Stderr = t.Output()
	must(t, ingest.Start())
	t.Cleanup(func() {
		_ = ingest.Process.Signal(os.Interrupt)
		_ = ingest.Wait()
	})
	for range 2 {
		centre.admin("move", "--nats", cluster.URL(), "--clickhouse", dsn).want(t, 0, "No machine needs to join again")
	}
	testenv.Forward(t, centre.address, strings.TrimPrefix(cluster.URLs()[0], "tls://"))
	admin := func(args ...string) ran {
		t.Helper()
		return run(t, slices.Concat(args, []string{"--keys", cluster.KeysDir, "--nats", cluster.URL(), "--nats-ca", cluster.CAFile})...)
	}

	// A machine delivers as before, and keeps its team and the policy's history.
	admin("policy", "rollback", "--team", "payments").want(t, 0)
	stays.work("c")
	stays.awaitPolicy("first-rival")

	// The token has its last use, and the revocation holds.
	joined(t, token, "d")
	newJoiner(t, "e").run("join", token, "--no-service").want(t, 2, "Nothing was changed")
	gone.run("join", token, "--no-service").want(t, 2, "revoked")
	testenv.Eventually(t, "each session once", func() bool { return testenv.Answer(t, db, usedSessions) == "[[a b c d queued]]" })

	// A late repeat undoes nothing.
	centre.admin("move", "--nats", cluster.URL()).want(t, 1, "keeps them")
	admin("policy", "show", "--team", "payments").want(t, 0, "first-rival")
}

// wholeTables returns every column of what the two machines have sent.
func wholeTables(t *testing.T, db *store.Store) (all string) {
	for _, view := range []string{"sessions", "uses", "shadows", "verdicts", "installs"} {
		all += testenv.Answer(t, db, "SELECT toString(tuple(*)) FROM "+view+" ORDER BY 1")
	}
	return all
}

// leaveInQueue adds a session that the stopped centre has taken and not yet stored.
func leaveInQueue(t *testing.T, data, session string) {
	server, err := embedded.StartNATS(filepath.Join(data, "nats"), testenv.Logger(t))
	must(t, err)
	defer server.Close()
	publisher, err := bus.NewPublisher(server.URL(), "laptop", testenv.Logger(t))
	must(t, err)
	defer publisher.Close()
	envelope, err := json.Marshal(testenv.Envelope(testenv.UseOf(session, "deploy")))
	must(t, err)
	must(t, publisher.Publish(t.Context(), session, envelope))
}

// takeOverKeys runs the Compose stack's setup in a copy, and returns its secrets folder with a slash.
func takeOverKeys(t *testing.T, keys string) string {
	checkout := t.TempDir()
	for _, dir := range []string{"deploy/nats", "deploy/clickhouse", "dashboards/grafana/clickhouse"} {
		must(t, os.CopyFS(filepath.Join(checkout, dir), os.DirFS(filepath.Join(testenv.ModuleDir(t), dir))))
	}
	stack := filepath.Join(checkout, "deploy", "compose")
	must(t, os.Mkdir(stack, 0o700))
	tool(t, "cp", filepath.Join(testenv.ModuleDir(t), "deploy", "compose", "setup"), stack)
	tool(t, "bash", stack+"/setup", "--from", keys)
	return stack + "/secrets/"
}
