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

	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

var latencyFor = flag.Duration("append-for", 15*time.Second, "how long to append at each pace")

// BenchmarkLatency times a use from its append to the end of the first query
// that counts it. Appends keep their pace whatever the pipeline does.
func BenchmarkLatency(b *testing.B) {
	measureLatency(b, testenv.Binary(b), "")
	if *release != "" {
		measureLatency(b, *release, "release-")
	}
}

func measureLatency(b *testing.B, binary, prefix string) {
	const skill = "/home/dev/.claude/skills/deploy"
	m := machine{root: b.TempDir()}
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

	p := startPipeline(b, m, binary)
	p.await(b, "uses", 1)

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
				count, answeredAt = p.count(b, "uses"), time.Now()
			}
			delays = append(delays, answeredAt.Sub(at))
		}
		slices.Sort(delays)
		for _, percent := range []float64{50, 95} {
			rank := int(math.Ceil(percent / 100 * float64(len(delays))))
			b.ReportMetric(delays[rank-1].Seconds()*1000, fmt.Sprintf("%s%s-p%.0f-ms", prefix, pace.name, percent))
		}
	}
}
