package fleettest

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

// ShardCluster is the cluster's name in the shipped configuration.
const ShardCluster = "skilltail"

// Shards is ClickHouse engines that form one cluster. TestMain must call
// testenv.Main.
type Shards struct {
	t              testing.TB
	engines        []*embedded.Engine
	readerPassword string
}

// NewShards starts n shards on the configuration in deploy/clickhouse, and
// migrates them. They stop with the test.
func NewShards(t testing.TB, n int) *Shards {
	t.Helper()
	s := &Shards{t: t, readerPassword: rand.Text()}
	addresses := freeAddresses(t, n)
	cluster := s.clusterXML(addresses)
	for _, address := range addresses {
		dir := t.TempDir()
		// The engine merges NAME.d into its own NAME.xml.
		for name, text := range map[string]string{
			"server.d/skilltail.xml": s.shipped("config.d/skilltail.xml"),
			"server.d/cluster.xml":   cluster,
			"users.d/reader.xml": regexp.MustCompile(`<password_sha256_hex .*/>`).ReplaceAllLiteralString(s.shipped("reader.xml"),
				fmt.Sprintf("<password_sha256_hex>%x</password_sha256_hex>", sha256.Sum256([]byte(s.readerPassword)))),
		} {
			path := filepath.Join(dir, name)
			s.must(os.MkdirAll(filepath.Dir(path), 0o700))
			s.must(os.WriteFile(path, []byte(text), 0o600))
		}
		engine, err := embedded.StartEngine(t.Context(), embedded.EngineConfig{Dir: dir, Library: testenv.Library(t), Address: address, Logger: testenv.Logger(t)})
		s.must(err)
		t.Cleanup(engine.Close)
		s.engines = append(s.engines, engine)
	}
	s.must(store.MigrateNodes(t.Context(), s.Stores(), store.Layout{Cluster: ShardCluster}))
	return s
}

// DSNs returns each shard's DSN. Any one of them reads and writes all shards.
func (s *Shards) DSNs() (dsns []string) {
	for _, engine := range s.engines {
		dsns = append(dsns, engine.DSN(store.DefaultDatabase))
	}
	return dsns
}

// ReaderDSN returns the DSN of the read-only user on the first shard.
func (s *Shards) ReaderDSN() string {
	dsn, err := url.Parse(s.DSNs()[0])
	s.must(err)
	dsn.User = url.UserPassword("grafana", s.readerPassword)
	return dsn.String()
}

// Stores opens a store on each shard, until the test ends.
func (s *Shards) Stores() (nodes []*store.Store) {
	s.t.Helper()
	for _, dsn := range s.DSNs() {
		node, err := store.New(dsn)
		s.must(err)
		s.t.Cleanup(func() { _ = node.Close() })
		nodes = append(nodes, node)
	}
	return nodes
}

// Kill ends shard i as kill -9 does, unless it is down already. It comes back
// by itself, on the same port.
func (s *Shards) Kill(i int) { _ = s.engines[i].Process().Kill() }

// clusterXML is the shipped file with these addresses and a secret.
func (s *Shards) clusterXML(addresses []string) string {
	text := s.shipped("cluster.xml")
	example := regexp.MustCompile(`(?s)<shard>.*?</shard>`).FindString(text)
	var shards strings.Builder
	for _, address := range addresses {
		host, port, err := net.SplitHostPort(address)
		s.must(err)
		shards.WriteString(strings.NewReplacer("clickhouse-0", host, "9000", port).Replace(example))
	}
	text = regexp.MustCompile(`(?s)<shard>.*</shard>`).ReplaceAllLiteralString(text, shards.String())
	return regexp.MustCompile(`<secret .*/>`).ReplaceAllLiteralString(text, fmt.Sprintf("<secret>%s</secret>", rand.Text()))
}

func (s *Shards) shipped(name string) string {
	text, err := os.ReadFile(filepath.Join(testenv.ModuleDir(s.t), "deploy", "clickhouse", name))
	s.must(err)
	return string(text)
}

func (s *Shards) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
