package session

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
)

func TestStoredAsksComeBackTheSame(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		skill := func() string { return pick(r, "/a", "/a/b", "/b", "built-in") }
		some := func() (skills []string) {
			for range r.IntN(3) {
				skills = append(skills, skill())
			}
			return skills
		}
		var asks askList
		for i := range 1 + r.IntN(6) {
			a := ask{At: time.Unix(int64(i), 0).UTC(), Answered: oneIn(r, 2), Related: some()}
			if oneIn(r, 2) {
				a.Until = a.At.Add(time.Second)
			}
			for range r.IntN(4) {
				a.Wants = append(a.Wants, want{Skill: skill(), Sure: oneIn(r, 2), SameJob: some()})
			}
			asks = append(asks, a)
		}
		var loaded askList
		if err := json.Unmarshal(encode(asks), &loaded); err != nil || !reflect.DeepEqual(loaded, asks) {
			t.Fatalf("seed %d: %+v came back as %+v (%v)", seed, asks, loaded, err)
		}
	}
}

func TestEveryStoredFormOfAsksOpens(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	wanted := askList{{At: at, Answered: true, Wants: []want{{Skill: "/a", Sure: true, SameJob: []string{"/b"}}}, Related: []string{"/a", "/b"}}}
	for _, stored := range []string{
		`[{"at":"2026-01-02T03:04:05Z","answered":true,"wants":[{"skill":"/a","sure":true,"same_job":["/b"]}],"related":["/a","/b"]}]`,
		`{"skills":["/a","/b"],"wants":[{"skill":0,"sure":true,"same_job":[1]}],
		  "asks":[{"at":"2026-01-02T03:04:05Z","answered":true,"wants":[0],"related":[0,1]}]}`,
	} {
		var loaded askList
		if err := json.Unmarshal([]byte(stored), &loaded); err != nil || !reflect.DeepEqual(loaded, wanted) {
			t.Errorf("%s opens as %+v (%v)", stored, loaded, err)
		}
	}
	if json.Unmarshal([]byte(`{"skills":["/a"],"wants":[{"skill":1}],"asks":[{"wants":[0]}]}`), new(askList)) == nil {
		t.Error("a want of a skill that isn't listed was accepted")
	}
}
