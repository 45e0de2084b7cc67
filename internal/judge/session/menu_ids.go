package session

import (
	"encoding/binary"
	"slices"
	"sync"
)

// maxIDLists is how many lists of each kind a menu remembers.
const maxIDLists = 1024

// idLists lets the asks that name the same skills share one list, which nobody may
// change. Those lists would otherwise be most of what a scan holds.
type idLists struct {
	mu sync.Mutex
	// known is keyed by the positions in the menu.
	known map[string][]string
}

func (l *idLists) get(positions []int, list func() []string) []string {
	if len(positions) == 0 {
		return nil
	}
	key := make([]byte, 0, 64)
	for _, position := range positions {
		key = binary.AppendUvarint(key, uint64(position))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	ids, known := l.known[string(key)]
	if !known {
		if len(l.known) == maxIDLists {
			clear(l.known)
		}
		ids = list()
		put(&l.known, string(key), ids)
	}
	return ids
}

// idsOf names the items that have a copy. It is nil for none, as a stored list is.
func (m *Menu) idsOf(positions []int) []string {
	return m.inOrder.get(positions, func() []string { return m.newIDs(positions) })
}

// sortedIDsOf is idsOf, sorted. It sorts the positions too.
func (m *Menu) sortedIDsOf(positions []int) []string {
	slices.Sort(positions)
	return m.sorted.get(positions, func() []string {
		ids := m.newIDs(positions)
		slices.Sort(ids)
		return ids
	})
}

func (m *Menu) newIDs(positions []int) []string {
	ids := make([]string, 0, len(positions))
	for _, i := range positions {
		if c := m.items[i].copy; c != nil {
			ids = append(ids, idOf(c))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return ids
}
