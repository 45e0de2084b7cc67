package state

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// bbolt has no checksums on its data, so each value is sealed: a mark, the
// payload's length and its CRC-32 come first. No JSON holds the byte 0xff, so
// queued batches can be found by their mark in a file whose tree is lost.
const (
	recordMark = "\xffrec"
	batchMark  = "\xffout"
	sealBytes  = 12
)

func seal(mark string, payload []byte) []byte {
	sealed := append(make([]byte, 0, sealBytes+len(payload)), mark...)
	sealed = binary.BigEndian.AppendUint32(sealed, uint32(len(payload)))
	sealed = binary.BigEndian.AppendUint32(sealed, crc32.ChecksumIEEE(payload))
	return append(sealed, payload...)
}

// unseal returns the payload that data starts with, and whether it is whole.
func unseal(data []byte) (payload []byte, whole bool) {
	if len(data) < sealBytes {
		return nil, false
	}
	size := int64(binary.BigEndian.Uint32(data[4:]))
	if size == 0 || size > int64(len(data)-sealBytes) {
		return nil, false
	}
	payload = data[sealBytes : sealBytes+size]
	return payload, crc32.ChecksumIEEE(payload) == binary.BigEndian.Uint32(data[8:])
}

// BatchIDBytes is the length of a batch's id, which is that of crypto/rand.Text.
const BatchIDBytes = 26

// AppendBatch adds a batch, which is its id and then its envelope, to the end of
// the outbox. It returns the bytes that the batch takes there.
func AppendBatch(tx *bolt.Tx, batch []byte) (int64, error) {
	outbox := tx.Bucket([]byte(OutboxBucket))
	sequence, err := outbox.NextSequence()
	if err != nil {
		return 0, err
	}
	value := seal(batchMark, batch)
	return int64(len(value)), outbox.Put(binary.BigEndian.AppendUint64(nil, sequence), value)
}

// OpenBatch checks a value of the outbox, and returns its parts. The envelope
// is a part of value.
func OpenBatch(value []byte) (id string, envelope []byte, err error) {
	batch, whole := unseal(value)
	if !whole || len(batch) < BatchIDBytes {
		return "", nil, fmt.Errorf("%w: a queued batch fails its checksum", ErrDamaged)
	}
	return string(batch[:BatchIDBytes]), batch[BatchIDBytes:], nil
}

// PeekEnvelope returns the envelope in a value of the outbox, unchecked and in
// constant time. It is nil if the value is too short to hold one.
func PeekEnvelope(value []byte) []byte {
	if len(value) <= sealBytes+BatchIDBytes {
		return nil
	}
	return value[sealBytes+BatchIDBytes:]
}
