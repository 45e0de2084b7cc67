package outbox

import (
	"bytes"
	"encoding/binary"

	bolt "go.etcd.io/bbolt"
)

// tracesBucket holds the trace context of queued batches under their outbox
// keys, so that a trace outlasts a restart. Only tracing creates it, and losing
// it only splits a trace.
const tracesBucket = "traces"

// saveTrace gives parent to the batches that were queued after a sequence number.
func saveTrace(tx *bolt.Tx, after uint64, parent string) error {
	if parent == "" {
		return nil
	}
	traces, err := tx.CreateBucketIfNotExists([]byte(tracesBucket))
	for sequence := after + 1; err == nil && sequence <= bucket(tx).Sequence(); sequence++ {
		err = traces.Put(binary.BigEndian.AppendUint64(nil, sequence), []byte(parent))
	}
	return err
}

func savedTrace(tx *bolt.Tx, key []byte) string {
	if traces := tx.Bucket([]byte(tracesBucket)); traces != nil {
		return string(traces.Get(key))
	}
	return ""
}

// forgetTraces deletes the trace contexts of the batches up to and including last.
func forgetTraces(tx *bolt.Tx, last []byte) error {
	traces := tx.Bucket([]byte(tracesBucket))
	if traces == nil {
		return nil
	}
	cursor := traces.Cursor()
	for key, _ := cursor.First(); key != nil && bytes.Compare(key, last) <= 0; key, _ = cursor.First() {
		if err := cursor.Delete(); err != nil {
			return err
		}
	}
	return nil
}
