package collector

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/base/fault"
)

const (
	statusFile = "status.json"
	// statusBytes is what the status file is padded to. It is overwritten in
	// place, so that it can still tell of a full disk.
	statusBytes = 16 << 10
)

// Status is how a collector is doing. It holds paths, so it stays on the machine.
type Status struct {
	ID      string `json:"id"`
	Running bool   `json:"running"`
	PID     int    `json:"pid,omitempty"`
	Version string `json:"version"`

	Sources []Source `json:"sources"`
	// Files counts the transcripts found, and PendingFiles those not read to their end.
	Files        int `json:"files"`
	PendingFiles int `json:"pending_files"`

	OutboxBytes    int64     `json:"outbox_bytes"`
	OutboxLimit    int64     `json:"outbox_limit"`
	OutboxBatches  int       `json:"outbox_batches"`
	OldestQueuedAt time.Time `json:"oldest_queued_at,omitzero"`
	// LastAck is when the centre last took a batch or a heartbeat.
	LastAck time.Time `json:"last_ack,omitzero"`

	// Faults counts the bad input met since the collector started.
	Faults       int64   `json:"faults"`
	RecentFaults []Fault `json:"recent_faults,omitempty"`
	// Paused is why reading waits, Undelivered why publishing fails, and Degraded
	// why file notifications are off. Each is empty if all is well.
	Paused      string `json:"paused,omitempty"`
	Undelivered string `json:"undelivered,omitempty"`
	Degraded    string `json:"degraded,omitempty"`
	// ClockBehind is set while the newest transcript was written in the future.
	ClockBehind bool `json:"clock_behind,omitempty"`
	// DamagedState is the path of a state file that was or will be set aside.
	DamagedState string `json:"damaged_state,omitempty"`
}

// Fault is one piece of bad input that was passed over: its File, Line and Cause.
type Fault = fault.Fault

// Source is an agent whose transcripts were found.
type Source struct {
	Agent  string    `json:"agent"`
	Files  int       `json:"files"`
	Newest time.Time `json:"newest"`
}

// statusBoard is where the collector's goroutines post their parts of the status.
type statusBoard struct {
	mu     sync.Mutex
	status Status
	// name and saved belong to the goroutine that reads.
	name  string
	saved []byte
}

func (b *statusBoard) post(change func(*Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
}

func (c *Collector) startStatus(dir string) {
	c.board.name = filepath.Join(dir, statusFile)
	last, _ := readStatusFile(c.board.name) // there is none at first
	c.board.status = Status{
		ID: c.identity.ID, Running: true, PID: os.Getpid(), Version: c.options.Version, OutboxLimit: c.options.OutboxBytes, LastAck: last.LastAck,
	}
	c.saveStatus()
}

// Status returns the collector's state now. It is safe to call from any goroutine.
func (c *Collector) Status() (status Status) {
	c.board.post(func(posted *Status) { status = *posted })
	status.Faults, status.RecentFaults = c.warnings.total.Load(), c.warnings.latest()
	status.OutboxBytes = max(c.outboxBytes.Load(), 0)
	_ = c.view(status.countOutbox) // reading and publishing report a state that fails
	return status
}

// Ready returns nil while events flow. Its errors hold no path or cause, so
// anyone may see them.
func (c *Collector) Ready(context.Context) error {
	switch status := c.Status(); {
	case status.Undelivered != "":
		return errors.New("events can't be sent")
	case status.Paused != "":
		return errors.New("reading is paused")
	}
	return nil
}

// countOutbox relies on the outbox's keys being consecutive, and takes constant time.
func (s *Status) countOutbox(tx *bolt.Tx) error {
	s.OutboxBatches, s.OldestQueuedAt = 0, time.Time{}
	outbox := tx.Bucket(outboxBucket)
	if key, value := outbox.Cursor().First(); len(key) == 8 && len(value) > sealBytes+batchIDBytes {
		s.OutboxBatches = int(outbox.Sequence() - binary.BigEndian.Uint64(key) + 1)
		s.OldestQueuedAt = gjson.GetBytes(value[sealBytes+batchIDBytes:], "queued_at").Time()
	}
	return nil
}

func (c *Collector) noteDelivery(sent int, err error) {
	c.board.post(func(s *Status) {
		if sent > 0 {
			s.LastAck, s.Undelivered = c.machine.World.Now().Truncate(time.Second), ""
		}
		if err != nil {
			s.Undelivered = err.Error()
		}
	})
}

func (c *Collector) noteReading() {
	hot := c.watcher.hotFiles
	behind := len(hot) > 0 && hot[0].Time().Sub(c.machine.World.Now()) > time.Hour
	var changed bool
	c.board.post(func(s *Status) {
		if behind && !s.ClockBehind {
			c.log.Warn("a transcript was written in the future, so the clock is or was wrong; nothing is lost, but check it", "file", hot[0].Path)
		}
		changed = s.Files != len(c.watcher.files)
		s.Files, s.PendingFiles, s.Paused, s.Degraded, s.ClockBehind = len(c.watcher.files), len(c.pending), c.trouble, c.watcher.degraded, behind
	})
	if changed {
		c.noteSources()
	}
}

func (c *Collector) noteSources() {
	var sources []Source
	for _, file := range c.watcher.files {
		name := "hook logs"
		if file.Agent != nil {
			name = file.Agent.Name
		}
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Agent == name })
		if i < 0 {
			i, sources = len(sources), append(sources, Source{Agent: name})
		}
		if sources[i].Files++; file.Time().After(sources[i].Newest) {
			sources[i].Newest = storable(file.Time())
		}
	}
	slices.SortFunc(sources, func(a, b Source) int { return strings.Compare(a.Agent, b.Agent) })
	c.board.post(func(s *Status) { s.Sources, s.Files, s.PendingFiles = sources, len(c.watcher.files), len(c.pending) })
}

// saveStatus writes the status if it has changed. It is only a report, so it is
// not synced, and a failure waits for the next call.
func (c *Collector) saveStatus() {
	data, err := json.Marshal(c.Status())
	if err != nil || bytes.Equal(data, c.board.saved) {
		return
	}
	file, err := os.OpenFile(c.board.name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if _, err := fmt.Fprintf(file, "%-*s", statusBytes, data); err == nil {
		c.board.saved = data
	}
}

func readStatusFile(name string) (status Status, err error) {
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(data)).Decode(&status)
	}
	return status, err
}

// ReadStatus reports on a data folder's collector, whether or not it runs. The
// error is fs.ErrNotExist if it never has.
func ReadStatus(dataDir string, destination Destination) (Status, error) {
	dir := destination.folder(dataDir)
	probe := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	stopped, err := probe.TryRLock()
	if err != nil {
		return Status{}, err
	}
	defer probe.Close()
	status, err := readStatusFile(filepath.Join(dir, statusFile))
	// A running collector may be starting, or in the middle of a write.
	for tries := 0; err != nil && !stopped && tries < 20; tries++ {
		time.Sleep(50 * time.Millisecond)
		status, err = readStatusFile(filepath.Join(dir, statusFile))
	}
	if err != nil {
		identity, err := readIdentity(filepath.Join(dataDir, identityFile))
		if err != nil {
			return Status{}, err
		}
		if status = (Status{ID: identity.ID}); destination == Fleet {
			status.ID = identity.FleetID
		}
	}
	name := filepath.Join(dir, stateFile)
	if _, err := os.Stat(name + damagedSuffix); err == nil {
		status.DamagedState = name + damagedSuffix
	}
	if status.Running = !stopped; status.Running {
		return status, nil
	}
	// A killed collector's last report may be out of date.
	status.PID, status.OutboxBytes = 0, 0
	err = viewFile(name, func(tx *bolt.Tx) error {
		if tx.Bucket(outboxBucket) == nil {
			return nil
		}
		return errors.Join(status.countOutbox(tx), tx.Bucket(outboxBucket).ForEach(func(_, value []byte) error {
			status.OutboxBytes += int64(len(value))
			return nil
		}))
	})
	if errors.Is(err, errDamagedState) {
		status.DamagedState = name
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Status{}, err
	}
	return status, nil
}
