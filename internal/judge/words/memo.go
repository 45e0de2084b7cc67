package words

// Memo remembers a value for each term. A term is a hash already, so a look
// takes one read of memory where a map takes several. Its zero value is ready.
type Memo[V any] struct {
	// slots is at most three quarters full, and its length is a power of two.
	slots []memoSlot[V]
	used  int
}

// memoSlot is free while its term is zero, so that one term is never remembered.
type memoSlot[V any] struct {
	term  Term
	value V
}

// Get returns a term's value, or nil. It is valid until the next Put.
func (m *Memo[V]) Get(term Term) *V {
	if m.used == 0 {
		return nil
	}
	if slot := m.slotOf(term); slot.term != 0 {
		return &slot.value
	}
	return nil
}

func (m *Memo[V]) slotOf(term Term) *memoSlot[V] {
	for i := term; ; i++ {
		if slot := &m.slots[i&Term(len(m.slots)-1)]; slot.term == term || slot.term == 0 {
			return slot
		}
	}
}

// Put remembers a term that Get didn't know. A memo that holds limit terms first
// forgets them all, which bounds the memory of a collector that runs for months.
func (m *Memo[V]) Put(term Term, value V, limit int) {
	if m.used >= limit {
		*m = Memo[V]{}
	}
	if 4*m.used >= 3*len(m.slots) {
		m.grow()
	}
	*m.slotOf(term) = memoSlot[V]{term, value}
	m.used++
}

func (m *Memo[V]) grow() {
	old := m.slots
	m.slots = make([]memoSlot[V], max(2*len(old), 64))
	for _, slot := range old {
		if slot.term != 0 {
			*m.slotOf(slot.term) = slot
		}
	}
}
