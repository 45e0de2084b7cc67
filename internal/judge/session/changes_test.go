package session

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

func TestTouchesDifferByEveryField(t *testing.T) {
	whole := touch{
		moment{Sequence: 1}, skills.Copy{Name: "a"}, "via", "part", "why", "change", true, map[string]int64{"a": 1}, "file", "version",
	}
	if !whole.equals(whole.clone()) {
		t.Error("a touch differs from its clone")
	}
	for field := range reflect.TypeFor[touch]().Fields() {
		other := whole
		if field.Anonymous {
			other.moment = moment{}
		} else {
			reflect.ValueOf(&other).Elem().FieldByIndex(field.Index).SetZero()
		}
		if whole.equals(&other) {
			t.Errorf("%s is not compared", field.Name)
		}
	}
}

func TestStoredChangesAddUpToTheState(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	key := func() string { return strconv.Itoa(r.IntN(12)) }
	live, memo := &State{}, Memo{}
	edits := []func(*thread){
		func(t *thread) { t.advance(time.Unix(r.Int64N(1000), 0).UTC()) },
		func(t *thread) { t.Tokens.add(agent.Usage{ID: key() + key(), Output: 1}) },
		func(t *thread) { put(&t.Loads, key(), &load{Name: key(), Copy: &skills.Copy{}}) },
		func(t *thread) { put(&t.Touches, key(), &touch{Read: map[string]int64{key(): 1}}) },
		func(t *thread) { t.Asks = append(t.Asks, ask{Related: []string{key()}}) },
		func(t *thread) { t.Asks = t.Asks[:r.IntN(len(t.Asks)+1)] },
		func(t *thread) { t.Model = []string{"", "m"}[r.IntN(2)] },
		func(t *thread) {
			if l := t.Loads[key()]; l != nil {
				l.Copy.Version = key()
			}
			if touched := t.Touches[key()]; touched != nil {
				touched.Read[key()]++
			}
			if len(t.Asks) > 0 {
				t.Asks[r.IntN(len(t.Asks))].Answered = true
			}
		},
	}
	upsets := []func(*thread){
		func(t *thread) { *t = thread{} },
		func(t *thread) { delete(t.Loads, key()) },
		func(t *thread) { delete(t.Touches, key()) },
		func(*thread) { delete(live.Transcript, "0") },
		func(*thread) { live.SkillDirs = []string{key()} },
	}

	var stored *State
	applied := 0
	for step := range 1000 {
		for range 1 + r.IntN(4) {
			threads := []*map[string]*thread{&live.Transcript, &live.HookLog}[r.IntN(2)]
			id := strconv.Itoa(r.IntN(2))
			if (*threads)[id] == nil {
				put(threads, id, new(thread))
			}
			choice := edits
			if r.IntN(20) == 0 {
				choice = upsets
			}
			choice[r.IntN(len(choice))]((*threads)[id])
		}

		var err error
		if change, suffices := memo.Change(live); suffices {
			var decoded Change
			err = json.Unmarshal(encode(change), &decoded)
			stored.Apply(decoded)
			applied++
		} else {
			stored = new(State)
			err = json.Unmarshal(encode(live), stored)
		}
		if got, want := string(encode(stored)), string(encode(live)); err != nil || got != want {
			t.Fatalf("step %d (%v):\n got %s\nwant %s", step, err, got, want)
		}
	}
	if applied < 800 {
		t.Errorf("only %d steps were stored as changes", applied)
	}
}
