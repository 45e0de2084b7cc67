package collector_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// copyInto returns history as another session or a side file repeats it, with no mark.
func copyInto(c *testhome.Claude, history string) string {
	history = regexp.MustCompile(`"sessionId":"[^"]*"`).ReplaceAllString(history, `"sessionId":"`+c.ID+`"`)
	if c.AgentID != "" {
		history = strings.ReplaceAll(history, `"isSidechain":false`, `"isSidechain":true,"agentId":"`+c.AgentID+`"`)
	}
	return history
}

func sessionAfter(id string, hours int) *testhome.Claude {
	c := testhome.NewClaude(id)
	c.Now = c.Now.Add(time.Duration(hours) * time.Hour)
	return c
}

// forks writes a family of sessions that copy from each other, in any order and
// cut at any byte. Their ids start with "kin".
type forks struct {
	t *testing.T
	r *rand.Rand
	p *pipetest.Pipeline
	l *pipetest.Laptop
	// unwritten holds what each of paths still lacks.
	paths, unwritten []string
	// prefix starts the family's ids, and answers counts the answers that were really given.
	prefix  string
	answers int
}

func newForks(t *testing.T, seed uint64, p *pipetest.Pipeline, l *pipetest.Laptop) *forks {
	f := &forks{t: t, r: rand.New(rand.NewPCG(seed, 3)), p: p, l: l, prefix: fmt.Sprintf("kin%d-", seed)}
	members := []*testhome.Claude{testhome.NewClaude(f.prefix + "m")}
	histories := []string{f.ownSteps(members[0])}
	f.add(members[0], histories[0])
	for i := range 4 {
		// Copy a stretch of any member. Ids don't sort by age.
		from := f.r.IntN(len(members))
		lines := strings.SplitAfter(histories[from], "\n")
		first := f.r.IntN(2) * f.r.IntN(len(lines)/2)
		stretch := strings.Join(lines[first:len(lines)-f.r.IntN(2)*f.r.IntN(len(lines)/2)], "")

		c := sessionAfter(fmt.Sprintf("%s%c%d", f.prefix, 'a'+f.r.IntN(26), i), i+1)
		opening := ""
		switch f.r.IntN(4) {
		case 0:
			aside := members[from].Subagent(fmt.Sprint("aside", i))
			aside.Now = c.Now
			f.add(aside, copyInto(aside, stretch)+f.ownSteps(aside))
			continue
		case 1:
			opening = testhome.JSONLine(testhome.Object{"type": "queue-operation", "timestamp": c.Now})
		}
		history := copyInto(c, stretch)
		if f.r.IntN(4) > 0 {
			history += f.ownSteps(c)
		}
		f.add(c, opening+history)
		members = append(members, c)
		histories = append(histories, history)
	}
	return f
}

func (f *forks) ownSteps(c *testhome.Claude) string {
	text := randomSteps(f.r, c)
	f.answers += strings.Count(text, `"type":"assistant"`)
	return text
}

func (f *forks) add(c *testhome.Claude, text string) {
	f.paths = append(f.paths, c.Path())
	f.unwritten = append(f.unwritten, text)
}

func (f *forks) step() {
	i := f.r.IntN(len(f.paths))
	size := len(f.unwritten[i])
	cut := min(f.r.IntN(2*size+1), size)
	f.l.Append(f.paths[i], f.unwritten[i][:cut])
	f.unwritten[i] = f.unwritten[i][cut:]
}

// finish writes the rest, and checks what an equal scan would not: that each answer counts once.
func (f *forks) finish() {
	f.t.Helper()
	for i, path := range f.paths {
		f.l.Append(path, f.unwritten[i])
	}
	for _, wait := range []time.Duration{time.Hour, 2 * time.Hour} { // a side file may wait for its parent
		f.l.Options.Now = later(wait)
		f.l.Collect()
	}
	expect(f.t, f.p, "SELECT sum(output_tokens) FROM sessions WHERE startsWith(id, '"+f.prefix+"')", fmt.Sprintf("[[%d]]", 5*f.answers))
}

// forkedPair returns a session with a verdict and a request, and an unmarked fork with neither.
func forkedPair(l *pipetest.Laptop) (original, forked *testhome.Claude, history string) {
	installReviewers(l.Machine)
	l.Write(repoPolicy, contest)
	original = testhome.NewClaude("original")
	original.Prompt("Do a code review of my changes").Skill("review", ownReview)
	history = original.Prompt("A handover").Skill("checkpoint-2", rival).Take()
	return original, sessionAfter("fork", 1).Prompt("Hello").Reply("Hello."), history
}

func expectCountedOnce(t *testing.T, p *pipetest.Pipeline) {
	t.Helper()
	expect(t, p, "SELECT session, skill FROM uses ORDER BY at", "[[original review] [original checkpoint-2]]")
	expect(t, p, "SELECT session FROM verdicts WHERE contest = 'checkpoint'", "[[original]]")
	expect(t, p, "SELECT DISTINCT session FROM requests", "[[original]]")
	expect(t, p, "SELECT id, output_tokens FROM sessions ORDER BY id", "[[fork 5] [original 10]]")
}

func TestAForkThatWasReadFirstGivesItsCopiesBack(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	original, forked, history := forkedPair(l)
	l.Write(forked.Path(), copyInto(forked, history)+forked.Take())
	l.Collect()
	expect(t, p, "SELECT session FROM uses", "[[fork] [fork]]")

	l.Write(original.Path(), history)
	l.Collect()
	expectCountedOnce(t, p)
	l.AwaitScan()
}

func inState(t *testing.T, l *pipetest.Laptop, work func(*bolt.Tx) error) {
	store, err := state.Open(state.Folder{DataDir: l.Config.DataDir}, "", testenv.Logger(t))
	must(t, err)
	defer store.Close()
	must(t, store.Update(work))
}

var indexBuckets = []string{"lineages", "marks"}

func TestADeletedOriginalKeepsItsHistoryUntilItsForksHaveGone(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	original, forked, history := forkedPair(l)
	days := time.Duration(0)
	waitOutPruning := func() {
		for range 2 {
			days += 8
			l.Options.Now = later(days * 24 * time.Hour)
			l.Collect()
		}
	}
	l.Write(original.Path(), history)
	l.Collect()
	l.Remove(original.Path())
	l.Write(forked.Path(), copyInto(forked, history)+forked.Take())
	waitOutPruning()
	expectCountedOnce(t, p)

	// A second fork, with nothing of its own, would outrank the first.
	second := testhome.NewClaude("second")
	l.Write(second.Path(), copyInto(second, history))
	l.Collect()
	expectCountedOnce(t, p)

	l.Remove(forked.Path())
	l.Remove(second.Path())
	waitOutPruning()
	expectCountedOnce(t, p)
	inState(t, l, func(tx *bolt.Tx) error {
		for _, name := range indexBuckets {
			if keys := state.Table[any](name).Keys(tx); len(keys) > 0 {
				t.Errorf("%s still holds %q", name, keys)
			}
		}
		return nil
	})
}

func TestAnUpgradeRetractsCopiesThatWereSent(t *testing.T) {
	for name, mark := range map[string]string{"unmarked": "", "branch": `"forkedFrom":{"sessionId":"original"},`} {
		t.Run(name, func(t *testing.T) {
			p := pipetest.New(t)
			l := newLaptop(t, p)
			original, forked, history := forkedPair(l)
			own := forked.Take()
			l.Write(original.Path(), history)

			// Records without ids stand in for a release that didn't look at them.
			l.Write(forked.Path(), strings.ReplaceAll(copyInto(forked, history), `"uuid"`, `"other"`)+own)
			l.Collect()
			expect(t, p, "SELECT count() FROM uses", "[[4]]")
			ageState(t, l)
			inState(t, l, func(tx *bolt.Tx) (err error) {
				for _, name := range indexBuckets {
					err = errors.Join(err, tx.DeleteBucket([]byte(name)))
				}
				return err
			})

			l.Write(forked.Path(), strings.ReplaceAll(copyInto(forked, history), `"uuid"`, mark+`"uuid"`)+own)
			l.Collect()
			expectCountedOnce(t, p)
			l.AwaitScan()
		})
	}
}

func TestAForkThatIsReadAnewKeepsTheVersionsThatWereSeen(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	original, forked, history := forkedPair(l)
	l.Write(forked.Path(), copyInto(forked, history)+forked.Take())
	l.Collect()
	l.Write(checkpoint+"/SKILL.md", "Changed.")
	l.Touch(checkpoint, forked.Now)
	forked.Reply("Again.").Skill("checkpoint", checkpoint).Read(checkpoint + "/SKILL.md").Save(l.Machine)
	l.Collect()
	const sql = "SELECT version FROM uses WHERE skill = 'checkpoint' AND version != ''"
	seen := p.Answer(sql)

	l.Write(checkpoint+"/SKILL.md", "Changed once more.")
	l.Write(original.Path(), history)
	l.Collect()
	expect(t, p, "SELECT count() FROM uses WHERE session = 'fork' AND version != ''", "[[2]]")
	expect(t, p, sql, seen)
}
