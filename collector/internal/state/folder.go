package state

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
)

const (
	lockFile  = "lock"
	stateFile = "state.db"
)

// Folder says where a collector keeps its state. Each destination has its own,
// since the state records what that destination was sent.
type Folder struct {
	DataDir string
	// Fleet is set for the collector that sends to a centre.
	Fleet bool
}

// Dir returns the folder's path.
func (f Folder) Dir() string {
	if f.Fleet {
		return filepath.Join(f.DataDir, "fleet")
	}
	return filepath.Join(f.DataDir, "collector")
}

// StateFile returns the path of the state file.
func (f Folder) StateFile() string { return filepath.Join(f.Dir(), stateFile) }

// SetAside returns the path of the last damaged state file, or "" if none is kept.
func (f Folder) SetAside() string {
	name := f.StateFile() + damagedSuffix
	if _, err := os.Stat(name); err != nil {
		return ""
	}
	return name
}

// lock claims the folder. The lock is not the state file's own, because a
// damaged state file is replaced while the lock is held.
func (f Folder) lock() (*flock.Flock, error) {
	if err := os.MkdirAll(f.Dir(), 0o700); err != nil {
		return nil, err
	}
	// Inspect holds the lock for an instant, and so does a process just killed.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(f.Dir(), lockFile))
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("another skilltail is already running on %s; stop it, or pass another --data folder",
			filepath.Dir(f.Dir()))
	}
	return lock, err
}

// Inspect tells look whether a collector has the folder open. If none has, none
// can open it until look returns. The error is fs.ErrNotExist if none ever had.
func (f Folder) Inspect(look func(running bool) error) error {
	probe := flock.New(filepath.Join(f.Dir(), lockFile), flock.SetFlag(os.O_RDONLY))
	stopped, err := probe.TryRLock()
	if err != nil {
		return err
	}
	defer probe.Close()
	return look(!stopped)
}

// View reads the state of a stopped collector, however damaged.
func (f Folder) View(work func(*bolt.Tx) error) error { return viewFile(f.StateFile(), work) }

// CopyTo copies what there is of the state and the identity into another data
// folder. The collector may be running.
func (f Folder) CopyTo(dataDir string) (hasIdentity bool, err error) {
	dir := Folder{Fleet: f.Fleet}.Dir()
	for _, name := range []string{identityFile, dir + anchorsSuffix, dir + revisionsSuffix, filepath.Join(dir, stateFile)} {
		err := copySettled(filepath.Join(f.DataDir, name), filepath.Join(dataDir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		if name == identityFile {
			hasIdentity = err == nil
		}
	}
	return hasIdentity, nil
}

// copySettled copies a file until it has not changed meanwhile.
func copySettled(from, to string) error {
	for range 20 {
		before, err := os.Stat(from)
		if err == nil {
			err = copyFile(from, to)
		}
		if err != nil {
			return err
		}
		if after, err := os.Stat(from); err != nil || after.ModTime().Equal(before.ModTime()) {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing; try again when the collector has caught up", from)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
