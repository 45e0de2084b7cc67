package collector

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A damaged state file has the first suffix until its outbox is saved, so that
// a crash in between loses nothing. Only the last damaged file is kept.
const (
	unsalvagedSuffix = ".unsalvaged"
	damagedSuffix    = ".damaged"
)

// bbolt has no checksums on its data, so each value is sealed: a mark, the
// payload's length and its CRC-32 come first. No JSON holds the byte 0xff, so
// queued batches can be found by their mark in a file whose tree is lost.
const (
	recordMark = "\xffrec"
	batchMark  = "\xffout"
	sealBytes  = 12
)

func seal(mark string, payload []byte) []byte {
	sealed := append(make([]byte, 0, sealBytes+len(payload)), mark...)
	sealed = binary.BigEndian.AppendUint32(sealed, uint32(len(payload)))
	sealed = binary.BigEndian.AppendUint32(sealed, crc32.ChecksumIEEE(payload))
	return append(sealed, payload...)
}

// unseal returns the payload that data starts with, and whether it is whole.
func unseal(data []byte) (payload []byte, whole bool) {
	if len(data) < sealBytes {
		return nil, false
	}
	size := int64(binary.BigEndian.Uint32(data[4:]))
	if size == 0 || size > int64(len(data)-sealBytes) {
		return nil, false
	}
	payload = data[sealBytes : sealBytes+size]
	return payload, crc32.ChecksumIEEE(payload) == binary.BigEndian.Uint32(data[8:])
}

// guard turns the panics and memory faults with which bbolt meets damage into
// errDamagedState. It withholds their text, which may quote the file.
func guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("%w: its pages can't be followed", errDamagedState)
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
		_, isRuntime := cause.(runtime.Error)
		if _, isFault := cause.(interface{ Addr() uintptr }); isRuntime && !isFault {
			panic(cause)
		}
		if cause != nil {
			err = fmt.Errorf("%w: its pages can't be followed", errDamagedState)
		}
	}()
	return work()
}

func (c *Collector) view(work func(*bolt.Tx) error) error {
	return guardInUse(func() error { return c.db.View(work) })
}

func (c *Collector) update(work func(*bolt.Tx) error) error {
	return guardInUse(func() error { return c.db.Update(work) })
}

// openChecked opens a state file, or creates it. It looks at all of the file
// read-only first, because opening it to write already trusts its free list.
func openChecked(name string) (db *bolt.DB, err error) {
	err = viewFile(name, checkState)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		db, err = bolt.Open(name, 0o600, &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType})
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
		return fmt.Errorf("%w: the file is empty", errDamagedState)
	}
	return guard(func() error {
		db, err := bolt.Open(name, 0o600, &bolt.Options{Timeout: time.Second, ReadOnly: true, FreelistType: bolt.FreelistMapType})
		if _, system := errors.AsType[syscall.Errno](err); system || errors.Is(err, bolterrors.ErrTimeout) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w: %w", errDamagedState, err)
		}
		defer db.Close()
		return db.View(func(tx *bolt.Tx) error {
			if tx.Size() > info.Size() {
				return fmt.Errorf("%w: the file is cut short", errDamagedState)
			}
			return work(tx)
		})
	})
}

func checkState(tx *bolt.Tx) error {
	if meta := tx.Bucket(metaBucket); meta != nil {
		if version, _ := strconv.Atoi(string(meta.Get([]byte("version")))); version > stateVersion {
			return fmt.Errorf("the state has version %d, and this release reads up to %d; upgrade skilltail", version, stateVersion)
		}
	}
	err := tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(_, value []byte) error {
			if _, whole := unseal(value); !whole && !bytes.Equal(name, metaBucket) {
				return fmt.Errorf("%w: a record fails its checksum", errDamagedState)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	// Check runs on a goroutine that no guard covers, so it comes after the walk.
	for range tx.Check() {
		err = fmt.Errorf("%w: its pages don't add up", errDamagedState)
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
			payload, whole := unseal(rest[at:])
			if rest = rest[at+len(batchMark):]; !whole || len(payload) < batchIDBytes || saved[string(payload[:batchIDBytes])] {
				continue
			}
			saved[string(payload[:batchIDBytes])] = true
			outbox := tx.Bucket(outboxBucket)
			sequence, err := outbox.NextSequence()
			if err == nil {
				err = outbox.Put(binary.BigEndian.AppendUint64(nil, sequence), seal(batchMark, payload))
			}
			if err != nil {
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
