package store

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// Layout says how a database is spread over servers. The zero value is one
// server. It is fixed by the first migration, because a row's revisions must
// all reach the same shard.
type Layout struct {
	// Cluster names an entry of the servers' remote_servers. With it, raw_KIND
	// is a Distributed table over each node's local_KIND.
	Cluster string
	// Replicated asks for replicated tables, which need ClickHouse Keeper and
	// the macros {shard} and {replica}.
	Replicated bool

	shards uint64
}

func (l Layout) String() string {
	text := "one shard"
	if l.Cluster != "" {
		text = fmt.Sprintf("cluster %s with %d shards", l.Cluster, l.shards)
	}
	if l.Replicated {
		text += ", replicated"
	}
	return text
}

// local returns the table that holds a node's own rows of a raw table.
func (l Layout) local(raw string) string {
	if l.Cluster == "" {
		return raw
	}
	return "local_" + strings.TrimPrefix(raw, "raw_")
}

// adapt rewrites migration statements, which are written for one server.
func (l Layout) adapt(statements []string, database string) (adapted []string) {
	head := regexp.MustCompile(`^(?:CREATE TABLE IF NOT EXISTS|ALTER TABLE) (raw_\w+)`)
	engine := regexp.MustCompile(`ENGINE = (\w*MergeTree)\(`)
	for _, statement := range statements {
		match := head.FindStringSubmatch(statement)
		if match == nil {
			adapted = append(adapted, statement)
			continue
		}
		raw, local := match[1], l.local(match[1])
		statement = strings.Replace(statement, raw, local, 1)
		if l.Replicated {
			path := quoteText("/clickhouse/tables/{shard}/" + database + "/" + local)
			statement = engine.ReplaceAllStringFunc(statement, func(clause string) string {
				return strings.Replace(clause, "= ", "= Replicated", 1) + path + ", '{replica}', "
			})
		}
		adapted = append(adapted, statement)
		if l.Cluster != "" {
			// It holds no rows, so replacing it is how it gets new columns.
			adapted = append(adapted, fmt.Sprintf("CREATE OR REPLACE TABLE %s AS %s ENGINE = Distributed(%s, %s, %s, cityHash64(%s))",
				raw, local, quoteText(l.Cluster), quoteText(database), quoteText(local), shardingColumn(raw)))
		}
	}
	return adapted
}

func shardingColumn(raw string) string {
	for _, t := range tables() {
		if t.name == raw && t.has("session") {
			return "session"
		}
	}
	return "collector"
}

func (t table) has(name string) bool {
	for _, column := range t.columns {
		if column.name == name {
			return true
		}
	}
	return false
}

func (s *Store) recordLayout(ctx context.Context, l Layout) error {
	return s.fail("record the layout", s.execute(ctx, fmt.Sprintf(
		"CREATE VIEW IF NOT EXISTS schema_layout AS SELECT %s AS cluster, toUInt64(%d) AS shards, %t AS replicated", quoteText(l.Cluster), l.shards, l.Replicated)))
}

func (s *Store) layout(ctx context.Context) (l Layout, found bool, err error) {
	err = s.conn.QueryRow(ctx, "SELECT cluster, shards, replicated FROM schema_layout").Scan(&l.Cluster, &l.shards, &l.Replicated)
	if hasCode(err, codeUnknownTable) {
		return l, false, nil
	}
	return l, err == nil, s.fail("read the layout", err)
}

// countShards also checks that nodes is the whole cluster.
func countShards(ctx context.Context, nodes []*Store, cluster string) (shards uint64, err error) {
	if cluster == "" {
		return 0, nil
	}
	addresses := map[string]bool{}
	for _, node := range nodes {
		addresses[node.Address()] = true
	}
	for _, node := range nodes {
		var servers uint64
		err := node.conn.QueryRow(ctx, "SELECT uniqExact(shard_num), count() FROM system.clusters WHERE cluster = "+quoteText(cluster)).Scan(&shards, &servers)
		switch {
		case err != nil:
			return 0, node.fail("read the clusters of "+node.Address(), err)
		case servers == 0:
			return 0, fmt.Errorf("%s knows no cluster %s; add it to remote_servers in its configuration", node.Address(), cluster)
		case servers != uint64(len(addresses)):
			return 0, fmt.Errorf("cluster %s has %d servers, and the DSNs name %d; pass --clickhouse once for each", cluster, servers, len(addresses))
		case node.options.Auth.Database != nodes[0].options.Auth.Database:
			return 0, fmt.Errorf("%s and %s name different databases; use one name on every server", nodes[0].Address(), node.Address())
		}
	}
	return shards, nil
}
