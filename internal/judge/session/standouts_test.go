package session

import (
	"math/rand/v2"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

func TestStandoutsAgreeWithPlainSearch(t *testing.T) {
	type naming struct{ name, alias string }
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 2))
		state, _ := randomSession(r)
		top := state.Transcript[""]
		asked := randomCopy(r)

		outsiders, ahead, isWritten := map[naming]bool{}, map[*load]bool{}, false
		reach := func(c *skills.Copy) {
			if c != nil && c.Key == "" {
				outsiders[naming{c.Name, c.Alias}] = true
			}
		}
		for _, l := range top.Loads {
			reach(l.Copy)
			if l.BeforePrompt {
				ahead[l] = true
			}
		}
		for _, touched := range top.Touches {
			reach(&touched.Copy)
			isWritten = isWritten || touched.Change != "" && touched.Copy.Is(&asked)
		}

		s := standoutsOf(top)
		gotOutsiders, gotAhead := map[naming]bool{}, map[*load]bool{}
		for _, c := range s.outsiders {
			gotOutsiders[naming{c.Name, c.Alias}] = true
		}
		for _, l := range s.ahead {
			gotAhead[l] = true
		}
		agree(t, "outsiders", gotOutsiders, outsiders)
		agree(t, "ahead", gotAhead, ahead)
		agree(t, "written", s.wasWritten(&asked), isWritten)
		if t.Failed() {
			t.Fatalf("with the seed %d", seed)
		}
	}
}
