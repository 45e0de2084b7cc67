package collector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/outbox"
	"github.com/skilltail/skilltail/collector/internal/state"
)

// statusBytes is what the status file is padded to. It is overwritten in place,
// and not replaced, so that it can still tell of a full disk.
const statusBytes = 16 << 10

// statusFile is how a collector shows its status to other processes.
type statusFile struct {
	name string
	// written is what the file holds.
	written []byte
}

func statusFileIn(folder state.Folder) statusFile {
	return statusFile{name: filepath.Join(folder.Dir(), "status.json")}
}

// write saves the status if it has changed. It is only a report, so it is not
// synced, and a failure waits for the next call.
func (f *statusFile) write(status Status) {
	data, err := json.Marshal(status)
	if err != nil || bytes.Equal(data, f.written) {
		return
	}
	file, err := os.OpenFile(f.name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := fmt.Fprintf(file, "%-*s", statusBytes, data); err == nil {
		f.written = data
	}
}

func (f *statusFile) read() (status Status, err error) {
	data, err := os.ReadFile(f.name)
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(data)).Decode(&status)
	}
	return status, err
}

// ReadStatus reports on a data folder's collector, whether or not it runs. The
// error is fs.ErrNotExist if it never has.
func ReadStatus(dataDir string, destination Destination) (status Status, err error) {
	folder := destination.folder(dataDir)
	err = folder.Inspect(func(running bool) (err error) {
		if running {
			status, err = runningStatus(folder)
		} else {
			status, err = stoppedStatus(folder)
		}
		return err
	})
	if err != nil {
		return Status{}, err
	}
	return status, nil
}

func runningStatus(folder state.Folder) (Status, error) {
	// The collector may be starting, or in the middle of a write.
	status, err := lastReport(folder, time.Second)
	status.Running = true
	return status, err
}

// stoppedStatus counts the outbox itself, since a killed collector's last report
// may be out of date.
func stoppedStatus(folder state.Folder) (Status, error) {
	status, err := lastReport(folder, 0)
	if err != nil {
		return Status{}, err
	}
	status.Running, status.PID, status.OutboxBytes = false, 0, 0
	err = folder.View(func(tx *bolt.Tx) error {
		status.OutboxBatches, status.OldestQueuedAt = outbox.Count(tx)
		status.OutboxBytes = outbox.Size(tx)
		return nil
	})
	if errors.Is(err, state.ErrDamaged) {
		status.DamagedState = folder.StateFile()
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Status{}, err
	}
	return status, nil
}

// lastReport returns what the status file says. If that can't be read within
// patience, only the collector's id is known.
func lastReport(folder state.Folder, patience time.Duration) (Status, error) {
	const pause = 50 * time.Millisecond
	file := statusFileIn(folder)
	status, err := backoff.Retry(context.Background(), file.read,
		backoff.WithBackOff(backoff.NewConstantBackOff(pause)), backoff.WithMaxTries(1+uint(patience/pause)))
	if err != nil {
		status = Status{}
		status.ID, err = folder.ID()
	}
	status.DamagedState = folder.SetAside()
	return status, err
}
