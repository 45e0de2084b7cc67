package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	shortCalls, longCalls = 500, 50_000
	// usesEvery is how many calls there are for each that runs a skill's script.
	usesEvery = 40
	appends   = 20
	// appendGap lets each append go through the pipeline by itself.
	appendGap = 300 * time.Millisecond
)

// BenchmarkAppend compares what one more call costs "skilltail up", without its
// engine, in a long session and in a short one.
func BenchmarkAppend(b *testing.B) {
	home := testhome.New(b)
	skill := home.Skill(testhome.Repo+"/.claude/skills/checkpoint", "Save the work.", "run.py")
	call := func(s *testhome.Claude) { s.Bash("ls", "README.md") }
	uses := 0
	use := func(s *testhome.Claude) {
		s.Bash("python "+skill+"/run.py", "Saved.")
		uses++
	}

	// Each session ends about now.
	sessions := map[int]*testhome.Claude{}
	for _, calls := range []int{shortCalls, longCalls} {
		s := testhome.NewClaude(fmt.Sprint("s", calls))
		s.Now = time.Now().Add(-time.Duration(calls) * 2 * time.Second)
		s.Prompt("Go on")
		for i := range calls {
			if i%usesEvery == 0 {
				use(s)
			} else {
				call(s)
			}
		}
		s.Save(home)
		sessions[calls] = s
	}
	pipelines := startPipelines(b, machine{root: home.Root})
	awaitUses := func() {
		for _, p := range pipelines {
			p.await(b, "uses", uses)
		}
	}
	awaitUses()

	type cost struct{ ms, kilobytes float64 }
	spent := func(p *pipeline) cost {
		return cost{cpuSoFar(p.process).Seconds() * 1000, procNumber(p.process, "io", "wchar:") / 1000}
	}
	for _, kind := range []struct {
		name string
		add  func(*testhome.Claude)
	}{{"call", call}, {"use", use}} {
		// The two sessions take turns, so that both meet the same noise.
		totals := make([]map[int]cost, len(pipelines))
		before := make([]cost, len(pipelines))
		for i := range totals {
			totals[i] = map[int]cost{}
		}
		for range appends {
			for calls, s := range sessions {
				for i, p := range pipelines {
					before[i] = spent(p)
				}
				kind.add(s)
				s.Save(home)
				time.Sleep(appendGap)
				for i, p := range pipelines {
					after, total := spent(p), totals[i][calls]
					totals[i][calls] = cost{total.ms + after.ms - before[i].ms, total.kilobytes + after.kilobytes - before[i].kilobytes}
				}
			}
		}
		awaitUses()
		for i, p := range pipelines {
			short, long := totals[i][shortCalls], totals[i][longCalls]
			b.ReportMetric(long.ms/appends, p.prefix+kind.name+"-ms")
			b.ReportMetric(long.ms/short.ms, p.prefix+kind.name+"-x-cpu")
			b.ReportMetric(long.kilobytes/appends, p.prefix+kind.name+"-kB")
			b.ReportMetric(long.kilobytes/short.kilobytes, p.prefix+kind.name+"-x-bytes")
		}
	}
}
