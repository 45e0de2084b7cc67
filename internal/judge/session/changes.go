package session

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// This file lets whoever stores a long session write only what has changed. It
// compares the State with a copy, so that folding has nothing to keep track of.

// Memo is a State as it was last stored, and what was then judged of it. Each
// reading calls Judge and then Change. The zero Memo knows nothing, and is what
// a State needs once its Inventory is another.
type Memo struct {
	// frame is the State without its threads, as JSON.
	frame               []byte
	transcript, hookLog map[string]*threadMemo
	outline             *outline
}

// threadMemo is a copy of a thread that later folding leaves alone.
type threadMemo struct {
	// head is the thread without the parts below, as JSON, and bearing is that without its pace.
	head, bearing []byte
	loads         map[string]*load
	touches       map[string]*touch
	asks          []ask
	// requests shares the array of the thread's idSet, which is only ever added to.
	requests []uint64
}

// Change is the difference between two moments of a State. It is stored as JSON.
type Change struct {
	Transcript map[string]threadChange `json:"transcript,omitempty"`
	HookLog    map[string]threadChange `json:"hook_log,omitempty"`
}

// threadChange is a thread with only those loads, touches, asks and requests that are new or changed.
type threadChange struct {
	Thread thread `json:"thread"`
	// KeptAsks is how many of the earlier asks come before the Thread's.
	KeptAsks int `json:"kept_asks,omitempty"`
}

// Change returns what has happened to s since the last call. It returns false
// where only the whole State can tell, as after a part of it was taken away.
func (m *Memo) Change(s *State) (change Change, suffices bool) {
	frame := s.frame()
	suffices = bytes.Equal(frame, m.frame)
	m.frame = frame
	advance := func(memos *map[string]*threadMemo, threads map[string]*thread, changes *map[string]threadChange) {
		for id := range *memos {
			if threads[id] == nil {
				delete(*memos, id)
				suffices = false
			}
		}
		for id, t := range threads {
			if before := (*memos)[id]; before == nil || !before.leadsTo(t) {
				suffices = suffices && before == nil
				put(memos, id, new(threadMemo))
			}
			if changed, differs := (*memos)[id].advance(t); differs {
				put(changes, id, changed)
			}
		}
	}
	advance(&m.transcript, s.Transcript, &change.Transcript)
	advance(&m.hookLog, s.HookLog, &change.HookLog)
	return change, suffices
}

// Apply makes the next stored Change to a stored State.
func (s *State) Apply(change Change) {
	for id, changed := range change.Transcript {
		put(&s.Transcript, id, changed.appliedTo(s.Transcript[id]))
	}
	for id, changed := range change.HookLog {
		put(&s.HookLog, id, changed.appliedTo(s.HookLog[id]))
	}
}

func (c threadChange) appliedTo(before *thread) *thread {
	t := c.Thread
	if before == nil {
		return &t
	}
	t.Loads = merged(before.Loads, t.Loads)
	t.Touches = merged(before.Touches, t.Touches)
	t.Asks = append(before.Asks[:min(c.KeptAsks, len(before.Asks))], t.Asks...)
	t.Tokens.Counted = idSet{ids: append(before.Tokens.Counted.ids, t.Tokens.Counted.ids...)}
	return &t
}

func merged[V any](into, from map[string]V) map[string]V {
	for key, value := range from {
		put(&into, key, value)
	}
	return into
}

// frame returns all but the threads.
func (s *State) frame() []byte {
	return encode(struct {
		*State
		Transcript struct{} `json:"transcript"`
		HookLog    struct{} `json:"hook_log"`
	}{State: s})
}

// head returns the thread without the parts that grow with it.
func (t *thread) head() thread {
	head := *t
	head.Loads = nil
	head.Touches = nil
	head.Asks = nil
	head.Tokens.Counted = idSet{}
	return head
}

// leadsTo reports whether t still has every load, name, touch and request that was stored.
func (m *threadMemo) leadsTo(t *thread) bool {
	ids := t.Tokens.Counted.ids
	keepsRequests := len(m.requests) == 0 || len(ids) >= len(m.requests) &&
		(&ids[0] == &m.requests[0] || slices.Equal(ids[:len(m.requests)], m.requests))
	return keepsRequests && hasKeys(t.Loads, m.loads) && hasKeys(t.Touches, m.touches) && m.keepsNames(t)
}

// keepsNames is false once Redact has dropped a name. A change would leave that in what was stored before.
func (m *threadMemo) keepsNames(t *thread) bool {
	for key, before := range m.loads {
		if before.Name != "" && t.Loads[key].Name == "" {
			return false
		}
	}
	return true
}

func hasKeys[V any](now, before map[string]*V) bool {
	for key := range before {
		if now[key] == nil {
			return false
		}
	}
	return true
}

// advance takes in a thread that m leads to, and returns how that differs.
func (m *threadMemo) advance(t *thread) (change threadChange, differs bool) {
	change.Thread = t.head()
	if head := encode(change.Thread); !bytes.Equal(head, m.head) {
		m.head = head
		m.bearing = t.bearing()
		differs = true
	}

	changed := &change.Thread
	changed.Loads = takeChanged(&m.loads, t.Loads)
	changed.Touches = takeChanged(&m.touches, t.Touches)
	changed.Tokens.Counted.ids = t.Tokens.Counted.ids[len(m.requests):]
	m.requests = t.Tokens.Counted.ids

	change.KeptAsks = m.keptAsks(t)
	changed.Asks = t.Asks[change.KeptAsks:]
	differs = differs || change.KeptAsks < len(m.asks)
	m.asks = append(m.asks[:change.KeptAsks], changed.Asks...)

	return change, differs || len(changed.Loads)+len(changed.Touches)+len(changed.Asks)+len(changed.Tokens.Counted.ids) > 0
}

// keptAsks counts the leading asks that are as they were. An ask's lists never change in place.
func (m *threadMemo) keptAsks(t *thread) (kept int) {
	for kept < min(len(m.asks), len(t.Asks)) && reflect.DeepEqual(&m.asks[kept], &t.Asks[kept]) {
		kept++
	}
	return kept
}

// entry is a load or a touch.
type entry[E any] interface {
	equals(E) bool
	clone() E
}

// takeChanged returns the entries that differ from their copies, and copies them.
func takeChanged[E entry[E]](copies *map[string]E, now map[string]E) (changed map[string]E) {
	for key, e := range now {
		if before, known := (*copies)[key]; !known || !e.equals(before) {
			put(copies, key, e.clone())
			put(&changed, key, e)
		}
	}
	return changed
}

func (l *load) equals(other *load) bool {
	sameCopy := l.Copy == other.Copy || l.Copy != nil && other.Copy != nil && *l.Copy == *other.Copy
	rest := *l
	rest.Copy = other.Copy
	return sameCopy && rest == *other
}

func (l *load) clone() *load {
	twin := *l
	if l.Copy != nil {
		twin.Copy = new(*l.Copy)
	}
	return &twin
}

// equals is spelled out, since reflection would take most of an append's time. A test covers each field.
func (t *touch) equals(other *touch) bool {
	return t.moment == other.moment && t.Copy == other.Copy && t.Via == other.Via && t.Part == other.Part &&
		t.Why == other.Why && t.Change == other.Change && t.Incidental == other.Incidental &&
		t.File == other.File && t.FileVersion == other.FileVersion && maps.Equal(t.Read, other.Read)
}

func (t *touch) clone() *touch {
	twin := *t
	twin.Read = maps.Clone(t.Read)
	return &twin
}

// encode is for comparing. What can't be encoded fails where it is stored.
func encode(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
