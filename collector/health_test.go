package collector_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestAHeartbeatDoesNotHideBatchesThatAreRefused(t *testing.T) {
	l := newLaptop(t, pipetest.New(t))
	deploySession(l, "s")
	c, err := collector.New(l.Config)
	must(t, err)
	defer c.Close()
	accepts := publishFunc(func([]byte) error { return nil })
	if c.CatchUp(t.Context(), publishFunc(unplugged)) == nil {
		t.Fatal("nothing was queued")
	}
	must(t, collector.NewStepper(c).Beat(t.Context(), accepts))
	if c.Ready(t.Context()) == nil {
		t.Error("ready, with batches that can't be sent")
	}
	must(t, c.CatchUp(t.Context(), accepts))
	must(t, c.Ready(t.Context()))
}

func TestAReadThatHangsIsNotReady(t *testing.T) {
	l := newLaptop(t, pipetest.New(t))
	deploySession(l, "s")
	var c *collector.Collector
	var ahead atomic.Int64
	var during error
	l.Options.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	l.Options.Getenv = func(string) string {
		if c != nil && during == nil { // the skills are being looked for, and time passes
			ahead.Add(int64(time.Hour))
			during = c.Ready(t.Context())
		}
		return ""
	}
	c, err := collector.New(l.Config)
	must(t, err)
	defer c.Close()
	must(t, c.CatchUp(t.Context(), publishFunc(func([]byte) error { return nil })))
	if during == nil || !strings.Contains(during.Error(), "stalled") {
		t.Errorf("during the read, readiness was %v", during)
	}
	ahead.Add(int64(time.Hour))
	must(t, c.Ready(t.Context()))
}

// inBucket returns the values of one bucket of a stopped collector's state.
func inBucket(t *testing.T, l *pipetest.Laptop, name string) (values [][]byte) {
	db, err := bolt.Open(filepath.Join(l.Config.DataDir, "collector", "state.db"), 0o600, nil)
	must(t, err)
	defer db.Close()
	must(t, db.View(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte(name)).ForEach(func(_, value []byte) error {
			values = append(values, bytes.Clone(value))
			return nil
		})
	}))
	return values
}

func TestTheStateForgetsWhatNothingNeeds(t *testing.T) {
	l := pipetest.New(t).Laptop(testhome.New(t))
	furnish(l, billing)
	c := substitution(billing, "s")
	c.Save(l.Machine)
	expectAfter := func(days time.Duration, want string) {
		t.Helper()
		l.Options.Now = later(days * 24 * time.Hour)
		l.Collect()
		var counts []int
		for _, name := range []string{"sessions", "inventories", "policies", "libraries", "scripts", "scripts_gone"} {
			counts = append(counts, len(inBucket(t, l, name)))
		}
		if got := fmt.Sprint(counts); got != want {
			t.Fatalf("after %d days the buckets hold %s, want %s", days, got, want)
		}
	}
	expectAfter(0, "[1 1 1 1 2 0]")
	l.Append(billing+"/.skilltail.yaml", "# Edited.\n")
	expectAfter(1, "[1 1 1 1 2 0]")
	l.Remove(billing)
	must(t, os.Remove(l.Local(c.Path())))
	expectAfter(2, "[1 1 1 0 2 2]")
	expectAfter(10, "[0 0 0 0 2 2]")
	expectAfter(100, "[0 0 0 0 0 0]")
}
