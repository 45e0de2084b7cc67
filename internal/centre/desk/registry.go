package desk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The registry's bucket, and its keys. No key is ever deleted.
const (
	registryBucket = "SKILLTAIL_DESK"
	signerKey      = "signer"
	invitePrefix   = "invite."
	machinePrefix  = "machine."
)

// Registry holds the tokens, and who owns each collector's id.
type Registry struct {
	js      jetstream.JetStream
	records jetstream.KeyValue
	// replicas is for openBucket.
	replicas int
}

// Enrolment records who owns a collector's id.
type Enrolment struct {
	ID string `json:"id"`
	// Team is the token's, never one that the machine claims.
	Team string `json:"team,omitempty"`
	// Key is the public key of a machine that joined. Those from "enroll" are in
	// the keys folder.
	Key string `json:"key,omitempty"`
	// Invite is the token that admitted it, if any, as its Use-th machine.
	Invite  string    `json:"invite,omitempty"`
	Use     int       `json:"use,omitempty"`
	At      time.Time `json:"at"`
	Revoked bool      `json:"revoked,omitempty"`
}

func openRegistry(ctx context.Context, js jetstream.JetStream, replicas int) (*Registry, error) {
	records, err := openBucket(ctx, js, registryBucket, replicas)
	if err != nil {
		return nil, err
	}
	return &Registry{js: js, records: records, replicas: replicas}, nil
}

// Enrolment looks a collector up. One from "enroll" may be unknown, and then
// has no team. schema.IsEphemeral tells a shared one by its id.
func (r *Registry) Enrolment(ctx context.Context, id string) (_ Enrolment, known bool, err error) {
	enrolment, revision, err := load[Enrolment](ctx, r.records, machinePrefix+id)
	return enrolment, revision != 0, err
}

// Enrolments returns every id that has an owner, the oldest first. One from
// "enroll" is there once that command or "invite" has reached the centre.
func (r *Registry) Enrolments(ctx context.Context) ([]Enrolment, error) {
	all, err := loadAll[Enrolment](ctx, r.records, machinePrefix)
	slices.SortFunc(all, func(a, b Enrolment) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	return all, err
}

// take gives an id to its first claimant, and returns the owner.
func (r *Registry) take(ctx context.Context, claim Enrolment) (Enrolment, error) {
	if written, err := swap(ctx, r.records, machinePrefix+claim.ID, claim, 0); written || err != nil {
		return claim, err
	}
	return change(ctx, r.records, machinePrefix+claim.ID, func(owner *Enrolment, exists bool) bool {
		if !exists {
			*owner = claim
		}
		return !exists
	})
}
