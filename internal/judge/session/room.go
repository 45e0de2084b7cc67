package session

import "slices"

// A scan holds hundreds of sessions at once, so the threads that are left give up their spare room.

// dropWaitingRoom accepts nil.
func (t *thread) dropWaitingRoom() {
	if t != nil && len(t.Waiting) == 0 {
		t.Waiting = nil // an emptied map keeps its room
	}
}

// dropListRoom accepts nil.
func (t *thread) dropListRoom() {
	if t != nil {
		t.Asks = withoutRoom(t.Asks)
		t.Tokens.Counted.ids = withoutRoom(t.Tokens.Counted.ids)
	}
}

// withoutRoom leaves a long list alone, since a collector would copy it again after each append.
func withoutRoom[T any](list []T) []T {
	if len(list) > 256 || cap(list) <= len(list)+len(list)/8 {
		return list
	}
	return slices.Clone(list)
}
