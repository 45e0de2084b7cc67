package collector_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

type publishFunc func(envelope []byte) error

func (f publishFunc) Publish(_ context.Context, _ string, envelope []byte) error { return f(envelope) }

func unplugged([]byte) error { return errors.New("unplugged") }

func deploySession(l *pipetest.Laptop, id string) *testhome.Claude {
	session := testhome.NewClaude(id).Prompt("Please deploy").Skill("deploy", ownDeploy)
	session.Save(l.Machine)
	return session
}

// queue reads all that there is, and sends none of it.
func queue(t *testing.T, l *pipetest.Laptop) {
	t.Helper()
	c, err := collector.New(l.Config)
	must(t, err)
	if err := c.CatchUp(t.Context(), publishFunc(unplugged)); err == nil {
		t.Fatal("nothing was queued")
	}
	must(t, c.Close())
}

func awaitStatus(t *testing.T, l *pipetest.Laptop, what string, holds func(collector.Status) bool) {
	t.Helper()
	testenv.Eventually(t, "a status that tells of "+what, func() bool {
		status, err := collector.ReadStatus(l.Config.DataDir, collector.Local)
		return err == nil && holds(status)
	})
}

func TestDamagedStateIsSetAsideAndItsOutboxSaved(t *testing.T) {
	testenv.Slow(t, "damages and rebuilds six states")
	p := pipetest.New(t)
	page := os.Getpagesize()
	for _, test := range []struct {
		name   string
		saved  bool
		damage func(data []byte) []byte
	}{
		{"emptied", false, func([]byte) []byte { return nil }},
		{"truncated", false, func(data []byte) []byte { return data[:3*page] }},
		{"zeroed", false, func(data []byte) []byte { return make([]byte, len(data)) }},
		{"head zeroed", true, func(data []byte) []byte { clear(data[:2*page]); return data }},
		{"random in the middle", false, func(data []byte) []byte {
			_, _ = rand.NewChaCha8([32]byte{1}).Read(data[2*page+100 : len(data)-page])
			return data
		}},
		{"one letter of a record", true, func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(`"cursor"`), []byte(`"cursos"`)) }},
	} {
		t.Log(test.name)
		l := newLaptop(t, p)
		l.Options.Team = test.name
		deploySession(l, "kept")
		gone := deploySession(l, "gone")
		queue(t, l)
		l.Remove(gone.Path())
		name := filepath.Join(l.Config.DataDir, "collector", "state.db")
		data, err := os.ReadFile(name)
		must(t, err)
		must(t, os.WriteFile(name, test.damage(data), 0o600))

		l.Collect()
		want := map[bool]string{false: "[[kept]]", true: "[[gone] [kept]]"}[test.saved]
		expect(t, p, fmt.Sprintf("SELECT session FROM uses WHERE team = '%s' AND (%t OR session = 'kept') ORDER BY 1", test.name, test.saved), want)
		awaitStatus(t, l, "the damage", func(s collector.Status) bool { return s.DamagedState == name+".damaged" })
	}
}

func TestRandomDamageNeverStopsTheCollector(t *testing.T) {
	testenv.Slow(t, "damages and rebuilds 30 states")
	p := pipetest.New(t)
	l := newLaptop(t, p)
	for i := range 20 {
		deploySession(l, fmt.Sprint("s", i))
	}
	queue(t, l)
	name := filepath.Join(l.Config.DataDir, "collector", "state.db")
	whole, err := os.ReadFile(name)
	must(t, err)
	for seed := range byte(30) {
		data, source := slices.Clone(whole), rand.NewChaCha8([32]byte{seed})
		r := rand.New(source)
		at := r.IntN(len(bytes.TrimRight(data, "\x00"))/4096)*4096 + r.IntN(3)*16
		_, _ = source.Read(data[at : at+1+r.IntN(200)])
		must(t, os.WriteFile(name, data, 0o600))
		l.Collect()
	}
	l.AwaitScan()
}

func TestFullOutboxIsReportedAndHeartbeatsDoNotQueue(t *testing.T) {
	testenv.Slow(t, "waits for the first heartbeat")
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Options.OutboxBytes = 1
	deploySession(l, "a")
	queue(t, l)
	deploySession(l, "b")
	c, err := collector.New(l.Config)
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done, beat := make(chan error), make(chan struct{}, 100)
	go func() {
		done <- c.Run(ctx, publishFunc(func(envelope []byte) error {
			if bytes.Contains(envelope, []byte(`"paused":true`)) {
				beat <- struct{}{}
			}
			return unplugged(nil)
		}))
	}()
	awaitStatus(t, l, "a full outbox", func(s collector.Status) bool { return s.Paused == collector.ErrOutboxFull.Error() })
	awaitStatus(t, l, "the failure to send", func(s collector.Status) bool { return s.Undelivered == "unplugged" })
	<-beat
	stop()
	must(t, errors.Join(<-done, c.Close()))
	if status, err := collector.ReadStatus(l.Config.DataDir, collector.Local); err != nil || status.Running || status.OutboxBatches != 1 || status.PendingFiles != 1 || status.OldestQueuedAt.IsZero() {
		t.Fatalf("got %+v, %v", status, err)
	}
	l.Collect()
	l.AwaitScan()
}

func flush(t *testing.T, p *pipetest.Pipeline, config collector.Config, before func(*collector.Collector) error) {
	t.Helper()
	c, err := collector.New(config)
	must(t, err)
	defer c.Close()
	publisher, err := c.Connect(collector.NATS{URL: p.NATS})
	must(t, err)
	defer publisher.Close()
	if before != nil {
		must(t, before(c))
	}
	must(t, c.Flush(t.Context(), publisher))
}

func TestWrongClockLosesNothingAndShows(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	const skew = "SELECT round(dateDiff('hour', received_at, at) / 24), files FROM heartbeats"
	session := testhome.NewClaude("s").Prompt("Please deploy")
	l.Append(session.Path(), session.Take())
	l.Options.Now = later(300 * 24 * time.Hour)
	flush(t, p, l.Config, nil)
	expect(t, p, skew, "[[300 1]]")

	must(t, os.RemoveAll(filepath.Join(l.Config.DataDir, "collector")))
	l.Append(session.Path(), session.Skill("deploy", ownDeploy).Take())
	l.Options.Now = later(-300 * 24 * time.Hour)
	flush(t, p, l.Config, nil)
	expect(t, p, skew, "[[-300 1]]")
	l.AwaitScan()
	awaitStatus(t, l, "the clock", func(s collector.Status) bool { return s.ClockBehind })
}

func TestExcludedRepositorySendsNothingUntilIncluded(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	deploySession(l, "s")
	l.Options.Allows = func(_, root string) bool { return root != testhome.Repo }
	c, err := collector.New(l.Config)
	must(t, err)
	must(t, errors.Join(c.CatchUp(t.Context(), publishFunc(unplugged)), c.Close()))

	l.Options.Allows = func(string, string) bool { return true }
	l.Collect()
	l.AwaitScan()
	expect(t, p, "SELECT count() FROM readings", "[[1]]")
}

func TestResendGivesANewDestinationEverything(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	deploySession(l, "kept")
	gone := deploySession(l, "gone")
	c, err := collector.New(l.Config)
	must(t, err)
	must(t, errors.Join(c.CatchUp(t.Context(), publishFunc(func([]byte) error { return nil })), c.Close()))
	l.Remove(gone.Path())
	flush(t, p, l.Config, (*collector.Collector).Resend)
	expect(t, p, "SELECT session, (SELECT count() FROM readings) FROM uses ORDER BY 1", "[[gone 1] [kept 1]]")
}

func TestFleetAndLocalCollectorsShareAFolder(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	deploySession(l, "s")
	local := l.Config
	fleet := local
	fleet.Options = &collector.Options{Destination: collector.Fleet, ID: "laptop-7", Getenv: l.Options.Getenv}
	flush(t, p, local, func(*collector.Collector) error {
		flush(t, p, fleet, nil)
		return nil
	})
	expect(t, p, "SELECT count(), countIf(collector = 'laptop-7') FROM uses", "[[2 1]]")

	fleet.Options.ID = "laptop-8"
	if _, err := collector.New(fleet); err == nil || !strings.Contains(err.Error(), "skilltail enroll laptop-7") {
		t.Fatalf("another collector's credential gave %v", err)
	}
}

func TestRehearsalShowsWhatIsThenSentAndChangesNothing(t *testing.T) {
	l := newLaptop(t, pipetest.New(t))
	now := time.Now().Add(time.Minute)
	l.Options.Now = func() time.Time { return now }
	deploySession(l, "queued")
	queue(t, l)
	deploySession(l, "unread")
	contents := func() map[string]string {
		files := map[string]string{}
		must(t, filepath.WalkDir(l.Config.DataDir, func(name string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(name)
			files[name] = string(data)
			return err
		}))
		return files
	}
	var shown, sent []string
	into := func(list *[]string) publishFunc {
		return func(envelope []byte) error {
			*list = append(*list, string(envelope))
			_, err := schema.Decode(envelope)
			return err
		}
	}
	c, err := collector.New(l.Config)
	must(t, err)
	defer c.Close()
	before := contents()
	must(t, collector.Rehearse(t.Context(), l.Config, into(&shown)))
	if !reflect.DeepEqual(before, contents()) {
		t.Error("the data folder changed")
	}
	must(t, c.Flush(t.Context(), into(&sent)))
	if len(sent) != 4 || !slices.Equal(shown, sent) {
		t.Errorf("shown %s\nsent  %s", shown, sent)
	}
}
