package session

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// Each test here asks an index, and then gets the same answer by going through everything.

// forRandomSessions hands over judgements that have their events and contests.
func forRandomSessions(t *testing.T, check func(t *testing.T, j *judgement)) {
	for seed := range uint64(400) {
		s, p := randomSession(rand.New(rand.NewPCG(seed, 1)))
		j := &judgement{inv: s.Inventory, policy: p, threads: s.Transcript, top: s.Transcript[""], ended: endOf(s.Transcript)}
		j.deeds = map[*thread]map[clause][]deed{}
		j.gatherEvents()
		j.indexEvents()
		j.findInstalled()
		j.enterContests()
		check(t, j)
		if t.Failed() {
			t.Fatalf("with the seed %d", seed)
		}
	}
}

func agree(t *testing.T, what string, indexed, plain any) {
	t.Helper()
	if !reflect.DeepEqual(indexed, plain) {
		t.Errorf("%s: the index gives %+v, and the plain search %+v", what, indexed, plain)
	}
}

func TestHistoriesAgreeWithPlainSearch(t *testing.T) {
	forRandomSessions(t, func(t *testing.T, j *judgement) {
		for _, e := range j.events {
			first := func(accept func(*event) bool) *event {
				for _, other := range j.events {
					if other.Copy.Is(&e.Copy) && accept(other) {
						return other
					}
				}
				return nil
			}
			agree(t, "write", j.firstWriteTo(&e.Copy), first((*event).isWrite))
			agree(t, "opening", j.firstOpeningOf(&e.Copy), first((*event).isOpening))
			agree(t, "stated use", j.firstStatedUseOf(&e.Copy), first(func(o *event) bool { return o.stated && o.isUse() }))
			agree(t, "other version", j.firstUseOf(&e.Copy, e.Copy.Differs), first(func(o *event) bool { return o.isUse() && differ(&o.Copy, &e.Copy) }))
			agree(t, "beyond reading", j.nextBeyondReading(e), first(func(o *event) bool {
				return o.compare(e.moment) >= 0 && (o.isWrite() || o.isUse() && !o.isRead())
			}))
		}
	})
}

func TestContestIndexAgreesWithPlainSearch(t *testing.T) {
	forRandomSessions(t, func(t *testing.T, j *judgement) {
		rivals := j.loadableRivals()
		for _, c := range j.contests {
			var events []memberEvent
			for _, e := range j.events {
				if role := c.roleOf(&e.Copy); role != outsider {
					events = append(events, memberEvent{e, role})
				}
			}
			agree(t, "events", c.events, events)
			agree(t, "rivals", rivals[c], kept(j.installed, func(o *skills.Copy) bool { return o.Loadable() && c.roleOf(o) == rival }))
		}
		named := copiesByContest(j.policy, j.installed)
		for i := range j.policy.Contests {
			declared := &j.policy.Contests[i]
			agree(t, "declared", declaredContest(declared, named[policy.FoldName(declared.Skill)]), declaredContest(declared, j.installed))
		}
		for _, c := range j.installed {
			agree(t, "intending", j.contestIndex.intending(c), kept(j.contests, func(o *contest) bool { return o.intended.Is(c) }))
		}
	})
}

func kept[T any](all []T, keep func(T) bool) (some []T) {
	for _, one := range all {
		if keep(one) {
			some = append(some, one)
		}
	}
	return some
}

func TestTurnsAgreeWithPlainSearch(t *testing.T) {
	outcomes := map[schema.Outcome]bool{}
	forRandomSessions(t, func(t *testing.T, j *judgement) {
		j.contestFor = map[*skills.Copy]*contest{}
		for i, indexed := range j.turns() {
			a := &j.top.Asks[i]
			plain := turn{judgement: j, ask: a, wants: indexed.wants}
			compacted := j.top.compactionBefore(a.At)
			for _, e := range j.events {
				switch {
				case !e.isChoice():
				case a.covers(e.turnAt):
					plain.ran = append(plain.ran, e)
				case e.At.After(a.At) || e.subagent || e.rewound || e.Part != schema.PartInstructions:
				case compacted == nil || !e.At.Before(compacted.At) || slices.Contains(compacted.Restored, e.Copy.Name):
					plain.recalled = append(plain.recalled, e)
				}
			}
			rows := indexed.requests()
			agree(t, fmt.Sprint("ask ", i), rows, plain.requests())
			for _, row := range rows {
				outcomes[row.outcome] = true
			}
		}
	})
	if len(outcomes) != 4 {
		t.Errorf("the sessions reach only the outcomes %v", outcomes)
	}
}

func TestRunIndexAgreesWithPlainSearch(t *testing.T) {
	forRandomSessions(t, func(t *testing.T, j *judgement) {
		for _, c := range j.contests {
			runs := j.runsOf(c)
			index := indexRuns(runs)
			for _, thread := range j.threads {
				for _, deeds := range j.deedsOf(thread) {
					for _, d := range deeds {
						var plain signs
						for _, run := range runs {
							may, surely := run.holds(thread, d)
							plain.add(signs{matched: surely && !d.Doubtful, doubted: may})
						}
						agree(t, "signs", index.signsOf(thread, []deed{d}), plain)
					}
				}
			}
		}
	})
}

func TestSharedKeysAgreeWithComparingEveryCopy(t *testing.T) {
	forRandomSessions(t, func(t *testing.T, j *judgement) {
		agree(t, "clashes", append([][]*skills.Copy(nil), clashes(j.namesakes())...), append([][]*skills.Copy(nil), clashes(j.installed)...))

		entries, omitted := j.findListed(nil)
		for _, c := range j.installed {
			j.sharedKeys[c.Key] = true
		}
		plainEntries, plainOmitted := j.findListed(nil)
		agree(t, "listed", entries, plainEntries)
		agree(t, "omitted", omitted, plainOmitted)
	})
}
