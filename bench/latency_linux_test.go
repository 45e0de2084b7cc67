package bench

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var latencyFor = flag.Duration("append-for", 15*time.Second, "how long to append at each pace")

// BenchmarkLatency times a use from its append to the end of the first query
// that counts it. Appends keep their pace whatever the pipeline does.
func BenchmarkLatency(b *testing.B) {
	const skill = "/home/dev/.claude/skills/deploy"
	m, data := machine{root: b.TempDir()}, b.TempDir()
	write := func(name, text string) error {
		name = filepath.Join(m.root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	}
	session := testhome.NewClaude("s")
	use := func() error { return write(session.Path(), session.Skill("deploy", skill).Take()) }
	mustSucceed(b, write(skill+"/SKILL.md", "---\nname: deploy\ndescription: Deploys the shop.\n---\nDeploy it.\n"))
	session.Prompt("Please deploy")
	mustSucceed(b, use())

	process := m.skilltail(b, "up", "--data", data, "--listen", "127.0.0.1:0")
	process.Env = append(process.Env, embedded.LibraryVariable+"="+testenv.Library(b))
	startUntilCleanup(b, process)
	var db *store.Store
	testenv.Eventually(b, "up to start", func() bool {
		found, err := up.Find(b.Context(), data)
		if err == nil {
			db, err = store.Open(b.Context(), found.ClickHouse)
		}
		return err == nil
	})
	defer db.Close()
	counted := func() (n int) {
		_, _ = fmt.Sscanf(testenv.Answer(b, db, "SELECT count() FROM uses"), "[[%d]]", &n)
		return n
	}
	testenv.Eventually(b, "the first use", func() bool { return counted() == 1 })

	seen := 1
	for _, pace := range []struct {
		name string
		gap  time.Duration
	}{{"spaced", 500 * time.Millisecond}, {"busy", 50 * time.Millisecond}} {
		appended := make(chan time.Time, *latencyFor/pace.gap)
		go func() {
			defer close(appended)
			for range cap(appended) {
				time.Sleep(pace.gap)
				appended <- time.Now()
				if err := use(); err != nil {
					b.Error(err)
				}
			}
		}()
		var delays []time.Duration
		count, answeredAt := 0, time.Time{}
		for at := range appended {
			for seen++; count < seen; {
				if time.Since(at) > time.Minute {
					b.Fatalf("use %d never arrived", seen)
				}
				time.Sleep(10 * time.Millisecond)
				count, answeredAt = counted(), time.Now()
			}
			delays = append(delays, answeredAt.Sub(at))
		}
		slices.Sort(delays)
		for _, percent := range []float64{50, 95} {
			rank := int(math.Ceil(percent / 100 * float64(len(delays))))
			b.ReportMetric(delays[rank-1].Seconds()*1000, fmt.Sprintf("%s-p%.0f-ms", pace.name, percent))
		}
	}
}
