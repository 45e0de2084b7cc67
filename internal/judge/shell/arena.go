package shell

import "sync"

// An arena is the memory of a usual command's analysis, which the next one takes
// over. So an Analysis must hold no pointer into it.
type arena struct {
	trace      trace
	terminal   stream
	walkers    stock[walker]
	calls      stock[call]
	words      stock[plainWord]
	statements stock[plainStatement]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func newArena() *arena { return arenas.Get().(*arena) }

func (a *arena) release() {
	a.trace, a.terminal = trace{}, stream{}
	a.walkers.reset()
	a.calls.reset()
	a.words.reset()
	a.statements.reset()
	arenas.Put(a)
}

// A stock hands out zero values, and allocates them once it has run out.
type stock[T any] struct {
	values [24]T
	used   int
}

func (s *stock[T]) next() *T {
	if s.used == len(s.values) {
		return new(T)
	}
	s.used++
	return &s.values[s.used-1]
}

func (s *stock[T]) reset() {
	clear(s.values[:s.used])
	s.used = 0
}
