package access

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/jwt/v2"
)

// NATS revokes what a key was issued before a time. No key is used twice, so a
// time in the far future revokes it whatever the clocks say.
const forever = 9_999_999_999

// Revocation says how far a revocation has come.
type Revocation struct {
	// Credentials counts those that the id was ever given. All are revoked.
	Credentials int
	// Confirmed names the nodes that have stored it. The rest of the cluster's
	// Nodes fetch it from them once they are back.
	Confirmed []string
	Nodes     int
}

// Revoke ends every credential that a collector has been given so far, and its
// open connections. It is safe to repeat.
func (k Keys) Revoke(ctx context.Context, id, urls, caFile string) (Revocation, error) {
	if _, _, err := k.account(collectors); err != nil {
		return Revocation{}, err
	}
	keys, err := k.issuedTo(id)
	if err != nil {
		return Revocation{}, err
	}
	return Centre{Keys: k, URLs: urls, CAFile: caFile}.RevokeKeys(ctx, keys...)
}

// RevokeKeys shuts out the users of the collectors' account with these public keys.
func (c Centre) RevokeKeys(ctx context.Context, keys ...string) (Revocation, error) {
	servers, err := c.Keys.reach(ctx, c.URLs, c.CAFile)
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	defer servers.close()
	copies, err := servers.lookUp(ctx, collectors)
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	token, err := c.Keys.amend(collectors, copies, func(claims *jwt.AccountClaims) {
		for _, key := range keys {
			claims.RevokeAt(key, time.Unix(forever, 0))
		}
	})
	if err != nil {
		return Revocation{}, fmt.Errorf("nothing was revoked: %w", err)
	}
	confirmed, err := push(ctx, servers.conn, token, len(copies))
	if err != nil {
		return Revocation{}, fmt.Errorf("the revocation may not be in force, so run this again: %w", err)
	}
	return Revocation{Credentials: len(keys), Confirmed: confirmed, Nodes: max(servers.nodes, len(confirmed))}, nil
}

// Revoked returns the public keys that were revoked from this folder.
func (k Keys) Revoked() (map[string]bool, error) {
	account, _, err := k.account(collectors)
	if err != nil {
		return nil, err
	}
	revoked := map[string]bool{}
	for key := range account.Revocations {
		revoked[key] = true
	}
	return revoked, nil
}
