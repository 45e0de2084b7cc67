package deploy_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// stack is what docker-compose config prints.
type stack struct {
	Services         map[string]service
	Secrets, Configs map[string]struct{ File string }
}

type service struct {
	Image            string
	Command          []string
	Environment      map[string]string
	Secrets, Configs []mount
	Volumes          []mount
	Healthcheck      struct{ Test []string }
	Ports            []struct {
		HostIP string `json:"host_ip"`
	}
}

type mount struct{ Type, Source, Target string }

// files maps each path that is mounted into a service to its source.
func (s stack) files(svc service) map[string]string {
	files := map[string]string{}
	for _, m := range svc.Secrets {
		if m.Target == "" {
			m.Target = path.Join("/run/secrets", m.Source)
		}
		files[m.Target] = s.Secrets[m.Source].File
	}
	for _, m := range svc.Configs {
		files[m.Target] = s.Configs[m.Source].File
	}
	for _, m := range svc.Volumes {
		if m.Type == "bind" {
			files[m.Target] = m.Source
		}
	}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyStack returns a copy of compose/ that has no secrets yet, with what it
// refers to around it, as a checkout with umask 077 has them. It puts skilltail on PATH.
func copyStack(t *testing.T) string {
	t.Helper()
	need(t, "bash", "openssl")
	t.Setenv("PATH", filepath.Dir(testenv.Binary(t))+":"+os.Getenv("PATH"))
	root := t.TempDir()
	for _, folder := range []string{"deploy/nats", "deploy/clickhouse", "dashboards/grafana"} {
		must(t, os.CopyFS(filepath.Join(root, folder), os.DirFS("../"+folder)))
	}
	run(t, "chmod", "-R", "go=", root)
	dir := filepath.Join(root, "deploy", "compose")
	must(t, os.Mkdir(dir, 0o755))
	for _, name := range []string{"compose.yaml", "setup"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(read(t, "compose/"+name)), 0o600))
	}
	return dir
}

// setUpStack runs setup in a copy, and returns its folder and what Compose makes of it.
func setUpStack(t *testing.T, args ...string) (dir string, s stack) {
	t.Helper()
	need(t, "docker-compose")
	dir = copyStack(t)
	run(t, "bash", append([]string{dir + "/setup"}, args...)...)
	must(t, json.Unmarshal(run(t, "docker-compose", "-f", dir+"/compose.yaml", "config", "--format", "json"), &s))
	return dir, s
}

// wantReadableByAll checks a mounted file, or a folder and all that is in it.
func wantReadableByAll(t *testing.T, source string) {
	t.Helper()
	must(t, filepath.Walk(source, func(name string, info os.FileInfo, err error) error {
		if err == nil && (info.Mode()&0o004 == 0 || info.IsDir() && info.Mode()&0o001 == 0) {
			t.Errorf("a container's user can't read %s, at %s", name, info.Mode())
		}
		return err
	}))
}

func TestComposeStackHasWhatItsServicesNeed(t *testing.T) {
	_, s := setUpStack(t)
	var commands, nodes []string
	for name, svc := range s.Services {
		files := s.files(svc)
		for _, source := range files {
			wantReadableByAll(t, source)
		}
		for _, port := range svc.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s is published beyond loopback by default", name)
			}
		}
		switch image, _, _ := strings.Cut(svc.Image, ":"); image {
		case "skilltail":
			commands = append(commands, svc.Command[0])
			checkCommand(t, svc.Command)
			for _, file := range filesIn(svc.Command) {
				if files[file] == "" {
					t.Errorf("%s reads %s, which is not mounted", name, file)
				}
			}
		case "nats":
			options := natsOptions(t, svc, files)
			nodes = append(nodes, options.ServerName)
			if options.TLSConfig == nil || len(options.TrustedOperators) == 0 || len(options.Routes) != 3 || options.HTTPHost != "127.0.0.1" {
				t.Errorf("%s lacks TLS, an operator, its routes or a private monitor", name)
			}
		case "grafana/grafana":
			for word := range strings.FieldsSeq(read(t, files["/etc/grafana/provisioning"]+"/datasources/skilltail.yaml")) {
				if variable, ok := strings.CutPrefix(word, "$"); ok && svc.Environment[variable] == "" {
					t.Errorf("Grafana lacks %s", variable)
				}
			}
		}
	}
	slices.Sort(commands)
	slices.Sort(nodes)
	if got := strings.Join(append(commands, nodes...), " "); got != "ingest migrate serve nats-1 nats-2 nats-3" {
		t.Errorf("the stack runs %s", got)
	}
}

func TestHealthChecksPassBehindAProxy(t *testing.T) {
	need(t, "busybox", "wget")
	_, s := setUpStack(t)
	healthy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer healthy.Close()
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	t.Setenv("http_proxy", proxy.URL)
	t.Setenv("no_proxy", "")
	for name, svc := range s.Services {
		if name == "migrate" {
			continue
		}
		check := svc.Healthcheck.Test
		args := slices.Concat(check[slices.Index(check, "wget"):len(check)-1], []string{healthy.URL})
		// Only ClickHouse's image has GNU's wget.
		if name != "clickhouse" {
			args = slices.Insert(args, 0, "busybox")
		}
		run(t, args[0], args[1:]...)
	}
}

func TestComposeCapsTheStream(t *testing.T) {
	for variable, want := range map[string]string{"": "--stream-bytes=2GB", "20GB": "--stream-bytes=20GB"} {
		t.Setenv("STREAM_BYTES", variable)
		_, s := setUpStack(t)
		if command := s.Services["ingest"].Command; !slices.Contains(command, want) {
			t.Errorf("no %s in %s", want, command)
		}
	}
}

// Whatever the signal, Docker takes a container that it killed for one stopped by
// hand, and doesn't start it after a reboot.
func TestNothingAdvisesDockerKill(t *testing.T) {
	advice := regexp.MustCompile(`docker (compose )?kill -`)
	for _, path := range []string{"compose/setup", "compose/smoke", "../docs/deploy.md"} {
		if advice.MatchString(read(t, path)) {
			t.Errorf("%s signals a container through Docker; use exec and kill", path)
		}
	}
}

// natsOptions has NATS read a node's configuration, with a folder for the container's root.
func natsOptions(t *testing.T, node service, files map[string]string) *server.Options {
	t.Helper()
	root := t.TempDir()
	for target, source := range files {
		must(t, os.MkdirAll(root+path.Dir(target), 0o700))
		must(t, os.WriteFile(root+target, []byte(read(t, source)), 0o600))
	}
	for name, value := range node.Environment {
		if path.IsAbs(value) {
			value = root + value
		}
		t.Setenv(name, value)
	}
	options, err := server.ProcessConfigFile(root + node.Command[len(node.Command)-1])
	must(t, err)
	return options
}

func TestSetupAgainAddsHostsAndKeepsSecrets(t *testing.T) {
	dir := copyStack(t)
	secrets := dir + "/secrets/"
	lasting := func() string {
		return read(t, secrets+"admin-dsn") + read(t, secrets+"nats-auth.conf") + read(t, secrets+"ca.crt")
	}
	run(t, "bash", dir+"/setup", "nats.example.com", "192.0.2.1")
	before := lasting()
	run(t, "bash", dir+"/setup", "2001:db8::1")
	if lasting() != before {
		t.Error("the second run replaced a secret")
	}
	if info, err := os.Stat(secrets); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("secrets/ is not private: %v, %v", info, err)
	}

	pair, err := tls.LoadX509KeyPair(secrets+"nats.crt", secrets+"nats.key")
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, secrets+"ca.crt")))
	for _, host := range []string{"localhost", "nats-2", "nats.example.com", "192.0.2.1", "2001:db8::1"} {
		for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
			if _, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, KeyUsages: []x509.ExtKeyUsage{usage}}); err != nil {
				t.Errorf("%s: %v", host, err)
			}
		}
	}

	out, err := exec.CommandContext(t.Context(), "bash", dir+"/setup", "nats.example.com:4222").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "no scheme or port") {
		t.Errorf("a host with a port gave %v: %s", err, out)
	}
}
