package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/skilltail/skilltail/internal/base/fault"
)

// A damaged state file has the first suffix until its outbox is saved, so that
// a crash in between loses nothing. Only the last damaged file is kept.
const (
	unsalvagedSuffix = ".unsalvaged"
	damagedSuffix    = ".damaged"
)

// ErrDamaged means that the state file can't be trusted. The next Open sets it aside.
var ErrDamaged = errors.New("the state is damaged")

// guard turns the panics and memory faults with which bbolt meets damage into
// ErrDamaged. It withholds their text, which may quote the file.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%w: its pages can't be followed", ErrDamaged)
		}
	}()
	return work()
}

// guardInUse is guard for a transaction that runs our own code too, whose bugs
// must still show as what they are.
func guardInUse(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if !fault.IsMemoryFault(cause) && !strings.HasPrefix(fault.PanicSite().Function, "go.etcd.io/bbolt") {
			panic(cause)
		}
		err = fmt.Errorf("%w: its pages can't be followed", ErrDamaged)
	}()
	return work()
}

// openChecked opens a state file, or creates it. It looks at all of the file
// read-only first, because opening it to write already trusts its free list.
func openChecked(name string) (db *bolt.DB, err error) {
	err = viewFile(name, checkState)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		db, err = openToWrite(name)
	}
	return db, err
}

// viewFile reads a state file that no collector has open, however damaged.
func viewFile(name string, work func(*bolt.Tx) error) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return fmt.Errorf("%w: the file is empty", ErrDamaged)
	}
	return guard(func() error {
		db, err := bolt.Open(name, 0o600, &bolt.Options{
			Timeout: time.Second, ReadOnly: true, FreelistType: bolt.FreelistMapType,
		})
		if _, system := errors.AsType[syscall.Errno](err); system || errors.Is(err, bolterrors.ErrTimeout) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		defer db.Close()
		return db.View(func(tx *bolt.Tx) error {
			if tx.Size() > info.Size() {
				return fmt.Errorf("%w: the file is cut short", ErrDamaged)
			}
			return work(tx)
		})
	})
}

func checkState(tx *bolt.Tx) error {
	if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
		if version, _ := strconv.Atoi(string(meta.Get([]byte("version")))); version > stateVersion {
			return fmt.Errorf("the state has version %d, and this release reads up to %d; upgrade skilltail",
				version, stateVersion)
		}
	}
	err := tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(_, value []byte) error {
			if _, whole := unseal(value); !whole && string(name) != metaBucket {
				return fmt.Errorf("%w: a record fails its checksum", ErrDamaged)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	// Check runs on a goroutine that no guard covers, so it comes after the walk.
	for range tx.Check() {
		err = fmt.Errorf("%w: its pages don't add up", ErrDamaged)
	}
	return err
}

// salvage queues each whole batch of a file that was set aside. Some may have
// been sent already, which does no harm.
func salvage(db *bolt.DB, name string, log *slog.Logger) error {
	rest, err := os.ReadFile(name + unsalvagedSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	saved := map[string]bool{}
	err = db.Update(func(tx *bolt.Tx) error {
		for at := bytes.Index(rest, []byte(batchMark)); at >= 0; at = bytes.Index(rest, []byte(batchMark)) {
			batch, whole := unseal(rest[at:])
			rest = rest[at+len(batchMark):]
			if !whole || len(batch) < BatchIDBytes || saved[string(batch[:BatchIDBytes])] {
				continue
			}
			saved[string(batch[:BatchIDBytes])] = true
			if _, err := AppendBatch(tx, batch); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	log.Info("queued batches were saved from the damaged state file", "batches", len(saved))
	return os.Rename(name+unsalvagedSuffix, name+damagedSuffix)
}
