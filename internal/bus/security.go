package bus

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// Security says how a client and a server prove who they are. Both files are
// read again at every reconnection, so replacing them needs no restart.
type Security struct {
	// CredsFile is a file that "skilltail enroll" wrote, or empty.
	CredsFile string
	// CAFile holds the certificates that may sign the server's, in PEM. If it is
	// set TLS is required; otherwise the system's certificates are trusted.
	CAFile string
}

// Options checks the files, and returns the options that use them.
func (s Security) Options() ([]nats.Option, error) {
	var options []nats.Option
	if s.CAFile != "" {
		trust := nats.RootCAs(s.CAFile)
		if err := trust(&nats.Options{}); err != nil {
			return nil, fmt.Errorf("%w; --nats-ca takes a file of PEM certificates", err)
		}
		options = append(options, trust)
	}
	if s.CredsFile == "" {
		return options, nil
	}
	if _, err := ReadCredential(s.CredsFile); err != nil {
		return nil, err
	}
	// nats.UserCredentials would send the server any other file, whole.
	token := func() (string, error) {
		credential, err := ReadCredential(s.CredsFile)
		return credential.token, err
	}
	sign := func(nonce []byte) ([]byte, error) {
		credential, err := ReadCredential(s.CredsFile)
		if err != nil {
			return nil, err
		}
		return credential.key.Sign(nonce)
	}
	return append(options, nats.UserJWT(token, sign)), nil
}

// Credential is a NATS user with its private key.
type Credential struct {
	Claims *jwt.UserClaims
	token  string
	key    nkeys.KeyPair
}

// WiderJWTMark starts a line of a credentials file that holds a second JWT for
// the same key, which is then used. The first release refuses a JWT with any
// right but to send events, and does not see this line.
const WiderJWTMark = "\n# With the right to ask for a policy: "

// MayAskForPolicy is false for a credential from the first release's "enroll".
func (c Credential) MayAskForPolicy() bool {
	return c.Scoped() || c.Claims.Pub.Allow.Contains(PolicySubject(c.Claims.Name))
}

// Scoped reports whether the desk signed the credential, whose rights are then
// those of a collector with its name.
func (c Credential) Scoped() bool {
	return c.Claims.IssuerAccount != "" && c.Claims.HasEmptyPermissions()
}

// ReadCredential reads a credentials file. Its errors never quote the content.
func ReadCredential(name string) (Credential, error) {
	if strings.Contains(name, "-----BEGIN") {
		return Credential{}, errors.New("--creds takes the name of a credentials file, not its content")
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return Credential{}, fmt.Errorf("read the NATS credentials: %w", err)
	}
	damaged := fmt.Errorf(`%s is not a whole NATS credentials file; copy it again, or get another from "skilltail enroll"`, name)
	var c Credential
	if c.token, err = jwt.ParseDecoratedJWT(data); err != nil {
		return Credential{}, damaged
	}
	if _, wider, found := strings.Cut(string(data), WiderJWTMark); found {
		c.token = strings.TrimSpace(wider)
	}
	if c.Claims, err = jwt.DecodeUserClaims(c.token); err != nil {
		return Credential{}, damaged
	}
	if c.key, err = jwt.ParseDecoratedUserNKey(data); err != nil {
		return Credential{}, damaged
	}
	if public, err := c.key.PublicKey(); err != nil || public != c.Claims.Subject {
		return Credential{}, damaged
	}
	return c, nil
}

// protectCredentials requires TLS if a credential could leave this machine. It
// must come after the options that add credentials.
func protectCredentials(servers []*url.URL) nats.Option {
	return func(o *nats.Options) error {
		secret := o.UserJWT != nil || o.Nkey != "" || o.User != "" || o.Token != ""
		remote := false
		for _, server := range servers {
			secret = secret || server.User != nil
			remote = remote || !isLoopback(server.Hostname())
		}
		switch {
		case !secret || o.Secure:
			return nil
		case remote:
			return nats.Secure()(o)
		}
		// A server on this machine may advertise others that are not.
		return nats.IgnoreDiscoveredServers()(o)
	}
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
