package invite

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/schema"
)

const (
	// answerWait outlasts an election in the cluster, and a queue of other machines.
	answerWait = 20 * time.Second
	// resendWait is for a request that a desk took with it when it died.
	resendWait = 5 * time.Second
)

// Machine is who asks to join.
type Machine struct {
	// ID is the collector's id that it wants. An ephemeral token ignores it.
	ID string
	// Seed is its private key, from NewSeed, which is never sent. Save it before
	// joining: only with the same one does a repeat get the same id, for no
	// further use. An ephemeral token needs none.
	Seed []byte
	// Patience is how long to keep trying while the centre is unreachable or has
	// no desk. Zero tries once.
	Patience time.Duration
	// BeforeAsking, if set, is called once the centre is reached and before each
	// request goes out. It is the last moment to save Seed. Its error ends Join.
	BeforeAsking func() error
}

// Enrolment is what a machine gets by joining.
type Enrolment struct {
	ID, Team string
	// Ephemeral says that ID and Creds are shared by all the token's holders.
	Ephemeral bool
	// Creds is the content of a file for --creds. It is a secret.
	Creds []byte
}

// NewSeed makes a machine's private key.
func NewSeed() ([]byte, error) {
	key, err := nkeys.CreateUser()
	if err != nil {
		return nil, err
	}
	return key.Seed()
}

// Join asks the centre for a credential, and writes nothing. It sends nothing
// before the server has shown a certificate from the token's authority.
func (t Token) Join(ctx context.Context, m Machine) (_ Enrolment, err error) {
	if t.Ephemeral {
		if m.Seed, err = NewSeed(); err != nil {
			return Enrolment{}, err
		}
	} else if _, err := schema.CollectorOf(schema.Subject(m.ID)); err != nil || schema.IsEphemeral(m.ID) {
		return Enrolment{}, fmt.Errorf("%q can't be a machine's id: use 1 to 64 letters, digits, - or _, and don't start with %s", m.ID, schema.EphemeralPrefix)
	}
	key, err := nkeys.FromSeed(m.Seed)
	if err != nil {
		return Enrolment{}, fmt.Errorf("read this machine's key: %w", err)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 3 * time.Second
	answer, err := backoff.Retry(ctx, func() (Answer, error) {
		answer, err := t.ask(ctx, m, key)
		if err != nil && !errors.Is(err, ErrUnreachable) && !errors.Is(err, ErrNoDesk) {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(max(m.Patience, time.Nanosecond)))
	if err != nil {
		return Enrolment{}, err
	}
	return enrolmentOf(answer, m.Seed)
}

func enrolmentOf(answer Answer, seed []byte) (Enrolment, error) {
	if answer.SharedSeed != "" {
		seed = []byte(answer.SharedSeed)
	}
	claims, err := jwt.DecodeUserClaims(answer.JWT)
	if err != nil {
		return Enrolment{}, fmt.Errorf("read the centre's answer: %w", err)
	}
	creds, err := jwt.FormatUserConfig(answer.JWT, seed)
	if err != nil {
		return Enrolment{}, fmt.Errorf("read the centre's answer: %w", err)
	}
	return Enrolment{ID: claims.Name, Team: answer.Team, Ephemeral: schema.IsEphemeral(claims.Name), Creds: creds}, nil
}

// ask makes one attempt, on a connection of its own.
func (t Token) ask(ctx context.Context, m Machine, key nkeys.KeyPair) (Answer, error) {
	request, opener, err := newRequest(t.ID, m.ID, key)
	if err != nil {
		return Answer{}, err
	}
	conn, err := t.connect()
	if err != nil {
		return Answer{}, err
	}
	defer conn.Close()
	if m.BeforeAsking != nil {
		if err := m.BeforeAsking(); err != nil {
			return Answer{}, err
		}
	}
	answer, err := t.exchange(ctx, conn, request, opener)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded) {
		return Answer{}, fmt.Errorf(`%w; ask your administrator to check that the centre's "skilltail ingest" or "up --fleet" runs, and is of this release`, ErrNoDesk)
	} else if err != nil {
		return Answer{}, fmt.Errorf("%w: %w; try again", ErrUnreachable, err)
	}
	return answer, answer.Refusal.err()
}

// exchange sends a request, again if need be, until it is answered.
func (t Token) exchange(ctx context.Context, conn *nats.Conn, request []byte, opener nkeys.KeyPair) (answer Answer, err error) {
	inbox, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return Answer{}, err
	}
	for range answerWait / resendWait {
		if err := conn.PublishRequest(bus.JoinSubject(t.ID), inbox.Subject, request); err != nil {
			return Answer{}, err
		}
		answer, err = await(ctx, inbox, opener)
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			break
		}
	}
	return answer, err
}

// await returns the next answer that opener opens.
func await(ctx context.Context, inbox *nats.Subscription, opener nkeys.KeyPair) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, resendWait)
	defer cancel()
	for {
		message, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return Answer{}, err
		}
		if answer, ours := open(message.Data, opener); ours {
			return answer, nil
		}
	}
}

func (r Refusal) err() error {
	if r == "" {
		return nil
	}
	known, ok := refusals[r]
	if !ok {
		return fmt.Errorf("the centre refuses for a reason that this release does not know: %q", string(r))
	}
	return fmt.Errorf("%w; %s", known.err, known.remedy)
}

// Trust returns the TLS settings that accept only the token's authority.
func (t Token) Trust() *tls.Config {
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(t.Authority) > 0 {
		trust.RootCAs = x509.NewCertPool()
		trust.RootCAs.AppendCertsFromPEM(t.AuthorityPEM())
	}
	return trust
}

// connect tries the addresses one by one, since the client would report only
// the last one's failure, and a node that is down says the least.
func (t Token) connect() (*nats.Conn, error) {
	trust := t.Trust()
	urls := strings.Split(t.URLs, ",")
	var telling, unreachable error
	for _, i := range rand.Perm(len(urls)) {
		conn, err := bus.Dial(urls[i], slog.New(slog.DiscardHandler), nats.Secure(trust), nats.NoReconnect(), nats.Name("skilltail join"),
			nats.UserJWTAndSeed(t.JWT, t.Seed), nats.CustomInboxPrefix(bus.JoinInboxPrefix(t.ID)))
		if err == nil {
			return conn, nil
		}
		if err = t.explain(urls[i], err); errors.Is(err, ErrUnreachable) {
			unreachable = err
		} else {
			telling = err
		}
	}
	return nil, cmp.Or(telling, unreachable)
}

// explain says why a connection failed, in terms that a token's holder can act on.
func (t Token) explain(url string, err error) error {
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w: the certificate at %s is not from %s, so nothing was sent; check for a proxy, or %s",
			ErrWrongAuthority, url, cmp.Or(t.Fingerprint(), "an authority that this system trusts"), askForAnother)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("%w: %s has no TLS, so nothing was sent", ErrWrongAuthority, url)
	case errors.As(err, &certificate):
		return fmt.Errorf("%w: %s: %w; check this machine's clock, and the address with your administrator", ErrCertificate, url, certificate.Err)
	case errors.Is(err, bus.ErrRefused) && time.Now().After(t.Expires):
		return Expired.err()
	case errors.Is(err, bus.ErrRefused):
		return fmt.Errorf("%w, or the centre has had new keys since; %s", ErrRevoked, askForAnother)
	}
	return fmt.Errorf("%w at %s: %w; check the network or VPN, and that the centre runs", ErrUnreachable, t.URLs, cmp.Or(errors.Unwrap(err), err))
}
