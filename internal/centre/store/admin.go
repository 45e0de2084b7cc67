package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// rewriteTimeout replaces the driver's few minutes where a whole table is read.
const rewriteTimeout = 12 * time.Hour

// GrantReader creates a user on this node who can select from the database and
// do nothing else. If the user exists, it sets the password and the limits, and
// takes away any other right.
func (s *Store) GrantReader(ctx context.Context, name, password string) error {
	if name == s.options.Auth.Username {
		return fmt.Errorf("%s is the user who migrates; give the reader another name", name)
	}
	err := s.fail("set up the reader "+name, s.execute(ctx, readerStatements(name, password, s.options.Auth.Database)...))
	if hasCode(err, codeAccessDenied) || hasCode(err, codeNoUserStorage) {
		return fmt.Errorf("%w\nTurn on access management for this user, or drop --reader and mount deploy/clickhouse/reader.xml", err)
	}
	return err
}

// readerStatements mirrors deploy/clickhouse/reader.xml.
func readerStatements(name, password, database string) []string {
	// Only a hash is sent, so the password can't reach a query log or an error.
	salt := rand.Text()
	definition := fmt.Sprintf("%s IDENTIFIED WITH sha256_hash BY '%x' SALT '%s' "+
		"SETTINGS readonly = 1 CONST, max_execution_time = 60 MIN 1 MAX 600 CHANGEABLE_IN_READONLY",
		quoteName(name), sha256.Sum256([]byte(password+salt)), salt)
	return []string{
		"CREATE USER IF NOT EXISTS " + definition,
		"ALTER USER " + definition,
		"GRANT SELECT ON " + quoteName(database) + ".* TO " + quoteName(name) + " WITH REPLACE OPTION",
	}
}

// CollectorsNamed returns name if it is a collector's id, and otherwise the
// collectors that have reported it as their machine.
func (s *Store) CollectorsNamed(ctx context.Context, name string) (collectors []string, err error) {
	selects := []string{"SELECT collector AS id FROM " + enrolmentsTable + " WHERE collector = {name:String}"}
	for _, t := range tables() {
		selects = append(selects, "SELECT DISTINCT toString(collector) AS id FROM "+t.name+" WHERE collector = {name:String} OR machine = {name:String}")
	}
	grid, err := s.Query(ctx, "SELECT DISTINCT id FROM ("+strings.Join(selects, " UNION ALL ")+") ORDER BY id", map[string]any{"name": name})
	if err != nil {
		return nil, err
	}
	for _, row := range grid.Rows {
		if row[0] == name {
			return []string{name}, nil
		}
		collectors = append(collectors, fmt.Sprint(row[0]))
	}
	return collectors, nil
}

// CountRows returns how many rows of a collector are stored on all shards,
// outdated and retracted ones included.
func (s *Store) CountRows(ctx context.Context, collector string) (total uint64, err error) {
	for _, t := range tables() {
		var count uint64
		if err := s.conn.QueryRow(ctx, "SELECT count() FROM "+t.name+" WHERE collector = "+quoteText(collector)).Scan(&count); err != nil {
			return 0, s.fail("count the rows of "+t.name, err)
		}
		total += count
	}
	return total, nil
}

// CheckWhole returns nil if nodes are all the servers of one database, and each
// has the tables of this release.
func CheckWhole(ctx context.Context, nodes []*Store) error {
	for _, node := range nodes {
		if err := node.CheckSchema(ctx); err != nil {
			return fmt.Errorf("%s: %w", node.Address(), err)
		}
	}
	layout, _, err := nodes[0].layout(ctx)
	if err == nil {
		_, err = countShards(ctx, nodes, layout.Cluster)
	}
	return err
}

// Erase rewrites every table on every node without a collector's rows, and
// returns when that is done. An interrupted call can be repeated.
func Erase(ctx context.Context, nodes []*Store, collector string) error {
	if err := CheckWhole(ctx, nodes); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, rewriteTimeout)
	defer cancel()
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"mutations_sync": 2}))
	for _, node := range nodes {
		layout, _, err := node.layout(ctx)
		if err != nil {
			return err
		}
		for _, t := range everyTable() {
			// DELETE FROM would only hide the rows.
			if err := node.execute(ctx, "ALTER TABLE "+layout.local(t.name)+" DELETE WHERE collector = "+quoteText(collector)); err != nil {
				return node.fail("erase from "+t.name+" at "+node.Address(), err)
			}
		}
	}
	left, err := nodes[0].CountRows(ctx, collector)
	if err == nil && left > 0 {
		return fmt.Errorf("%d rows of %s remain, so it may still be sending; revoke it, and erase again", left, collector)
	}
	return err
}
