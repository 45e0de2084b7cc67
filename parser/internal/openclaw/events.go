package openclaw

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/parser/internal/sqlitedb"
)

// unpacker starts no goroutine, and may be used by several.
var unpacker = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(jsonl.MaxLineBytes), zstd.WithDecoderLowmem(true))
})

// eventReader reads rows of transcript_events, and holds one at a time.
type eventReader struct {
	queries *sqlitedb.Queries
	query   string
	text    []byte
	decoder jsonl.Decoder
}

func newEventReader(q *sqlitedb.Queries) eventReader {
	packed := "NULL" // earlier schemas compress nothing
	if slices.Contains(q.Columns("transcript_events"), "event_zstd") {
		packed = sqlitedb.Bytes("event_zstd")
	}
	columns := sqlitedb.Bytes("event_json") + ", " + packed
	return eventReader{queries: q, query: `SELECT ` + columns + ` FROM transcript_events WHERE session_id = ? AND seq = ?`}
}

// read passes a row's record to use, which may query. A missing row is no error,
// and a panic is only this row's.
func (e *eventReader) read(session string, seq int64, use func(jsonl.Value)) error {
	var plain, packed sql.RawBytes
	var err error
	found := e.queries.Each(e.query, []any{session, seq}, []any{&plain, &packed}, func() {
		if e.text = append(e.text[:0], plain...); len(packed) > 0 {
			e.text, err = unpack(packed, e.text[:0])
		}
	})
	if !found || err != nil {
		return err
	}

	decoded := false
	var bug error
	_, err = e.decoder.Document(e.text, func(record jsonl.Value) {
		decoded = true
		bug = cmp.Or(bug, fault.Contain(func() { use(record) }))
	})
	if err != nil || !decoded {
		return fmt.Errorf("it is not a JSON object of at most %d MiB", jsonl.MaxLineBytes>>20)
	}
	return bug
}

func unpack(packed, buffer []byte) ([]byte, error) {
	decoder, err := unpacker()
	if err != nil {
		return nil, err
	}
	text, err := decoder.DecodeAll(packed, buffer)
	if err != nil {
		return nil, errors.New("it can't be unpacked: " + err.Error())
	}
	return text, nil
}
