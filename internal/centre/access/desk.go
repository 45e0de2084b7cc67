package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

const (
	// deskKey has a seed, and no claims of its own.
	deskKey entity = "desk"
	// maxJoinBytes bounds what a token's holder can send at once.
	maxJoinBytes = 4096
	// expiryGrace lets the desk say that a token has expired. NATS only says no,
	// which a laptop with a slow clock would take for a revocation.
	expiryGrace = time.Hour
)

// Signer is the desk's key. It is a secret, and can sign only collectors.
type Signer struct {
	Seed string `json:"seed"`
	// Account is the public key of the collectors' account.
	Account string `json:"account"`
}

// Sign returns the JWT that makes a machine's public key the collector id.
func (s Signer) Sign(id, public string) (string, error) {
	key, err := nkeys.FromSeed([]byte(s.Seed))
	if err != nil {
		return "", fmt.Errorf("read the desk's key: %w", err)
	}
	claims := jwt.NewUserClaims(public)
	claims.SetScoped(true)
	claims.Name, claims.IssuerAccount = id, s.Account
	return claims.Encode(key)
}

// Signer returns the desk's key, which an old folder has after Centre.Upgrade.
func (k Keys) Signer() (Signer, error) {
	account, _, err := k.account(collectors)
	if err != nil {
		return Signer{}, err
	}
	seed, err := k.read(string(deskKey) + ".nk")
	return Signer{Seed: seed, Account: account.Subject}, err
}

// deskPublicKey makes the key if there is none. The caller holds the lock.
func (k Keys) deskPublicKey() (string, error) {
	file := k.path(string(deskKey) + ".nk")
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		public, seed, err := newKey(nkeys.PrefixByteAccount)
		if err != nil {
			return "", err
		}
		return public, atomicfile.Write(file, seed, 0o600)
	}
	key, err := k.key(deskKey)
	if err != nil {
		return "", err
	}
	return key.PublicKey()
}

// User is a NATS user with its keys.
type User struct{ Public, Seed, JWT string }

// TokenUser makes the user of a token, which can only ask to join.
func (k Keys) TokenUser(invite string, expires time.Time) (User, error) {
	public, seed, err := newKey(nkeys.PrefixByteUser)
	if err != nil {
		return User{}, err
	}
	claims := newUser(collectors, public, invite, tokenRights(invite))
	claims.Expires = expires.Add(expiryGrace).Unix()
	claims.Subs, claims.Limits.Payload = 1, maxJoinBytes
	token, err := k.signUser(collectors, claims)
	return User{Public: public, Seed: string(seed), JWT: token}, err
}

// SharedUser makes the collector that an ephemeral token's holders all are.
func (k Keys) SharedUser(id string) (User, error) {
	public, seed, err := newKey(nkeys.PrefixByteUser)
	if err != nil {
		return User{}, err
	}
	token, err := k.signUser(collectors, newUser(collectors, public, id, collectorRights(id)))
	if err != nil {
		return User{}, err
	}
	return User{Public: public, Seed: string(seed), JWT: token}, k.Record(id, public)
}
