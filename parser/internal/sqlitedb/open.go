// Package sqlitedb reads an agent's SQLite database while the agent may be writing
// to it. It creates and changes no file.
//
// Such a database also holds credentials, so an agent's package names every
// table and column that it reads.
package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/skilltail/skilltail/internal/base/disk"
)

// maxAttempts is how often a read starts over because the writer came or went.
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

// Read calls read with one consistent view of the database. Without a
// writer's files there are no locks to take, so if anything has changed by the
// end, read is called again. The error is the first that a query met.
func Read(ctx context.Context, file string, read func(*Queries)) error {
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

func inTransaction(ctx context.Context, file, options string, read func(*Queries)) error {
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
	q := &Queries{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
	read(q)
	return q.err
}
