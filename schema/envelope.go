package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

const (
	// Version is the envelope format that this release writes. It reads every
	// version up to this one. It rises with any release that adds a kind or a
	// field, which an older reader would drop unseen. Version 2 has requests,
	// and the guards and the policy in heartbeats.
	Version = 2
	// MaxEnvelopeBytes is the size of the largest encoded envelope.
	MaxEnvelopeBytes = 1 << 20
)

// ErrNewerEnvelope marks an envelope that only a later release can read. It
// must be kept, not dropped.
var ErrNewerEnvelope = errors.New("envelope is newer than this release")

// Envelope is one NATS message: a batch of events from one collector. It names
// no collector, because only the subject can be trusted to.
type Envelope struct {
	Version int `json:"version"`
	// QueuedAt is when the collector queued the batch, by its own clock.
	QueuedAt time.Time `json:"queued_at"`
	Updates  []Update  `json:"updates,omitempty"`
	// Machines holds the rows that belong to no session.
	Machines []MachineUpdate `json:"machines,omitempty"`
}

// Decode reads, validates and cleans an envelope of this or any older version.
// See [Envelope.Clean].
func Decode(data []byte) (*Envelope, error) {
	if len(data) > MaxEnvelopeBytes {
		return nil, fmt.Errorf("envelope has %d bytes; the limit is %d", len(data), MaxEnvelopeBytes)
	}
	var err error
	envelope := decodeUsual(data)
	if envelope == nil {
		envelope = new(Envelope)
		err = json.Unmarshal(data, envelope)
	}
	if err != nil {
		// A later format may not fit our types at all, and must still be
		// recognised as later.
		var head struct {
			Version int `json:"version"`
		}
		_ = json.Unmarshal(data, &head)
		envelope.Version = head.Version
	}
	if envelope.Version > Version {
		return nil, fmt.Errorf("%w: it has version %d, and this release reads up to %d; upgrade skilltail", ErrNewerEnvelope, envelope.Version, Version)
	}
	if err != nil {
		return nil, fmt.Errorf("envelope is malformed: %w", err)
	}
	if err := envelope.Validate(); err != nil {
		return nil, err
	}
	envelope.Clean()
	return envelope, nil
}
