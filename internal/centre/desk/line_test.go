package desk

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go"
)

func TestARepeatKeepsItsPlaceInLineAndAFullLineNeverBlocks(t *testing.T) {
	l := newLine()
	ask := func(machine int, reply string) {
		l.add(&nats.Msg{Reply: reply, Data: fmt.Appendf(nil, `{"id":"%d"}`, machine)})
	}
	for machine := range maxInLine + 1 {
		ask(machine, "first")
	}
	ask(0, "again")
	if got := l.next(t.Context()).Reply + " " + l.next(t.Context()).Reply; got != "again first" || len(l.order) != maxInLine-2 {
		t.Errorf("served %q, and %d wait", got, len(l.order))
	}
}
