package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/schema"
)

// Revoke shuts a collector out, whether it joined or was enrolled. Its id stays
// taken. It is safe to repeat.
//
// While JetStream is down it still revokes what the keys folder knows, and
// returns both that and an error.
func Revoke(ctx context.Context, centre access.Centre, id string) (access.Revocation, error) {
	issued, err := centre.Keys.Issued()
	if err != nil {
		return access.Revocation{}, err
	}
	js, err := dial(centre)
	if err != nil {
		return access.Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	defer js.Conn().Close()

	// Find the keys that the ledger lacks: the desk's record, or else who is connected.
	var found []string
	key, deskErr := markRevoked(ctx, js, id)
	if key != "" {
		found = append(found, key)
	} else if len(issued[id]) == 0 && isMachineID(id) {
		found, err = centre.ConnectedAs(ctx, id)
	}
	if err := cmp.Or(err, deskErr); err != nil && len(found)+len(issued[id]) == 0 {
		return access.Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	for _, key := range found {
		if slices.Contains(issued[id], key) {
			continue
		}
		if err := centre.Keys.Record(id, key); err != nil {
			return access.Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
		}
	}

	done, err := centre.Keys.Revoke(ctx, id, centre.URLs, centre.CAFile)
	if err == nil && deskErr != nil {
		err = fmt.Errorf("a machine that joined as %s would still be let in, so run this again: %w", id, deskErr)
	}
	return done, err
}

// markRevoked returns the key of the machine that joined as id, if one did. It
// creates nothing in a fleet that has never had a desk.
func markRevoked(ctx context.Context, js jetstream.JetStream, id string) (key string, err error) {
	if !isMachineID(id) && !schema.IsEphemeral(id) {
		return "", nil
	}
	records, err := js.KeyValue(ctx, registryBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("read the NATS bucket %s: %w", registryBucket, err)
	}
	owner, err := change(ctx, records, machinePrefix+id, func(owner *Enrolment, exists bool) bool {
		owner.Revoked = true
		return exists
	})
	if err == nil && schema.IsEphemeral(id) && owner.Invite != "" {
		// Its token would go on handing out a credential that no longer works.
		_, err = closeInvite(ctx, records, owner.Invite)
	}
	return owner.Key, err
}

func closeInvite(ctx context.Context, records jetstream.KeyValue, id string) (inviteRecord, error) {
	return change(ctx, records, invitePrefix+id, func(record *inviteRecord, exists bool) bool {
		record.Revoked, record.Shared = true, nil
		return exists
	})
}

// RevokeInvite ends a token. The machines that it admitted stay, except that an
// ephemeral token's credential ends with it. It is safe to repeat.
func (a *Admin) RevokeInvite(ctx context.Context, id string) (Invite, access.Revocation, error) {
	found, err := a.FindInvite(ctx, id)
	if err != nil {
		return Invite{}, access.Revocation{}, err
	}
	record, err := closeInvite(ctx, a.records, found.ID)
	if err == nil {
		record, err = a.settle(ctx, record)
	}
	if err != nil {
		return Invite{}, access.Revocation{}, err
	}
	keys := []string{record.User}
	if record.Ephemeral {
		shared, err := markRevoked(ctx, a.js, record.SharedID())
		if err != nil {
			return Invite{}, access.Revocation{}, fmt.Errorf("the token's credential still works, so run this again: %w", err)
		} else if shared != "" {
			keys = append(keys, shared)
		}
	}
	done, err := a.centre.RevokeKeys(ctx, keys...)
	if err != nil {
		err = fmt.Errorf("the token admits no more machines, but NATS still lets its holders connect: %w", err)
	}
	return record.Invite, done, err
}
