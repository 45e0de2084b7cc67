package collector_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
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

func TestPollsSlowDownFurtherBehindNotifications(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has notifications")
	}
	p := pipetest.New(t)
	l := newLaptop(t, p)
	l.Options.PollOnly = false
	session := deploySession(l, "s")
	loop := step(t, p, l)
	loop.after(0)
	loop.after(61 * time.Second)
	dozing := loop.Interval()
	session.Reply("More.").Save(l.Machine)
	loop.after(time.Second)
	if dozing != 15*time.Second || loop.Interval() != time.Second {
		t.Errorf("polls come every %s after a minute, and every %s after an append", dozing, loop.Interval())
	}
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

func countRests(l *pipetest.Laptop) *int {
	rests := new(int)
	l.Options.Rest = func() { *rests++ }
	return rests
}

func TestRestComesAfterWorkAndAtMostOnceAMinute(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	rests := countRests(l)
	session := deploySession(l, "s")
	loop := step(t, p, l)
	expectAfter := func(passed time.Duration, want int, when string) {
		t.Helper()
		loop.after(passed)
		if *rests != want {
			t.Fatalf("%d rests %s, want %d", *rests, when, want)
		}
	}
	expectAfter(0, 0, "while events wait")
	expectAfter(time.Second, 1, "once they are sent")
	session.Reply("More.").Save(l.Machine)
	expectAfter(time.Second, 1, "during more work")
	expectAfter(time.Second, 1, "within the minute")
	expectAfter(time.Minute, 2, "after the minute")
}

func TestAPolicyIsNoticedAmongManyRepositories(t *testing.T) {
	p := pipetest.New(t)
	l := p.Laptop(testhome.New(t))
	const repos = 48
	repo := func(i int) string { return fmt.Sprint(testhome.Home, "/work/r", i) }
	for i := range repos {
		furnish(l, repo(i))
		l.Remove(repo(i) + "/.skilltail.yaml")
		session := substitution(repo(i), fmt.Sprint("s", i))
		session.Save(l.Machine)
		l.Touch(session.Path(), time.Now().Add(time.Duration(i-repos)*time.Hour))
	}
	loop := step(t, p, l)
	loop.after(0)
	const judged = "SELECT uniqExact(session) FROM verdicts WHERE contest = 'checkpoint'"
	expect(t, p, judged, "[[0]]")

	// That of the latest repository takes one turn, and any other's a round at most.
	l.Write(repo(repos-1)+"/.skilltail.yaml", contest)
	loop.after(time.Millisecond)
	expect(t, p, judged, "[[1]]")
	l.Write(repo(0)+"/.skilltail.yaml", contest)
	for range 3 {
		loop.after(time.Millisecond)
	}
	expect(t, p, judged, "[[2]]")
	l.Write(testhome.Home+"/.skilltail.yaml", contest)
	loop.after(time.Millisecond)
	expect(t, p, judged, fmt.Sprintf("[[%d]]", repos))
}

func TestAChangedSkillIsNoticedAmongManyLibraries(t *testing.T) {
	p := pipetest.New(t)
	l := p.Laptop(testhome.New(t))
	const repos = 48
	repo := func(i int) string { return fmt.Sprint(testhome.Home, "/work/r", i) }
	for i := range repos {
		furnish(l, repo(i))
		session := sessionIn(repo(i), fmt.Sprint("s", i))
		session.Now = session.Now.Add(time.Duration(i) * time.Hour)
		session.Prompt("Hello").Save(l.Machine)
	}
	loop := step(t, p, l)
	loop.after(0)
	expectAfter := func(rechecks int, skill string, want int) {
		t.Helper()
		for range rechecks {
			loop.after(2 * time.Hour)
		}
		expect(t, p, "SELECT count() FROM installs WHERE current AND skill = '"+skill+"'", fmt.Sprintf("[[%d]]", want))
	}

	// That of the latest repository takes one recheck, as does one that all have, and any other a round at most.
	l.Skill(repo(repos-1)+"/.claude/skills/latest", "New.")
	expectAfter(1, "latest", 1)
	l.Skill(testhome.Home+"/.claude/skills/personal", "New.")
	expectAfter(1, "personal", repos)
	l.Skill(repo(0)+"/.claude/skills/oldest", "New.")
	expectAfter(2, "oldest", 1)
}

func TestASessionGoesOnAfterItsSkillsAreForgotten(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	rests := countRests(l)
	session := deploySession(l, "s")
	loop := step(t, p, l)
	loop.after(0)
	loop.after(time.Second)
	loop.after(6 * time.Minute)
	if *rests != 2 {
		t.Fatalf("%d rests after work and a long lull, want 2", *rests)
	}
	session.Read(checkpoint + "/SKILL.md").Read(checkpoint + "/SKILL.md").Save(l.Machine)
	loop.after(time.Second)
	expect(t, p, "SELECT count(), uniqExact(version), min(version != '') FROM uses WHERE via = 'read'", "[[2 1 1]]")
}
