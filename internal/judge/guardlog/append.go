package guardlog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/skilltail/skilltail/internal/judge/session"
)

const (
	// retention is by age alone, since any number of collectors and scans may
	// read the log, or none.
	retention = 30 * 24 * time.Hour
	// maxDayBytes holds about 40,000 records.
	maxDayBytes = 16 << 20
	// lockWait keeps a stuck process from holding up every tool call.
	lockWait = 2 * time.Second
)

// Append adds a record to the log in dataDir, and dates it now if it has no
// time. Any number of processes may append at once. Nothing is synced, since an
// agent waits for this.
func Append(dataDir string, record session.Record) error {
	if record.Time.IsZero() {
		record.Time = time.Now()
	}
	record.Time = record.Time.UTC()
	if err := validate(&record); err != nil {
		return err
	}
	dir := Dir(dataDir)
	if err := os.MkdirAll(filepath.Join(dir, inventoriesDir), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, "lock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s is held by another process; end the hook that is stuck", lock.Path())
	} else if err != nil {
		return err
	}

	stored := line{Version: versionOf(&record), Record: record}
	if record.Snapshot != nil {
		encoded, err := json.Marshal(record.Snapshot)
		if err != nil {
			return err
		}
		stored.Inventory = digestOf(encoded)
		if err := saveInventory(inventoryFile(dir, stored.Inventory), encoded); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return appendLine(filepath.Join(dir, record.Time.Format(time.DateOnly)+".jsonl"), encoded)
}

func digestOf(encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

func inventoryFile(dir, digest string) string {
	return filepath.Join(dir, inventoriesDir, digest+".json")
}

// saveInventory needs no rename: no line refers to a new file until it is whole,
// and one that a crash cut short is written again.
func saveInventory(name string, encoded []byte) error {
	if info, err := os.Stat(name); err == nil && info.Size() == int64(len(encoded)) {
		now := time.Now()
		return os.Chtimes(name, now, now) // so that it outlives the lines that refer to it
	}
	return os.WriteFile(name, encoded, 0o600)
}

func appendLine(name string, encoded []byte) (err error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var last [1]byte
	switch size := info.Size(); {
	case size == 0:
		prune(filepath.Dir(name))
	case size >= maxDayBytes:
		return fmt.Errorf("%s has reached the limit of %d MiB a day; logging resumes tomorrow", name, maxDayBytes>>20)
	default:
		// A line that a crash or a full disk cut short must not spoil this one.
		if _, err := file.ReadAt(last[:], size-1); err != nil || last[0] != '\n' {
			encoded = append([]byte{'\n'}, encoded...)
		}
	}
	_, err = file.Write(append(encoded, '\n'))
	return err
}

// prune runs at each day's first record. What it can't remove waits for the next.
func prune(dir string) {
	removeOlder(dir, Glob, retention)
	removeOlder(filepath.Join(dir, inventoriesDir), "*.json", retention+48*time.Hour)
}

func removeOlder(dir, glob string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if ours, _ := filepath.Match(glob, entry.Name()); !ours {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
