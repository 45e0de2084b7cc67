package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"

	"github.com/skilltail/skilltail/schema"
)

const versionTable = "schema_versions"

// The ways in which a database may not suit this release.
var (
	ErrNewerSchema = errors.New("the database is newer than this release")
	ErrOlderSchema = errors.New("the database is not migrated")
)

// CheckSchema returns nil if the database has just the tables of this release.
func (s *Store) CheckSchema(ctx context.Context) error {
	current, err := s.SchemaVersion(ctx)
	switch latest := latestVersion(); {
	case err != nil:
		return err
	case current > latest:
		return fmt.Errorf("%w: %s has schema version %d, and this release knows up to %d; upgrade skilltail", ErrNewerSchema, s.options.Auth.Database, current, latest)
	case current < latest:
		return fmt.Errorf(`%w: %s has schema version %d, and this release needs %d; run "skilltail migrate"`, ErrOlderSchema, s.options.Auth.Database, current, latest)
	}
	return nil
}

// Migrate brings a single node up to date, as MigrateNodes does. A database
// that is up to date is left alone, whatever its layout.
func (s *Store) Migrate(ctx context.Context) error {
	if err := s.CheckSchema(ctx); !errors.Is(err, ErrOlderSchema) {
		return err
	}
	return MigrateNodes(ctx, []*Store{s}, Layout{})
}

// MigrateNodes creates the database where it is missing, and applies the
// migrations that each node lacks. An interrupted call can be repeated. It
// changes nothing if a later release has migrated any node, or if one has
// another layout.
func MigrateNodes(ctx context.Context, nodes []*Store, layout Layout) (err error) {
	if len(nodes) > 1 && layout.Cluster == "" && !layout.Replicated {
		return errors.New("several servers need --cluster NAME, or --replicated if they are replicas of one shard")
	}
	for _, node := range nodes {
		if err := node.createDatabase(ctx); err != nil {
			return node.fail("create database "+node.options.Auth.Database+" at "+node.Address(), err)
		}
	}
	if layout.shards, err = countShards(ctx, nodes, layout.Cluster); err != nil {
		return err
	}
	for _, step := range []func(*Store, context.Context, Layout) error{(*Store).checkMigratable, (*Store).migrate} {
		for _, node := range nodes {
			if err := step(node, ctx, layout); err != nil {
				return fmt.Errorf("%s: %w", node.Address(), err)
			}
		}
	}
	return nil
}

func (s *Store) checkMigratable(ctx context.Context, layout Layout) error {
	if err := s.CheckSchema(ctx); err != nil && !errors.Is(err, ErrOlderSchema) {
		return err
	}
	existing, found, err := s.layout(ctx)
	if err == nil && found && existing != layout {
		return fmt.Errorf("the database was made as %s, not %s; pass the same --cluster and --replicated as then, or migrate a new database and copy the rows into it", existing, layout)
	}
	return err
}

func (s *Store) migrate(ctx context.Context, layout Layout) error {
	if err := s.recordLayout(ctx, layout); err != nil {
		return err
	}
	current, err := s.SchemaVersion(ctx)
	switch {
	case err != nil || current == latestVersion():
		return err
	case current == 0:
		// Goose creates its table and records version 0 in two steps, and can't
		// go on from between them. So far the table records nothing.
		if err := s.conn.Exec(ctx, "DROP TABLE IF EXISTS "+versionTable+" SYNC"); err != nil {
			return s.fail("migrate ClickHouse", err)
		}
	}
	var steps []*goose.Migration
	for _, m := range migrations() {
		steps = append(steps, goose.NewGoMigration(m.version, &goose.GoFunc{RunDB: func(ctx context.Context, _ *sql.DB) error {
			if err := s.execute(ctx, layout.adapt(m.statements, s.options.Auth.Database)...); err != nil {
				return err
			}
			return s.inheritRetention(ctx, layout, m)
		}}, nil))
	}
	options := s.options
	// database/sql has its own pool, and refuses these.
	options.MaxIdleConns, options.MaxOpenConns, options.ConnMaxLifetime = 0, 0, 0
	db := clickhouse.OpenDB(&options)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectClickHouse, db, nil,
		goose.WithGoMigrations(steps...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return s.fail("read the migrations", err)
	}
	_, err = provider.Up(clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"async_insert": 0})))
	return s.fail("migrate ClickHouse", err)
}

func (s *Store) execute(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := s.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

type migration struct {
	version    int64
	statements []string
}

// migrations reads the embedded files, in which a comment has its own line and
// a statement ends with its line. They are compiled in, so a fault is a bug.
var migrations = sync.OnceValue(func() (all []migration) {
	names, _ := fs.Glob(schema.Migrations(), "*.sql")
	comment := regexp.MustCompile(`(?m)^\s*--.*$`)
	for _, name := range names {
		version, errName := goose.NumericComponent(name)
		text, errRead := fs.ReadFile(schema.Migrations(), name)
		if err := errors.Join(errName, errRead); err != nil {
			panic(err)
		}
		m := migration{version: version}
		for statement := range strings.SplitSeq(comment.ReplaceAllString(strings.ReplaceAll(string(text), "\r", ""), "")+"\n", ";\n") {
			if statement = strings.TrimSpace(statement); statement != "" {
				m.statements = append(m.statements, statement)
			}
		}
		all = append(all, m)
	}
	return all
})

func latestVersion() int64 { return migrations()[len(migrations())-1].version }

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

func quoteText(text string) string { return "'" + textEscaper().Replace(text) + "'" }
