package gemini

import (
	"hash/fnv"
	"slices"
)

// maxHistory is how many messages back a rewind can be followed. The uses that
// a longer one drops still count, but are not marked.
const maxHistory = 400

// history is the latest messages of the model's context, oldest first.
type history []recentMessage

type recentMessage struct {
	// ID is a hash, to keep the saved state small.
	ID    uint64   `json:"id"`
	Calls []string `json:"calls,omitempty"`
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

func (h history) index(id string) int {
	hash := hashOf(id)
	return slices.IndexFunc(h, func(m recentMessage) bool { return m.ID == hash })
}

func (h *history) add(id string) {
	if h.index(id) < 0 {
		*h = append((*h)[max(0, len(*h)+1-maxHistory):], recentMessage{ID: hashOf(id)})
	}
}

func (h history) addCall(id, call string) {
	if i := h.index(id); i >= 0 && len(h[i].Calls) < maxHistory && !slices.Contains(h[i].Calls, call) {
		h[i].Calls = append(h[i].Calls, call)
	}
}

// rewind drops a message and all later ones, and returns their calls.
func (h *history) rewind(id string) (calls []string) {
	if i := h.index(id); i >= 0 {
		for _, dropped := range (*h)[i:] {
			calls = append(calls, dropped.Calls...)
		}
		*h = (*h)[:i]
	}
	return calls
}
