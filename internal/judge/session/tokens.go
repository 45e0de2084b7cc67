package session

import (
	"hash/fnv"
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/hashlist"
)

// tokens sums a thread's model requests, each once.
type tokens struct {
	Total tokenCount `json:"total"`
	// Last is the newest request, whose count may still grow.
	Last    tokenCount `json:"last"`
	LastID  uint64     `json:"last_id,omitempty"`
	Counted idSet      `json:"counted,omitzero"`
}

type tokenCount struct {
	Input  uint64 `json:"input"`
	Cached uint64 `json:"cached"`
	Output uint64 `json:"output"`
}

// add counts a new request, or raises the count of the newest. An older one is a repeat.
func (t *tokens) add(usage agent.Usage) {
	hash := fnv.New64a()
	hash.Write([]byte(usage.ID))
	id := hash.Sum64()
	if id != t.LastID {
		if !t.Counted.add(id) {
			return
		}
		t.LastID = id
		t.Last = tokenCount{}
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
type idSet struct {
	ids []uint64
	// index takes several times the room, so only a long session has one.
	index map[uint64]struct{}
}

const maxUnindexedIDs = 512

// add reports whether id is new.
func (s *idSet) add(id uint64) bool {
	if len(s.ids) <= maxUnindexedIDs {
		if slices.Contains(s.ids, id) {
			return false
		}
	} else {
		if s.index == nil {
			s.index = make(map[uint64]struct{}, len(s.ids))
		}
		for _, known := range s.ids[len(s.index):] {
			s.index[known] = struct{}{}
		}
		if _, found := s.index[id]; found {
			return false
		}
	}
	s.ids = append(s.ids, id)
	return true
}

func (s idSet) MarshalText() ([]byte, error) { return hashlist.Encode(s.ids), nil }

func (s *idSet) UnmarshalText(text []byte) error {
	ids, err := hashlist.Decode[uint64](text)
	*s = idSet{ids: ids}
	return err
}
