package session

import (
	"encoding/binary"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
)

// tokens sums a thread's model requests, each once.
type tokens struct {
	Total tokenCount `json:"total"`
	// Last is the newest request, whose count may still grow.
	Last    tokenCount `json:"last"`
	LastID  uint64     `json:"last_id,omitempty"`
	Counted idSet      `json:"counted,omitempty"`
}

type tokenCount struct {
	Input  uint64 `json:"input"`
	Cached uint64 `json:"cached"`
	Output uint64 `json:"output"`
}

func (t *tokens) add(usage agent.Usage) {
	hash := fnv.New64a()
	hash.Write([]byte(usage.ID))
	id := hash.Sum64()
	if id != t.LastID {
		if _, counted := t.Counted[id]; counted {
			return
		}
		if t.Counted == nil {
			t.Counted = idSet{}
		}
		t.Counted[id] = struct{}{}
		t.LastID, t.Last = id, tokenCount{}
	}
	grow := func(total, last *uint64, count int64) {
		if count > 0 && uint64(count) > *last {
			*total += uint64(count) - *last
			*last = uint64(count)
		}
	}
	grow(&t.Total.Input, &t.Last.Input, usage.Input)
	grow(&t.Total.Cached, &t.Last.Cached, usage.Cached)
	grow(&t.Total.Output, &t.Last.Output, usage.Output)
}

// idSet holds hashes of ids, and is stored as eight bytes for each.
type idSet map[uint64]struct{}

func (s idSet) MarshalJSON() ([]byte, error) {
	packed := make([]byte, 0, 8*len(s))
	for _, id := range slices.Sorted(maps.Keys(s)) {
		packed = binary.BigEndian.AppendUint64(packed, id)
	}
	return json.Marshal(packed)
}

func (s *idSet) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*s = make(idSet, len(packed)/8)
	for ; len(packed) >= 8; packed = packed[8:] {
		(*s)[binary.BigEndian.Uint64(packed)] = struct{}{}
	}
	return nil
}
