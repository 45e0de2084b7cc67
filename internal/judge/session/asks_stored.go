package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// askList is stored with each skill and each want once. Among skills that are alike, a
// single ask names them hundreds of times, which would be most of a collector's state.
type askList []ask

// storedAsks gives skills as positions in Skills, and wants as positions in Wants.
type storedAsks struct {
	Skills []string     `json:"skills"`
	Wants  []storedWant `json:"wants"`
	Asks   []storedAsk  `json:"asks"`
}

type storedWant struct {
	Skill   int   `json:"skill"`
	Sure    bool  `json:"sure,omitempty"`
	SameJob []int `json:"same_job,omitempty"`
}

type storedAsk struct {
	At       time.Time `json:"at"`
	Until    time.Time `json:"until,omitzero"`
	Answered bool      `json:"answered,omitempty"`
	Wants    []int     `json:"wants"`
	Related  []int     `json:"related,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (l askList) MarshalJSON() ([]byte, error) {
	w := askWriter{skills: map[string]int{}, wants: map[wantKey]int{}}
	w.stored.Asks = converted(l, func(a ask) storedAsk {
		return storedAsk{a.At, a.Until, a.Answered, converted(a.Wants, w.placeWant), converted(a.Related, w.placeSkill)}
	})
	return json.Marshal(w.stored)
}

// askWriter knows the position of each skill and want that it has stored.
type askWriter struct {
	stored storedAsks
	skills map[string]int
	wants  map[wantKey]int
}

// wantKey knows a list by its address, since equal ones are mostly shared: see idLists.
type wantKey struct {
	skill   string
	sure    bool
	sameJob *string
	length  int
}

func (w *askWriter) placeSkill(skill string) int {
	position, known := w.skills[skill]
	if !known {
		position = len(w.stored.Skills)
		w.skills[skill] = position
		w.stored.Skills = append(w.stored.Skills, skill)
	}
	return position
}

func (w *askWriter) placeWant(wanted want) int {
	key := wantKey{skill: wanted.Skill, sure: wanted.Sure, length: len(wanted.SameJob)}
	if key.length > 0 {
		key.sameJob = &wanted.SameJob[0]
	}
	position, known := w.wants[key]
	if !known {
		position = len(w.stored.Wants)
		w.wants[key] = position
		w.stored.Wants = append(w.stored.Wants, storedWant{w.placeSkill(wanted.Skill), wanted.Sure, converted(wanted.SameJob, w.placeSkill)})
	}
	return position
}

// UnmarshalJSON also takes a plain array of asks, as version 2 of the state has them.
func (l *askList) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*[]ask)(l))
	}
	var stored storedAsks
	err := json.Unmarshal(data, &stored)
	skillAt := itemAt(stored.Skills, &err)
	wantAt := itemAt(converted(stored.Wants, func(w storedWant) want {
		return want{Skill: skillAt(w.Skill), Sure: w.Sure, SameJob: converted(w.SameJob, skillAt)}
	}), &err)
	*l = converted(stored.Asks, func(a storedAsk) ask {
		return ask{a.At, a.Until, a.Answered, converted(a.Wants, wantAt), converted(a.Related, skillAt)}
	})
	return err
}

// itemAt returns a lookup that sets err for a position outside the list.
func itemAt[T any](list []T, err *error) func(int) T {
	return func(position int) (item T) {
		if position < 0 || position >= len(list) {
			*err = fmt.Errorf("an ask refers to position %d in a list of %d", position, len(list))
			return item
		}
		return list[position]
	}
}

// converted is nil for an empty list, as a stored one is.
func converted[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	result := make([]To, len(list))
	for i, item := range list {
		result[i] = convert(item)
	}
	return result
}
