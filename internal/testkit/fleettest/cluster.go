// Package fleettest runs the centre's servers for tests, as real processes on
// the shipped configuration.
package fleettest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// Cluster is a NATS cluster with TLS and accounts. It has no streams until an
// ingester connects. Its methods are safe for concurrent use.
type Cluster struct {
	// CAFile signs the nodes' certificate, which is for localhost and 127.0.0.1,
	// so a proxy on loopback can stand before a node.
	CAFile      string
	KeysDir     string
	IngestCreds string

	t                 testing.TB
	dir               string
	certFile, keyFile string
	nodes             []*natsNode
	// routes is nil where the nodes reach each other directly.
	routes *routes
}

type natsNode struct {
	dir                    string
	client, route, monitor string

	mu      sync.Mutex
	process *exec.Cmd
}

// NewCluster starts the nodes, and waits until JetStream has a leader that
// knows them all. They end with the test.
func NewCluster(t testing.TB, nodes int) *Cluster {
	t.Helper()
	return Setup{Nodes: nodes}.Start(t)
}

// Setup describes a cluster that NewCluster's defaults don't fit.
type Setup struct {
	Nodes int
	// Cuttable leads the routes between nodes through proxies, for Cut.
	Cuttable bool
	// InitKeys writes the keys folder. By default this version's code does.
	InitKeys func(dir string) error
	// CAFile, CertFile and KeyFile are the nodes' TLS files. By default new ones are made.
	CAFile, CertFile, KeyFile string
}

// Start is NewCluster with this setup.
func (s Setup) Start(t testing.TB) *Cluster {
	t.Helper()
	if s.Nodes > 1 {
		testenv.Slow(t, "starts a NATS cluster")
	}
	if s.InitKeys == nil {
		s.InitKeys = func(dir string) error { return access.Keys(dir).Init() }
	}
	c := &Cluster{t: t, dir: t.TempDir()}
	c.KeysDir = filepath.Join(c.dir, "keys")
	c.IngestCreds = filepath.Join(c.KeysDir, access.IngestCreds)
	c.CAFile = cmp.Or(s.CAFile, filepath.Join(c.dir, "ca.pem"))
	c.certFile = cmp.Or(s.CertFile, filepath.Join(c.dir, "node.pem"))
	c.keyFile = cmp.Or(s.KeyFile, filepath.Join(c.dir, "node.key"))
	c.must(s.InitKeys(c.KeysDir))
	c.must(writeNodeCertificates(c.dir))
	for _, file := range []string{c.shippedConfig(), filepath.Join(c.KeysDir, access.ServerConfig)} {
		data, err := os.ReadFile(file)
		c.must(err)
		c.must(os.WriteFile(filepath.Join(c.dir, filepath.Base(file)), data, 0o600))
	}
	addresses := freeAddresses(t, 3*s.Nodes)
	for i := range s.Nodes {
		node := &natsNode{dir: filepath.Join(c.dir, fmt.Sprint("nats-", i)), client: addresses[3*i], route: addresses[3*i+1], monitor: addresses[3*i+2]}
		c.must(os.Mkdir(node.dir, 0o700))
		c.nodes = append(c.nodes, node)
	}
	if s.Cuttable {
		c.routes = c.proxyRoutes()
	}
	t.Cleanup(func() {
		for i := range c.nodes {
			c.Kill(i)
			if t.Failed() {
				t.Logf("the end of NATS node %d's log:\n%s", i, c.logTail(i))
			}
		}
	})
	for i := range c.nodes {
		c.Start(i)
	}
	// A node loads an account on first use, and meanwhile may answer that it
	// has no JetStream. An ingester retries; a test should not have to.
	for _, url := range c.URLs() {
		c.await(url+" to accept the ingesters", func() bool {
			conn, err := nats.Connect(url, c.Options(c.IngestCreds)...)
			if err == nil {
				conn.Close()
			}
			return err == nil
		})
	}
	c.WaitHealthy()
	return c
}

// URLs returns the nodes' addresses, in order.
func (c *Cluster) URLs() []string {
	var urls []string
	for _, node := range c.nodes {
		urls = append(urls, "tls://"+node.client)
	}
	return urls
}

// URL returns every node's address, as --nats takes them.
func (c *Cluster) URL() string { return strings.Join(c.URLs(), ",") }

// Enroll returns the path of a new credentials file for a collector.
func (c *Cluster) Enroll(id string) string {
	c.t.Helper()
	file := filepath.Join(c.t.TempDir(), id+".creds")
	c.must(access.Keys(c.KeysDir).Enroll(id, file))
	return file
}

// Options returns the options that connect with a credentials file.
func (c *Cluster) Options(credsFile string) []nats.Option {
	c.t.Helper()
	options, err := bus.Security{CredsFile: credsFile, CAFile: c.CAFile}.Options()
	c.must(err)
	return options
}

// Kill ends a node as kill -9 does, if it runs, and waits for that.
func (c *Cluster) Kill(i int) {
	node := c.nodes[i]
	node.mu.Lock()
	defer node.mu.Unlock()
	if node.process != nil {
		_ = node.process.Process.Kill() // it may have ended by itself
		_ = node.process.Wait()
		node.process = nil
	}
}

// Reload tells a running node to read its configuration and certificate again.
func (c *Cluster) Reload(i int) {
	c.t.Helper()
	node := c.nodes[i]
	node.mu.Lock()
	defer node.mu.Unlock()
	c.must(node.process.Process.Signal(syscall.SIGHUP))
}

// Start starts a node, unless it runs, on its own ports and data. It returns
// once the node listens, which is before it has caught up.
func (c *Cluster) Start(i int) {
	c.t.Helper()
	node := c.nodes[i]
	node.mu.Lock()
	defer node.mu.Unlock()
	if node.process != nil {
		return
	}
	self, err := os.Executable()
	c.must(err)
	log, err := os.OpenFile(filepath.Join(node.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	c.must(err)
	defer log.Close()
	process := exec.Command(self)
	process.Env = append(os.Environ(), c.variables(node)...)
	process.Stdout, process.Stderr = log, log
	_, err = process.StdinPipe() // closes when the test's process ends, however it does
	c.must(err)
	c.must(process.Start())
	node.process = process
	c.await(fmt.Sprintf("NATS node %d to listen", i), func() bool {
		conn, err := net.DialTimeout("tcp", node.client, time.Second)
		return err == nil && conn.Close() == nil
	})
}

// WaitHealthy waits until every node has caught up and is known to the leader.
func (c *Cluster) WaitHealthy() {
	c.t.Helper()
	c.await("the NATS cluster to be healthy", func() bool {
		led := len(c.nodes) == 1
		for _, node := range c.nodes {
			var state struct {
				Meta struct{ Replicas []struct{ Current bool } } `json:"meta_cluster"`
			}
			if !node.get("/healthz", &struct{}{}) || !node.get("/jsz", &state) {
				return false
			}
			followers := state.Meta.Replicas
			led = led || len(followers) == len(c.nodes)-1 && !slices.Contains(followers, struct{ Current bool }{false})
		}
		return led
	})
}

func (n *natsNode) get(route string, into any) bool {
	client := http.Client{Timeout: 5 * time.Second}
	response, err := client.Get("http://" + n.monitor + route)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(response.Body).Decode(into) == nil
}

func (c *Cluster) variables(node *natsNode) []string {
	var routes []string
	for _, other := range c.nodes {
		routes = append(routes, `"tls://`+c.routeAddress(node, other)+`"`)
	}
	variables := []string{natsConfigVariable + "=" + filepath.Join(c.dir, "nats.conf"), "NATS_ROUTES=[" + strings.Join(routes, ",") + "]"}
	if c.routes != nil {
		variables = append(variables, natsAdvertiseVariable+"="+c.routes.deadEnd)
	}
	for name, value := range map[string]string{
		"NAME": filepath.Base(node.dir), "LISTEN": node.client, "ROUTE_LISTEN": node.route, "MONITOR": node.monitor,
		"STORE_DIR": node.dir, "RESOLVER_DIR": filepath.Join(node.dir, "accounts"),
		"TLS_CERT": c.certFile, "TLS_KEY": c.keyFile, "TLS_CA": c.CAFile,
	} {
		variables = append(variables, "NATS_"+name+"='"+value+"'")
	}
	return variables
}

func (c *Cluster) shippedConfig() string {
	for dir := natsSearchStart; ; dir = filepath.Dir(dir) {
		file := filepath.Join(dir, "deploy", "nats", "nats.conf")
		if _, err := os.Stat(file); err == nil {
			return file
		} else if dir == filepath.Dir(dir) {
			c.t.Fatalf("no deploy/nats/nats.conf above %s", natsSearchStart)
		}
	}
}

func (c *Cluster) logTail(i int) []byte {
	data, _ := os.ReadFile(filepath.Join(c.nodes[i].dir, "log"))
	return data[max(0, len(data)-2000):]
}

func (c *Cluster) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatal("gave up waiting for " + what)
		}
	}
}

func (c *Cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
