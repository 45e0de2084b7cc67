package desk

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/schema"
)

// inviteRecord is a token as it is stored.
//
// Admitting a machine writes two keys, and a desk may die between them. So the
// token first takes the machine as its Claim, and whoever next reads the token
// finishes that: it gives the claim its id if that is free, and only then counts
// the use. No use is lost or doubled.
type inviteRecord struct {
	Invite
	// User is the public key with which its holders connect.
	User  string     `json:"user"`
	Claim *Enrolment `json:"claim,omitempty"`
	// Shared is the credential that an ephemeral token hands to all its holders.
	Shared *invite.Answer `json:"shared,omitempty"`
}

func (d *desk) answerJoin(ctx context.Context, token string, data []byte) []byte {
	var request invite.Request
	if json.Unmarshal(data, &request) != nil || !nkeys.IsValidPublicCurveKey(request.SealTo) {
		d.logger.Warn("a request to join can't be read", "token", token)
		return nil
	}
	answer, err := d.admit(ctx, token, request, time.Now().UTC())
	switch {
	case err != nil:
		d.logger.Warn("a machine can't join just now", "token", token, "error", err)
		answer = invite.Answer{Refusal: invite.Busy}
	case answer.Refusal != "":
		d.logger.Warn("a machine may not join", "token", token, "reason", answer.Refusal)
	case answer.SharedSeed == "":
		d.logger.Info("a machine has joined", "token", token, "collector", request.ID)
	}
	sealed, err := request.Seal(answer)
	if err != nil {
		d.logger.Warn("a request to join can't be answered", "token", token, "error", err)
	}
	return sealed
}

// admit decides a request. After an error it is safe to ask again.
func (d *desk) admit(ctx context.Context, token string, request invite.Request, now time.Time) (invite.Answer, error) {
	if !request.Proven(token) {
		return invite.Answer{Refusal: invite.BadRequest}, nil
	}
	for {
		record, revision, err := d.loadInvite(ctx, token)
		switch {
		case err != nil:
			return invite.Answer{}, err
		case revision == 0:
			return invite.Answer{Refusal: invite.Unknown}, nil
		case record.Revoked:
			return invite.Answer{Refusal: invite.Revoked}, nil
		case !now.Before(record.Expires):
			return invite.Answer{Refusal: invite.Expired}, nil
		case record.Shared != nil:
			return *record.Shared, nil
		case !isMachineID(request.ID):
			return invite.Answer{Refusal: invite.BadRequest}, nil
		case request.ID == d.hostID:
			return invite.Answer{Refusal: invite.IDTaken}, nil
		}

		// A machine that has its id already needs no use.
		owner, known, err := d.Enrolment(ctx, request.ID)
		switch {
		case err != nil:
			return invite.Answer{}, err
		case known:
			return d.credential(ctx, owner, request.Key)
		case record.Used >= record.Uses:
			return invite.Answer{Refusal: invite.Spent}, nil
		}

		// Claim the next use, unless another desk was quicker.
		record.Claim = &Enrolment{ID: request.ID, Team: record.Team, Key: request.Key, Invite: token, Use: record.Used + 1, At: now}
		if written, err := swap(ctx, d.records, invitePrefix+token, record, revision); err != nil {
			return invite.Answer{}, err
		} else if !written {
			continue
		}
		if owner, err = d.take(ctx, *record.Claim); err != nil {
			return invite.Answer{}, err
		}
		return d.credential(ctx, owner, request.Key)
	}
}

func isMachineID(id string) bool {
	_, err := schema.CollectorOf(schema.Subject(id))
	return err == nil && !schema.IsEphemeral(id)
}

// loadInvite returns a settled token. Its revision is zero if there is none.
func (r *Registry) loadInvite(ctx context.Context, id string) (inviteRecord, uint64, error) {
	record, revision, err := load[inviteRecord](ctx, r.records, invitePrefix+id)
	if err == nil {
		record, err = r.settle(ctx, record)
	}
	return record, revision, err
}

// settle finishes a token's claim, and returns the token with that counted.
func (r *Registry) settle(ctx context.Context, record inviteRecord) (inviteRecord, error) {
	claim := record.Claim
	if claim == nil {
		return record, nil
	}
	owner, known, err := r.Enrolment(ctx, claim.ID)
	if err == nil && !known {
		owner, err = r.take(ctx, *claim)
	}
	if err != nil {
		return record, err
	}
	if owner.Invite == claim.Invite && owner.Use == claim.Use {
		record.Used = claim.Use
	}
	record.Claim = nil
	return record, nil
}

// credential signs for a key, if it is the owner's.
func (r *Registry) credential(ctx context.Context, owner Enrolment, key string) (invite.Answer, error) {
	if owner.Key != key {
		return invite.Answer{Refusal: invite.IDTaken}, nil
	} else if owner.Revoked {
		return invite.Answer{Refusal: invite.MachineRevoked}, nil
	}
	signer, revision, err := load[access.Signer](ctx, r.records, signerKey)
	if err != nil {
		return invite.Answer{}, err
	} else if revision == 0 {
		return invite.Answer{}, errors.New(`the desk has no key; run "skilltail invite" again`)
	}
	token, err := signer.Sign(owner.ID, key)
	return invite.Answer{JWT: token, Team: owner.Team}, err
}
