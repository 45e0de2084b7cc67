package session

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/skilltail/skilltail/internal/agent"
)

func TestARequestCountsOnceInSessionsOfAnyLength(t *testing.T) {
	for _, requests := range []int{2, maxUnindexedIDs, maxUnindexedIDs + 1, 3 * maxUnindexedIDs} {
		var sum tokens
		for range 3 {
			for i := range requests {
				sum.add(agent.Usage{ID: strconv.Itoa(i), Output: 1})
				sum.add(agent.Usage{ID: strconv.Itoa(i / 2), Output: 1})
			}
			saved, err := json.Marshal(sum)
			sum = tokens{}
			if err != nil || json.Unmarshal(saved, &sum) != nil {
				t.Fatalf("%s was not restored (%v)", saved, err)
			}
		}
		if sum.Total.Output != uint64(requests) {
			t.Errorf("%d requests gave %d tokens", requests, sum.Total.Output)
		}
	}
}
