package opencode

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/skilltail/skilltail/internal/base/disk"
)

// maxAttempts is how often a read starts over because OpenCode came or went.
const maxAttempts = 3

// logKeeper is a connection of modernc.org/sqlite.
type logKeeper interface {
	FileControlPersistWAL(database string, mode int) (int, error)
}

// files is the state of a database and its companions on disk.
type files struct {
	size, modified       int64
	logSize, logModified int64
	hasLog, hasIndex     bool
}

func statFiles(file string) (f files, err error) {
	info, err := os.Stat(file)
	if err != nil {
		return f, disk.Cause(err)
	}
	if !info.Mode().IsRegular() {
		return f, errors.New("not a regular file")
	}
	f.size, f.modified = info.Size(), info.ModTime().UnixNano()
	if log, err := os.Stat(file + "-wal"); err == nil {
		f.hasLog, f.logSize, f.logModified = true, log.Size(), log.ModTime().UnixNano()
	}
	_, err = os.Stat(file + "-shm")
	f.hasIndex = err == nil
	return f, nil
}

// shared reports whether a writer may have the database open.
func (f files) shared() bool { return f.hasLog && f.hasIndex }

// options opens the database so that SQLite creates and changes no file. Plain
// read-only mode would create -wal and -shm, or fail where it can't.
func (f files) options() string {
	switch {
	case f.shared():
		return "mode=ro&readonly_shm=1&_pragma=busy_timeout(2000)"
	case f.logSize == 0:
		return "mode=ro&immutable=1"
	}
	// A copy with the log alone. In exclusive mode SQLite indexes the log in
	// memory, and these file systems take no real lock for it.
	system := "unix-none"
	if runtime.GOOS == "windows" {
		system = "win32-none"
	}
	return "mode=ro&vfs=" + system + "&_pragma=locking_mode(exclusive)"
}

// inSnapshot calls read with one consistent view of the database. Without a
// writer's files there are no locks to take, so if anything has changed by the
// end, read is called again.
func inSnapshot(ctx context.Context, file string, read func(*sql.Tx) error) error {
	file, err := filepath.EvalSymlinks(file) // the companions lie beside the target
	if err != nil {
		return disk.Cause(err)
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	for range maxAttempts {
		before, err := statFiles(file)
		if err != nil {
			return err
		}
		err = inTransaction(ctx, file, before.options(), read)
		if after, _ := statFiles(file); after == before || err == nil && before.shared() || ctx.Err() != nil {
			return err
		}
	}
	return errors.New("the database kept changing while it was read; try again")
}

func inTransaction(ctx context.Context, file, options string, read func(*sql.Tx) error) error {
	escaped := strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(filepath.ToSlash(file))
	db, err := sql.Open("sqlite", "file:///"+strings.TrimPrefix(escaped, "/")+"?"+options+"&_pragma=temp_store(memory)")
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A connection that believes itself alone would delete the log as it closes.
	err = conn.Raw(func(driverConn any) error {
		control, ok := driverConn.(logKeeper)
		if !ok {
			return errors.New("the SQLite driver can't be told to keep the write-ahead log")
		}
		_, err := control.FileControlPersistWAL("main", 1)
		return err
	})
	if err != nil {
		return err
	}
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // nothing was written
	return read(tx)
}

// queries runs statements in a transaction, each prepared once. After an error
// it does nothing more.
type queries struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// each scans every row into columns and calls row, which may be nil but must not
// query. It reports whether there was a row.
func (q *queries) each(query string, args, columns []any, row func()) (found bool) {
	if q.err == nil {
		q.err = q.ctx.Err()
	}
	if q.err == nil && q.prepared[query] == nil {
		q.prepared[query], q.err = q.tx.PrepareContext(q.ctx, query)
	}
	if q.err != nil {
		return false
	}
	// Each query is short, and a context would cost it a goroutine.
	rows, err := q.prepared[query].Query(args...)
	if err != nil {
		q.err = err
		return false
	}
	defer rows.Close()
	for rows.Next() {
		if rows.Scan(columns...) != nil { // its error would quote the value
			q.err = errors.New("a column holds another type of value than OpenCode writes")
			return found
		}
		if found = true; row != nil {
			row()
		}
	}
	q.err = rows.Err()
	return found
}

// strings returns the one column of a query.
func (q *queries) strings(query string, args ...any) (values []string) {
	var value string
	q.each(query, args, []any{&value}, func() { values = append(values, value) })
	return values
}

// hasSchema reports whether the tables are there yet, and fails if they are not
// as expected. It names all that is ever read: other tables hold credentials.
func (q *queries) hasSchema() bool {
	const advice = "it is not OpenCode's, or is from a release that needs a newer skilltail"
	// OpenCode makes its table of migrations first.
	tables := q.strings(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('migration', '__drizzle_migrations', 'sqlite_sequence')`)
	if len(tables) == 0 {
		return false
	}
	for _, needed := range [][]string{
		{"session", "id", "parent_id", "directory", "version", "time_created"},
		{"message", "id", "session_id", "time_created", "data"},
		{"part", "id", "message_id", "time_created", "data"},
	} {
		table := needed[0]
		if q.err == nil && !slices.Contains(tables, table) {
			q.err = fmt.Errorf("the database has no table %q: %s", table, advice)
		}
		columns := q.strings(`SELECT name FROM pragma_table_info(?)`, table)
		for _, column := range needed[1:] {
			if q.err == nil && !slices.Contains(columns, column) {
				q.err = fmt.Errorf("the table %q has no column %q: %s", table, column, advice)
			}
		}
	}
	return q.err == nil
}
