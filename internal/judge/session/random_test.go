package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

// This file makes up sessions from so few names, folders and times that they often collide.

var randomNames = []string{"save", "Save", "ſave", "save-2", "ship", "lint"}

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

func randomTime(r *rand.Rand) time.Time { return time.Unix(1e9+r.Int64N(12), 0).UTC() }

// randomTimes returns a few different ones, sorted.
func randomTimes(r *rand.Rand) (times []time.Time) {
	for range r.IntN(4) {
		times = append(times, randomTime(r))
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.Compact(times)
}

func randomCopy(r *rand.Rand) skills.Copy {
	name := pick(r, randomNames...)
	c := skills.Copy{
		Name: name, Key: pick(r, name, name, name, "kit:"+name, "save", ""), Alias: pick(r, "", "", "", "ship"),
		Dir:     pick(r, "/repo/", "/home/", "/kit/1/skills/", "/kit/2/skills/") + name,
		Scope:   pick(r, schema.ScopeProject, schema.ScopeProject, schema.ScopePersonal, schema.ScopePlugin, schema.ScopePlugin, schema.ScopeManaged),
		Version: pick(r, "", "1", "2", "3"), InstructionsVersion: pick(r, "", "1", "2"), Unversioned: pick(r, "", "", "too large"),
		Standing: pick(r, agent.Offered, agent.Offered, agent.Offered, agent.Disabled),
	}
	c.Real = pick(r, c.Dir, c.Dir, c.Dir, "", "/home/"+pick(r, randomNames...))
	switch r.IntN(12) {
	case 0:
		c.Dir = ""
		c.Scope = schema.ScopeBundled
	case 1:
		c.Newest = randomTime(r)
		c.Oldest = c.Newest.Add(time.Duration(r.IntN(12)) * time.Second)
	}
	return c
}

func randomPolicy(r *rand.Rand) *policy.Policy {
	p := new(policy.Policy)
	globs := []string{"save-*", "*-2", "s{ave,hip}", "lint", "kit:*", "sh?p", "[k-l]int", "ship/**", `\ship`}
	for _, skill := range []string{"SAVE", "ship", "kit:lint"} {
		if oneIn(r, 4) {
			continue
		}
		p.Contests = append(p.Contests, policy.Contest{
			Skill: skill, Scope: pick(r, "", "", schema.ScopePlugin), Rivals: []string{pick(r, globs...), pick(r, globs...)},
			Constraints: []policy.Constraint{{Name: "rule", DuringSkill: true, Must: policy.Matcher{Write: []string{"*"}}}},
		})
	}
	return p
}

func randomThread(r *rand.Rand, id string, copies []skills.Copy, p *policy.Policy) *thread {
	t := new(thread)
	course := &t.Matches.Conduct.Course
	t.advance(randomTime(r))
	for i := range r.IntN(14) {
		t.advance(randomTime(r))
		at := t.moment(id)
		call := fmt.Sprint("call", i)
		put(&course.Loads, call, i+1)
		if oneIn(r, 8) {
			t.Rewound = append(t.Rewound, call)
		}
		if len(p.Contests) > 0 {
			c := pick(r, p.Contests...)
			course.add(call, deed{place{randomTime(r), r.IntN(14)}, pick(r, mustOf, neverOf)(c.Skill, &c.Constraints[0]), oneIn(r, 4)})
		}
		c := pick(r, copies...)
		if oneIn(r, 2) {
			put(&t.Loads, call, &load{
				moment: at, Name: pick(r, c.Name, c.Key), Copy: pick(r, &c, &c, nil), BeforePrompt: oneIn(r, 5), Prompted: pick(r, randomTime(r), time.Time{}),
				Via: pick(r, schema.ViaTool, schema.ViaUser, schema.ViaPreload), Status: pick(r, agent.Done, agent.Done, agent.Done, agent.Failed),
			})
			continue
		}
		for k := range 1 + r.IntN(2) {
			put(&t.Touches, fmt.Sprint(call, "\x00", k), &touch{
				moment: at, Copy: pick(r, c, pick(r, copies...)), Via: schema.ViaRead, Incidental: oneIn(r, 8),
				Part:   pick(r, schema.PartInstructions, schema.PartResource, schema.PartScript),
				Change: pick(r, "", "", "", "", "", "", schema.ChangeEdited),
			})
		}
	}
	return t
}

func randomSession(r *rand.Rand) (*State, *policy.Policy) {
	p := randomPolicy(r)
	var copies []skills.Copy
	for range 10 {
		copies = append(copies, randomCopy(r))
	}
	s := &State{Inventory: &skills.Inventory{Copies: copies[:7]}}
	for _, id := range []string{"", "a", "b"}[:1+r.IntN(3)] {
		put(&s.Transcript, id, randomThread(r, id, copies, p))
	}

	top := s.Transcript[""]
	for _, at := range randomTimes(r) {
		top.Compactions = append(top.Compactions, compaction{At: at, Restored: []string{pick(r, randomNames...)}})
	}
	for _, at := range randomTimes(r) {
		top.Matches.Conduct.Course.Prompts = append(top.Matches.Conduct.Course.Prompts, promptMark{At: at, AfterReply: oneIn(r, 2)})
	}
	for range r.IntN(6) {
		a := ask{At: randomTime(r), Answered: !oneIn(r, 4)}
		a.Until = pick(r, time.Time{}, a.At.Add(time.Second), a.At.Add(3*time.Second))
		for range 1 + r.IntN(3) {
			a.Wants = append(a.Wants, want{Skill: pick(r, copies...).Dir, Sure: !oneIn(r, 3), SameJob: []string{pick(r, copies...).Dir}})
		}
		top.Asks = append(top.Asks, a)
	}
	return s, p
}
