package state

import (
	"errors"
	"iter"
	"math"
	"slices"
	"sort"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/internal/judge/lineage"
)

// This file is the index by which copied history is found. It takes about
// eleven bytes for each record, and goes when the record's session does.

// Lineages holds, by the key of Sessions, where a session's history is from.
const Lineages Table[Lineage] = "lineages"

// Lineage is what tells a session's own history from what it has copied.
type Lineage struct {
	Threads map[string]*Thread `json:"threads"`
	// Hours holds those in which it has marks, counted from 1970.
	Hours []int64 `json:"hours"`
	// Kin holds the keys of the sessions that it shares records with. Its own is
	// among them if two of its threads share any.
	Kin []string `json:"kin,omitempty"`
}

// Thread is where one thread of a session was read from.
type Thread struct {
	lineage.Origin
	Files []string `json:"files"`
	// Parted is as in lineage.Trail, from when the thread was last apportioned.
	Parted lineage.Mark `json:"parted,omitempty"`
}

// Traced is a part of a thread that has just been read.
type Traced struct {
	// Session is a key of Sessions, and File one of Files.
	Session, File string
	Trail         *lineage.Trail
}

// threadKey is a key of Sessions, and a thread's id.
type threadKey struct{ session, thread string }

// indexer holds the lineages that one call of Index changes.
type indexer struct {
	tx       *bolt.Tx
	lineages map[string]*Lineage
	// unsettled holds the keys of the sessions whose share of the records may have changed.
	unsettled []string
	err       error
}

// Index stores the marks of what was read. It returns the keys of those of its
// sessions that share records, and of all their kin, however distant. It leaves
// out those that have only gone on with records of their own.
func Index(tx *bolt.Tx, traced []Traced) (related []string, err error) {
	x := indexer{tx: tx, lineages: map[string]*Lineage{}}

	// Note where each thread was read from, and sort its marks by the hour.
	hours := map[int64]map[threadKey]lineage.Marks{}
	for _, part := range traced {
		if onlyGoesOn := x.lineage(part.Session).note(part); !onlyGoesOn {
			x.unsettled = withItem(x.unsettled, part.Session)
		}
		key := threadKey{part.Session, part.Trail.Thread}
		for hour, added := range byHour(part.Trail.Marks.Union(nil)) {
			if hours[hour] == nil {
				hours[hour] = map[threadKey]lineage.Marks{}
			}
			if earlier := hours[hour][key]; earlier != nil {
				added = added.Union(earlier)
			}
			hours[hour][key] = added
		}
	}
	for hour, fresh := range hours {
		lowest := lowestOf(fresh)
		x.findKin(hour, fresh, lowest)
		x.store(hour, fresh, lowest)
	}
	for key, record := range x.lineages {
		x.err = errors.Join(x.err, Lineages.Put(tx, key, record))
	}

	// Follow the kin.
	follow := func(key string) {
		for _, kin := range x.lineage(key).Kin {
			if !slices.Contains(related, kin) {
				related = append(related, kin)
			}
		}
	}
	for _, key := range x.unsettled {
		follow(key)
	}
	for i := 0; i < len(related); i++ {
		follow(related[i])
	}
	return related, x.err
}

func (x *indexer) lineage(key string) *Lineage {
	if x.lineages[key] == nil {
		x.lineages[key] = &Lineage{Threads: map[string]*Thread{}}
		x.err = errors.Join(x.err, Lineages.Get(x.tx, key, x.lineages[key]))
	}
	return x.lineages[key]
}

// note reports whether the part only adds marks after its thread has parted from all others.
func (l *Lineage) note(part Traced) (onlyGoesOn bool) {
	t := l.Threads[part.Trail.Thread]
	if t == nil {
		t = new(Thread)
		l.Threads[part.Trail.Thread] = t
	}
	before := *t
	t.Add(part.Trail.Origin)
	t.Files = withItem(t.Files, part.File)
	isEarly := func(mark lineage.Mark) bool { return mark <= t.Parted }
	return t.Parted != 0 && t.Origin == before.Origin && len(t.Files) == len(before.Files) &&
		!slices.ContainsFunc(part.Trail.Marks, isEarly)
}

// NoteParted stores where a session's threads have parted from their kin, by thread.
func NoteParted(tx *bolt.Tx, key string, parted map[string]lineage.Mark) error {
	var record Lineage
	if err := Lineages.Get(tx, key, &record); err != nil {
		return err
	}
	for id, thread := range record.Threads {
		thread.Parted = parted[id]
	}
	return Lineages.Put(tx, key, &record)
}

func withItem[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

// byHour cuts sorted marks into those of each hour.
func byHour(all lineage.Marks) iter.Seq2[int64, lineage.Marks] {
	return func(yield func(int64, lineage.Marks) bool) {
		for len(all) > 0 {
			hour := all[0].Unix() / 3600
			end := sort.Search(len(all), func(i int) bool { return all[i].Unix()/3600 > hour })
			if !yield(hour, all[:end:end]) {
				return
			}
			all = all[end:]
		}
	}
}

func lowestOf(fresh map[threadKey]lineage.Marks) lineage.Mark {
	lowest := lineage.Mark(math.MaxUint64)
	for _, added := range fresh {
		lowest = min(lowest, added[0])
	}
	return lowest
}

// store adds marks to those that their threads have in an hour.
func (x *indexer) store(hour int64, fresh map[threadKey]lineage.Marks, lowest lineage.Mark) {
	sessions := map[string]threadMarks{}
	for key, added := range fresh {
		if sessions[key.session] == nil {
			sessions[key.session] = threadMarks{}
		}
		sessions[key.session][key.thread] = added
	}
	for session, threads := range sessions {
		x.err = errors.Join(x.err, addMarks(x.tx, hour, session, threads, lowest))
		record := x.lineage(session)
		record.Hours = withItem(record.Hours, hour)
	}
}

// findKin relates the threads with fresh marks to each other, and to those that have the same ones stored.
func (x *indexer) findKin(hour int64, fresh map[threadKey]lineage.Marks, lowest lineage.Mark) {
	var holders []holder
	for key, added := range fresh {
		x.relate(holder{key, added}, holders)
		holders = append(holders, holder{key, added})
	}
	for _, r := range runsIn(x.tx, hour, "") {
		if r.highest < lowest {
			continue
		}
		var threads threadMarks
		x.err = errors.Join(x.err, marks.Get(x.tx, r.key, &threads))
		for thread, stored := range threads {
			x.relate(holder{threadKey{r.session, thread}, stored}, holders)
		}
	}
}

// holder is a thread, with some of its marks in order.
type holder struct {
	threadKey
	marks lineage.Marks
}

// relate makes a thread kin to those of the others that hold any of its marks.
func (x *indexer) relate(one holder, others []holder) {
	for _, other := range others {
		if one.marks.Meets(other.marks) && one.threadKey != other.threadKey {
			a, b := x.lineage(one.session), x.lineage(other.session)
			a.Kin = withItem(a.Kin, other.session)
			b.Kin = withItem(b.Kin, one.session)
			x.unsettled = withItem(x.unsettled, other.session)
		}
	}
}

// Marks returns the sorted marks of each thread of the session under key.
func (l *Lineage) Marks(tx *bolt.Tx, key string) (map[string]lineage.Marks, error) {
	all := map[string]lineage.Marks{}
	for _, hour := range slices.Sorted(slices.Values(l.Hours)) {
		for _, r := range runsIn(tx, hour, key) {
			var threads threadMarks
			if err := marks.Get(tx, r.key, &threads); err != nil {
				return nil, err
			}
			for thread, stored := range threads {
				all[thread] = append(all[thread], stored...)
			}
		}
	}
	return all, nil
}

// hasKinOnDisk reports whether another session's transcript may still hold a
// copy of this one's history, which would count again if this one were forgotten.
func hasKinOnDisk(tx *bolt.Tx, key string) (bool, error) {
	var record Lineage
	if err := Lineages.Get(tx, key, &record); err != nil {
		return false, err
	}
	for _, kinKey := range record.Kin {
		var kin Lineage
		if err := Lineages.Get(tx, kinKey, &kin); err != nil {
			return false, err
		}
		for _, thread := range kin.Threads {
			if slices.ContainsFunc(thread.Files, func(path string) bool { return Files.Has(tx, path) }) {
				return true, nil
			}
		}
	}
	return false, nil
}

// forgetLineages takes sessions out of the index.
func forgetLineages(tx *bolt.Tx, keys []string) (err error) {
	for _, key := range keys {
		var record Lineage
		err = errors.Join(err, Lineages.Get(tx, key, &record), Lineages.Delete(tx, key))
		for _, hour := range record.Hours {
			for _, r := range runsIn(tx, hour, key) {
				err = errors.Join(err, marks.Delete(tx, r.key))
			}
		}
	}
	return err
}
