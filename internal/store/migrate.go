package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"

	"github.com/skilltail/skilltail/schema"
)

const versionTable = "schema_versions"

// Migrate creates the database if it is missing, and applies the migrations
// that it lacks. An interrupted call can be repeated. It refuses a database
// that a later release has migrated.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.createDatabase(ctx); err != nil {
		return s.fail("create database "+s.options.Auth.Database, err)
	}
	options := s.options
	// database/sql has its own pool, and refuses these.
	options.MaxIdleConns, options.MaxOpenConns, options.ConnMaxLifetime = 0, 0, 0
	db := clickhouse.OpenDB(&options)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectClickHouse, db, schema.Migrations(),
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return s.fail("read the migrations", err)
	}
	sources := provider.ListSources()
	latest := sources[len(sources)-1].Version
	current, err := s.SchemaVersion(ctx)
	switch {
	case err != nil:
		return err
	case current == latest:
		return nil
	case current > latest:
		return fmt.Errorf("database %s has schema version %d, and this release knows up to %d; upgrade skilltail", s.options.Auth.Database, current, latest)
	case current == 0:
		// Goose creates its table and records version 0 in two steps, and can't
		// go on from between them. So far the table records nothing.
		if err := s.conn.Exec(ctx, "DROP TABLE IF EXISTS "+versionTable+" SYNC"); err != nil {
			return s.fail("migrate ClickHouse", err)
		}
	}
	_, err = provider.Up(clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"async_insert": 0})))
	return s.fail("migrate ClickHouse", err)
}

// SchemaVersion returns the number of the last migration applied, or 0 if none
// has been.
func (s *Store) SchemaVersion(ctx context.Context) (int64, error) {
	ctx, cancel := withoutDeadline(ctx)
	defer cancel()
	var version int64
	err := s.conn.QueryRow(ctx, "SELECT max(version_id) FROM "+versionTable).Scan(&version)
	if hasCode(err, codeUnknownDatabase) || hasCode(err, codeUnknownTable) {
		return 0, nil
	}
	return version, s.fail("read the schema version", err)
}

// createDatabase tries only where the database is missing, so a user who was
// given one needs no right to create it.
func (s *Store) createDatabase(ctx context.Context) error {
	if err := s.conn.Exec(ctx, "SELECT 1"); !hasCode(err, codeUnknownDatabase) {
		return err
	}
	options := s.options
	options.Auth.Database = "system"
	conn, err := clickhouse.Open(&options)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Exec(ctx, "CREATE DATABASE IF NOT EXISTS "+quoteName(s.options.Auth.Database))
}

func quoteName(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}
