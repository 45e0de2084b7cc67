package pack

import (
	"reflect"
	"testing"
	"time"
)

type sample struct {
	hash    uint64
	count   int
	flag    bool
	share   float64
	times   []time.Time
	names   []string
	fields  map[string]string
	records []byte
}

func (s *sample) code(c *Coder) {
	Uint64(c, &s.hash)
	Uint32(c, &s.count)
	Bool(c, &s.flag)
	Float(c, &s.share)
	Slice(c, &s.times, Time)
	Slice(c, &s.names, String)
	Strings(c, &s.fields)
	Records(c, &s.records, 1, func(data, items []byte) { copy(data, items) }, func(data, items []byte) { copy(items, data) })
}

func TestOnlyWhatWasWrittenWholeIsRead(t *testing.T) {
	full := sample{
		hash: 1 << 63, count: 7, flag: true, share: 0.1,
		times:   []time.Time{{}, time.Unix(5, 6), time.Unix(-7, 8).UTC()},
		names:   []string{"", "\xff"},
		fields:  map[string]string{"name": "save", "": ""},
		records: []byte{1, 2, 3},
	}
	for _, want := range []sample{{}, full} {
		data := Write(want.code)
		var got sample
		if !Read(data, got.code) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		for size := range data {
			if Read(data[:size], new(sample).code) {
				t.Errorf("%d of %d bytes were enough", size, len(data))
			}
		}
		if Read(append(data, 0), new(sample).code) {
			t.Error("a byte too many was accepted")
		}
	}
}
