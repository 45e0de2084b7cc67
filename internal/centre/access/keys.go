// Package access issues and revokes NATS credentials.
//
// One operator signs three accounts. The centre's owns the streams. The
// collectors' has no JetStream, and imports the event subjects as a service:
// NATS does not check reply subjects, so in a shared account a collector could
// have its acknowledgement delivered to any subject. The system account carries
// changes of the accounts to the servers.
//
// The desk, which admits machines that hold a token, signs with a scoped key of
// the collectors' account: the servers give its users a collector's rights,
// whatever their JWTs say.
package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

// The files in a keys folder that are deployed elsewhere.
const (
	// ServerConfig is for the servers to include. It holds no secret.
	ServerConfig = "nats-auth.conf"
	// IngestCreds is the ingesters' credential.
	IngestCreds = "ingest.creds"
)

// An entity is the operator or an account. It has a seed in NAME.nk and its
// signed claims in NAME.jwt.
type entity string

const (
	operator   entity = "operator"
	system     entity = "system"
	centre     entity = "centre"
	collectors entity = "collectors"

	systemCreds = "system.creds"
	ledgerFile  = "issued.tsv"
)

// Keys is the path of a folder that holds a fleet's signing keys.
type Keys string

func (k Keys) path(name string) string { return filepath.Join(string(k), name) }

// Init creates the operator, the accounts and the centre's credentials. It
// never replaces a finished folder, and starts an interrupted one again.
func (k Keys) Init() error {
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	unlock, err := k.lock()
	if err != nil {
		return err
	}
	defer unlock()
	for _, name := range []string{ServerConfig, ledgerFile} {
		if _, err := os.Stat(k.path(name)); err == nil {
			return fmt.Errorf("%s already holds keys, and new ones would lock every collector out; name another folder", k)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	public := map[entity]string{}
	for name, kind := range map[entity]nkeys.PrefixByte{
		operator: nkeys.PrefixByteOperator, system: nkeys.PrefixByteAccount, centre: nkeys.PrefixByteAccount, collectors: nkeys.PrefixByteAccount,
	} {
		var seed []byte
		if public[name], seed, err = newKey(kind); err != nil {
			return err
		}
		if err := atomicfile.Write(k.path(string(name)+".nk"), seed, 0o600); err != nil {
			return err
		}
	}
	desk, err := k.deskPublicKey()
	if err != nil {
		return err
	}
	for name, claims := range initialClaims(public, desk) {
		claims.Claims().Name = "skilltail-" + string(name)
		if _, err := k.sign(name, claims); err != nil {
			return err
		}
	}
	for file, account := range map[string]entity{IngestCreds: centre, systemCreds: system} {
		_, creds, err := k.issue(account, strings.TrimSuffix(file, ".creds"), jwt.Permissions{})
		if err != nil {
			return err
		}
		if err := atomicfile.Write(k.path(file), creds, 0o600); err != nil {
			return err
		}
	}
	return k.writeServerConfig()
}

func initialClaims(public map[entity]string, desk string) map[entity]jwt.Claims {
	root := jwt.NewOperatorClaims(public[operator])
	root.SystemAccount = public[system]

	streams := jwt.NewAccountClaims(public[centre])
	streams.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	exportServices(streams)

	laptops := jwt.NewAccountClaims(public[collectors])
	laptops.Limits.DisallowBearer = true
	importServices(laptops, public[centre])
	admitDesk(laptops, desk)

	return map[entity]jwt.Claims{operator: root, system: jwt.NewAccountClaims(public[system]), centre: streams, collectors: laptops}
}

func newKey(kind nkeys.PrefixByte) (public string, seed []byte, err error) {
	key, err := nkeys.CreatePair(kind)
	if err != nil {
		return "", nil, err
	}
	if public, err = key.PublicKey(); err != nil {
		return "", nil, err
	}
	seed, err = key.Seed()
	return public, seed, err
}

func (k Keys) read(name string) (string, error) {
	data, err := os.ReadFile(k.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf(`%s is missing; --keys takes the folder that "skilltail enroll --init" made`, k.path(name))
	}
	return strings.TrimSpace(string(data)), err
}

func (k Keys) damaged(name string) error {
	return fmt.Errorf("%s is damaged; restore it from a backup", k.path(name))
}

func (k Keys) key(of entity) (nkeys.KeyPair, error) {
	seed, err := k.read(string(of) + ".nk")
	if err != nil {
		return nil, err
	}
	key, err := nkeys.FromSeed([]byte(seed))
	if err != nil {
		return nil, k.damaged(string(of) + ".nk")
	}
	return key, nil
}

// account returns an account's claims, decoded and as they were signed.
func (k Keys) account(name entity) (*jwt.AccountClaims, string, error) {
	token, err := k.read(string(name) + ".jwt")
	if err != nil {
		return nil, "", err
	}
	claims, err := jwt.DecodeAccountClaims(token)
	if err != nil {
		return nil, "", k.damaged(string(name) + ".jwt")
	}
	return claims, token, nil
}

// sign signs claims as the operator, and saves them.
func (k Keys) sign(name entity, claims jwt.Claims) (string, error) {
	key, err := k.key(operator)
	if err != nil {
		return "", err
	}
	token, err := claims.Encode(key)
	if err != nil {
		return "", err
	}
	if _, err := jwt.Decode(token); err != nil {
		return "", fmt.Errorf("NATS would not take the %s account: %w; if it has too many revocations, move the fleet to new keys", name, err)
	}
	return token, atomicfile.Write(k.path(string(name)+".jwt"), []byte(token), 0o600)
}

// issue makes a user, and returns its public key and its credentials file.
func (k Keys) issue(account entity, name string, permissions jwt.Permissions) (public string, creds []byte, err error) {
	public, seed, err := newKey(nkeys.PrefixByteUser)
	if err != nil {
		return "", nil, err
	}
	token, err := k.signUser(account, newUser(account, public, name, permissions))
	if err != nil {
		return "", nil, err
	}
	creds, err = jwt.FormatUserConfig(token, seed)
	return public, creds, err
}

func newUser(account entity, public, name string, permissions jwt.Permissions) *jwt.UserClaims {
	claims := jwt.NewUserClaims(public)
	claims.Name, claims.Permissions = name, permissions
	claims.AllowedConnectionTypes.Add(jwt.ConnectionTypeStandard)
	if account == collectors {
		claims.Subs = maxSubscriptions
	}
	return claims
}

func (k Keys) signUser(account entity, claims *jwt.UserClaims) (string, error) {
	signer, err := k.key(account)
	if err != nil {
		return "", err
	}
	return claims.Encode(signer)
}

// writeServerConfig preloads the accounts. A server keeps whichever is newer of
// a preloaded account and its stored one, so an old copy undoes no revocation.
func (k Keys) writeServerConfig() error {
	root, err := k.read(string(operator) + ".jwt")
	if err != nil {
		return err
	}
	text := fmt.Sprintf("# Written by skilltail. It holds no secret.\noperator: %q\nresolver_preload: {\n", root)
	for _, name := range []entity{system, centre, collectors} {
		claims, token, err := k.account(name)
		if err != nil {
			return err
		}
		text += fmt.Sprintf("  # %s\n  %s: %q\n", name, claims.Subject, token)
	}
	return atomicfile.Write(k.path(ServerConfig), []byte(text+"}\n"), 0o644)
}

// lock waits until no other command is changing the folder.
func (k Keys) lock() (unlock func(), err error) {
	lock := flock.New(k.path(".lock"))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock the keys folder: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
