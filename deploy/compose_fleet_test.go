package deploy_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/authority"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// startNodes runs the stack's NATS nodes as processes, on the files that setup made.
func startNodes(t *testing.T, secrets string) *fleettest.Cluster {
	return fleettest.Setup{
		Nodes: 3, CAFile: secrets + "/ca.crt", CertFile: secrets + "/nats.crt", KeyFile: secrets + "/nats.key",
		InitKeys: func(dir string) error {
			run(t, "mkdir", dir)
			run(t, "cp", secrets+"/"+access.ServerConfig, secrets+"/"+access.IngestCreds, dir)
			return nil
		},
	}.Start(t)
}

// startIngester runs the stack's own command line on the files that it mounts.
// Only the addresses differ.
func startIngester(t *testing.T, s stack, cluster *fleettest.Cluster, dsn string) {
	files := s.files(s.Services["ingest"])
	must(t, os.WriteFile(files["/run/secrets/admin-dsn"], []byte(dsn), 0o600))
	addresses := map[string]string{"--nats": cluster.URL(), "--listen": "127.0.0.1:0"}
	var args []string
	for _, arg := range s.Services["ingest"].Command {
		flag, value, _ := strings.Cut(arg, "=")
		if local := addresses[flag] + files[value]; local != "" {
			arg = flag + "=" + local
		}
		args = append(args, arg)
	}
	ingester := exec.Command(testenv.Binary(t), args...)
	ingester.Env, ingester.Stderr = []string{"HOME=" + t.TempDir()}, t.Output()
	must(t, ingester.Start())
	t.Cleanup(func() {
		_ = ingester.Process.Kill()
		_ = ingester.Wait()
	})
}

// skilltail runs the program in an empty home.
func skilltail(t *testing.T, args ...string) string {
	t.Helper()
	return string(run(t, "env", append([]string{"-i", "HOME=" + t.TempDir(), testenv.Binary(t)}, args...)...))
}

func TestComposeStackAdmitsALaptopAndGivesItAPolicy(t *testing.T) {
	dir, s := setUpStack(t)
	secrets, dsn := dir+"/secrets", testenv.ClickHouseDSN(t)
	cluster := startNodes(t, secrets)
	startIngester(t, s, cluster, dsn)

	scratch := t.TempDir()
	must(t, os.WriteFile(scratch+"/policy.yaml", []byte("contests: [{skill: deploy, rivals: ship}]\n"), 0o600))
	token := skilltail(t, "invite", "--keys", secrets+"/keys", "--nats", cluster.URL(), "--nats-ca", secrets+"/ca.crt")
	skilltail(t, "policy", "push", scratch+"/policy.yaml", "--keys", secrets+"/keys")

	m := testhome.New(t)
	m.Skill(testhome.Repo+"/.claude/skills/deploy", "With review.")
	m.Skill(testhome.Home+"/.claude/skills/ship", "Without.")
	testhome.NewClaude("s").Prompt("Go").Skill("ship", testhome.Home+"/.claude/skills/ship").Save(m)
	laptop := append(m.Flags(), "--data", scratch+"/data", "--config", scratch+"/config.yaml")
	skilltail(t, append([]string{"join", strings.TrimSpace(token), "--wait", "1m", "--no-service", "--no-hook"}, laptop...)...)
	db := testenv.Migrated(t, dsn)
	testenv.Eventually(t, "the pushed policy's verdict", func() bool {
		skilltail(t, append([]string{"collect", "--once"}, laptop...)...)
		return testenv.Answer(t, db, "SELECT session FROM verdicts") == "[[s]]"
	})
}

func TestNodesTakeARenewedCertificateOnASignal(t *testing.T) {
	dir, _ := setUpStack(t)
	cluster := startNodes(t, dir+"/secrets")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, cluster.CAFile)))
	answersToNewName := func(url string) bool {
		conn, err := nats.Connect(url, nats.UserCredentials(cluster.IngestCreds), nats.Secure(&tls.Config{RootCAs: roots, ServerName: "new.example.com"}))
		conn.Close()
		return err == nil
	}
	run(t, "bash", dir+"/setup", "new.example.com")
	for i, url := range cluster.URLs() {
		if answersToNewName(url) {
			t.Errorf("node %d has the certificate before the signal", i)
		}
		cluster.Reload(i)
		testenv.Eventually(t, "the new certificate", func() bool { return answersToNewName(url) })
	}
	cluster.WaitHealthy()
}

func TestSetupTakesOverTheKeysOfOneHost(t *testing.T) {
	keys := access.Keys(filepath.Join(t.TempDir(), "keys"))
	creds := filepath.Join(t.TempDir(), "ann.creds")
	must(t, keys.Init())
	must(t, keys.Enroll("ann", creds))
	must(t, authority.Create(string(keys), time.Now()))
	must(t, os.WriteFile(filepath.Join(string(keys), "addresses"), []byte("old.example.com:4222\n[2001:db8::1]:4222\n"), 0o600))

	dir, _ := setUpStack(t, "--from", string(keys))
	pair, err := tls.LoadX509KeyPair(dir+"/secrets/nats.crt", dir+"/secrets/nats.key")
	must(t, err)
	must(t, pair.Leaf.VerifyHostname("old.example.com"))
	must(t, pair.Leaf.VerifyHostname("2001:db8::1"))
	cluster := startNodes(t, dir+"/secrets")
	conn, err := nats.Connect(cluster.URL(), nats.UserCredentials(creds), nats.RootCAs(filepath.Join(string(keys), authority.CertificateFile)))
	must(t, err)
	conn.Close()

	for from, want := range map[string]string{string(keys): "has keys already", t.TempDir(): "needs the folder"} {
		out, err := exec.CommandContext(t.Context(), "bash", dir+"/setup", "--from", from).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("got %v, want %q in: %s", err, want, out)
		}
	}
}
