package collector_test

import (
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
)

// stepped is a laptop's collector whose loop the test turns.
type stepped struct {
	*collector.Stepper
	t      *testing.T
	centre *collector.Connection
}

func step(t *testing.T, p *pipetest.Pipeline, l *pipetest.Laptop) stepped {
	t.Helper()
	c, err := collector.New(l.Config)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	centre, err := c.Connect(collector.NATS{URL: p.NATS})
	must(t, err)
	t.Cleanup(centre.Close)
	return stepped{collector.NewStepper(c), t, centre}
}

func (s stepped) after(passed time.Duration) {
	s.t.Helper()
	must(s.t, s.Tick(s.t.Context(), passed, s.centre))
}

func TestPollsSlowDownInALullUnlessTheyKeepAPageLive(t *testing.T) {
	p := pipetest.New(t)
	for destination, lull := range map[collector.Destination]time.Duration{
		collector.Fleet: 5 * time.Second, collector.Local: time.Second,
	} {
		l := newLaptop(t, p)
		l.Options.Destination, l.Options.PollOnly = destination, true
		session := deploySession(l, "s")
		loop := step(t, p, l)
		var got []time.Duration
		for _, passed := range []time.Duration{0, 9 * time.Second, 2 * time.Second} {
			loop.after(passed)
			got = append(got, loop.Interval())
		}
		session.Reply("More.").Save(l.Machine)
		loop.after(time.Second)
		got = append(got, loop.Interval())
		if want := []time.Duration{time.Second, time.Second, lull, time.Second}; !slices.Equal(got, want) {
			t.Errorf("destination %d polls after %v, want %v", destination, got, want)
		}
	}
}

func TestAFleetGathersAppendsAfterABurst(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Options.Destination = collector.Fleet
	session := deploySession(l, "s")
	loop := step(t, p, l)
	loop.after(0)
	for range 35 {
		session.Read(checkpoint + "/SKILL.md").Save(l.Machine)
		loop.after(time.Millisecond)
	}
	const reads = "SELECT count() FROM uses WHERE via = 'read'"
	expect(t, p, reads, "[[30]]")
	loop.after(10 * time.Second)
	expect(t, p, reads, "[[35]]")
}

func TestRestComesAfterWorkAndAtMostOnceAMinute(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	rests := 0
	l.Options.Rest = func() { rests++ }
	session := deploySession(l, "s")
	loop := step(t, p, l)
	expectAfter := func(passed time.Duration, want int, when string) {
		t.Helper()
		loop.after(passed)
		if rests != want {
			t.Fatalf("%d rests %s, want %d", rests, when, want)
		}
	}
	expectAfter(0, 0, "while events wait")
	expectAfter(time.Second, 1, "once they are sent")
	session.Reply("More.").Save(l.Machine)
	expectAfter(time.Second, 1, "during more work")
	expectAfter(time.Second, 1, "within the minute")
	expectAfter(time.Minute, 2, "after the minute")
}
