// Package store is the only code that speaks to ClickHouse: it migrates the
// tables, inserts events and runs read-only queries.
package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// DefaultDatabase is used where a DSN names none.
const DefaultDatabase = "skilltail"

// ClickHouse's error codes.
const (
	codeUnknownTable    = 60
	codeUnknownDatabase = 81
	codeReadOnly        = 164
	codeAccessDenied    = 497
	codeNoUserStorage   = 514
)

// Store is a pool of connections to one database. It is safe for concurrent
// use, and reconnects by itself. No error that it returns holds the password.
type Store struct {
	options clickhouse.Options
	conn    driver.Conn
	// readOnly is nil until userIsReadOnly has its answer.
	readOnly atomic.Pointer[bool]
}

// Open logs in to the server at dsn, such as
// clickhouse://user:password@host:9000/database. It creates nothing, and the
// database need not exist before Migrate.
func Open(ctx context.Context, dsn string) (*Store, error) {
	s, err := New(dsn)
	if err != nil {
		return nil, err
	}
	if err := s.LogIn(ctx); err != nil {
		_ = s.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

// LogIn does for a store from New what Open does at once.
func (s *Store) LogIn(ctx context.Context) error {
	ctx, cancel := withoutDeadline(ctx)
	defer cancel()
	if _, err := s.userIsReadOnly(ctx); !hasCode(err, codeUnknownDatabase) {
		return s.fail("connect to ClickHouse at "+s.Address(), err)
	}
	return nil
}

// IsRefusal reports whether an error is the server's own answer, such as to a
// wrong password, rather than a failure to reach it.
func IsRefusal(err error) bool {
	_, answered := errors.AsType[*clickhouse.Exception](err)
	return answered
}

// userIsReadOnly reports whether the server already confines this user, who
// then may not change the readonly setting.
func (s *Store) userIsReadOnly(ctx context.Context) (bool, error) {
	if known := s.readOnly.Load(); known != nil {
		return *known, nil
	}
	var confined bool
	if err := s.conn.QueryRow(ctx, "SELECT toBool(getSetting('readonly') != 0)").Scan(&confined); err != nil {
		return false, err
	}
	s.readOnly.Store(&confined)
	return confined, nil
}

// New is Open for a program that must start while the server is down: it logs
// in only when first used.
func New(dsn string) (*Store, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	s := &Store{options: *options}
	if s.conn, err = clickhouse.Open(options); err != nil {
		return nil, s.fail("open ClickHouse", err)
	}
	return s, nil
}

// Address returns the part of the DSN that may be shown.
func (s *Store) Address() string { return strings.Join(s.options.Addr, ", ") }

// CheckDSN reports a malformed DSN without connecting.
func CheckDSN(dsn string) error {
	_, err := parseDSN(dsn)
	return err
}

func parseDSN(dsn string) (*clickhouse.Options, error) {
	// The parser's own error is withheld, since it may quote part of a password.
	// So would a later one, if an unescaped password were taken for the host.
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil || options.Auth.Username == "" && strings.Contains(dsn, "@") {
		return nil, errors.New("the ClickHouse DSN is malformed; write clickhouse://USER:PASSWORD@HOST:9000/DATABASE, with special characters percent-encoded")
	}
	if options.Auth.Database == "" {
		options.Auth.Database = DefaultDatabase
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = 10 * time.Second
	}
	if options.MaxIdleConns == 0 && options.MaxOpenConns == 0 {
		// An insert takes a connection per kind of row, beside the page's queries.
		options.MaxIdleConns, options.MaxOpenConns = 16, 32
	}
	return options, nil
}

// Ping reports whether the server answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.fail("reach ClickHouse", s.conn.Ping(ctx))
}

// Close closes the connections.
func (s *Store) Close() error { return s.fail("close ClickHouse", s.conn.Close()) }

// fail is the way out for every error of the driver. It passes nil through.
func (s *Store) fail(operation string, err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if password := s.options.Auth.Password; password != "" {
		text = strings.NewReplacer(password, "***", url.QueryEscape(password), "***").Replace(text)
	}
	return fmt.Errorf("%s: %w", operation, &redactedError{text: text, cause: err})
}

type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }

func hasCode(err error, code int32) bool {
	exception, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && exception.Code == code
}

// withoutDeadline returns a context that ends with ctx but shows no deadline.
// The driver turns a deadline into a setting, which a read-only user may not
// send.
func withoutDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	hidden, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	return hidden, func() {
		stop()
		cancel()
	}
}
