package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	shortCalls, longCalls = 500, 50_000
	// callsPerUse is how many calls there are for each that runs a skill's script.
	callsPerUse = 40
	appends     = 20
	// appendGap lets each append go through the pipeline by itself.
	appendGap = 300 * time.Millisecond
)

// appender has a short and a long session, and the pipelines that follow them.
type appender struct {
	home        *testhome.Machine
	skill       string
	short, long *testhome.Claude
	uses        int
	pipelines   []*pipeline
}

// BenchmarkAppend compares what one more call costs "skilltail up", without its
// engine, in a long session and in a short one.
func BenchmarkAppend(b *testing.B) {
	a := &appender{home: testhome.New(b)}
	a.skill = a.home.Skill(testhome.Repo+"/.claude/skills/checkpoint", "Save the work.", "run.py")
	a.short = a.session(shortCalls)
	a.long = a.session(longCalls)
	a.pipelines = startPipelines(b, machine{root: a.home.Root})
	a.await(b, "uses", a.uses)

	a.measure(b, "call", a.call)
	a.measure(b, "use", a.use)

	// Release 1 counts a fork's copied uses again, so only today's program goes on.
	a.pipelines = a.pipelines[:1]
	for _, s := range []*testhome.Claude{a.short, a.long} {
		fork := testhome.NewClaude(s.ID + "-fork")
		text, err := os.ReadFile(a.home.Local(s.Path()))
		mustSucceed(b, err)
		a.home.Write(fork.Path(), strings.ReplaceAll(string(text), `"`+s.ID+`"`, `"`+fork.ID+`"`))
		fork.Now = s.Now
		fork.Prompt("Try another way").Save(a.home)
	}
	a.await(b, "sessions", 4)
	// The first append decides which of the two is the original.
	for _, s := range []*testhome.Claude{a.short, a.long} {
		a.use(s)
		s.Save(a.home)
	}
	a.await(b, "uses", a.uses)
	a.measure(b, "forked", a.call)
}

func (a *appender) call(s *testhome.Claude) { s.Bash("ls", "README.md") }

func (a *appender) use(s *testhome.Claude) {
	s.Bash("python "+a.skill+"/run.py", "Saved.")
	a.uses++
}

// session writes one that ends about now.
func (a *appender) session(calls int) *testhome.Claude {
	s := testhome.NewClaude(fmt.Sprint("s", calls))
	s.Now = time.Now().Add(-time.Duration(calls) * 2 * time.Second)
	s.Prompt("Go on")
	for i := range calls {
		if i%callsPerUse == 0 {
			a.use(s)
		} else {
			a.call(s)
		}
	}
	s.Save(a.home)
	return s
}

func (a *appender) await(b *testing.B, view string, rows int) {
	for _, p := range a.pipelines {
		p.await(b, view, rows)
	}
}

// measure has the two sessions take turns, so that both meet the same noise.
func (a *appender) measure(b *testing.B, name string, add func(*testhome.Claude)) {
	type account struct {
		*pipeline
		session *testhome.Claude
	}
	ms, kilobytes := map[account]float64{}, map[account]float64{}
	// book subtracts the counters before an append, and adds them after it.
	book := func(s *testhome.Claude, sign float64) {
		for _, p := range a.pipelines {
			ms[account{p, s}] += sign * cpuSoFar(p.process).Seconds() * 1000
			kilobytes[account{p, s}] += sign * procNumber(p.process, "io", "wchar:") / 1000
		}
	}
	for range appends {
		for _, s := range []*testhome.Claude{a.short, a.long} {
			book(s, -1)
			add(s)
			s.Save(a.home)
			time.Sleep(appendGap)
			book(s, +1)
		}
	}
	a.await(b, "uses", a.uses)
	for _, p := range a.pipelines {
		short, long := account{p, a.short}, account{p, a.long}
		b.ReportMetric(ms[long]/appends, p.prefix+name+"-ms")
		b.ReportMetric(ms[long]/ms[short], p.prefix+name+"-x-cpu")
		b.ReportMetric(kilobytes[long]/appends, p.prefix+name+"-kB")
		b.ReportMetric(kilobytes[long]/kilobytes[short], p.prefix+name+"-x-bytes")
	}
}
