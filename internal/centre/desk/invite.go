package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/jwt/v2"

	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/schema"
)

// Terms says whom a token admits.
type Terms struct {
	Team string `json:"team"`
	// Uses is how many machines may join. An ephemeral token has no limit.
	Uses    int       `json:"uses"`
	Expires time.Time `json:"expires"`
	// Ephemeral gives every holder the same credential.
	Ephemeral bool `json:"ephemeral"`
}

// Invite is what the centre knows of a token. It holds no secret.
type Invite struct {
	ID string `json:"id"`
	Terms
	Created time.Time `json:"created"`
	Used    int       `json:"used"`
	Revoked bool      `json:"revoked"`
}

// SharedID returns the collector's id that an ephemeral token's holders get.
func (i Invite) SharedID() string { return schema.EphemeralPrefix + i.ID }

// Invite makes a token.
func (a *Admin) Invite(ctx context.Context, terms Terms) (_ invite.Token, err error) {
	terms.Expires = terms.Expires.UTC().Truncate(time.Second)
	record := inviteRecord{Invite: Invite{ID: strings.ToLower(rand.Text()[:10]), Terms: terms, Created: time.Now().UTC().Truncate(time.Second)}}
	token := invite.Token{
		ID: record.ID, URLs: cmp.Or(a.centre.PublicURLs, a.centre.URLs),
		Team: terms.Team, Ephemeral: terms.Ephemeral, Expires: terms.Expires,
	}
	if strings.Contains(token.URLs, "@") {
		return invite.Token{}, errors.New("the NATS URL holds a password, which a token would give away; leave it out")
	}
	if a.centre.CAFile != "" {
		text, err := os.ReadFile(a.centre.CAFile)
		if err != nil {
			return invite.Token{}, err
		}
		token.Authority = invite.AuthorityOf(text)
	}
	if token.JWT, token.Seed, err = a.centre.Keys.TokenUser(record.ID, terms.Expires); err != nil {
		return invite.Token{}, err
	}
	if _, err := token.Encode(); err != nil {
		return invite.Token{}, err
	}

	// The desk gets all that it needs before the token counts.
	if err := a.handOverKey(ctx); err != nil {
		return invite.Token{}, err
	}
	if terms.Ephemeral {
		if record.Shared, err = a.share(ctx, record.Invite); err != nil {
			return invite.Token{}, err
		}
	}
	if err := a.reserveEnrolled(ctx); err != nil {
		return invite.Token{}, err
	}
	if written, err := swap(ctx, a.records, invitePrefix+record.ID, record, 0); err != nil {
		return invite.Token{}, err
	} else if !written {
		return invite.Token{}, fmt.Errorf("there is a token %s already; run this again", record.ID)
	}
	return token, nil
}

// handOverKey stores the desk's key, so that ingesters need no file for it.
func (a *Admin) handOverKey(ctx context.Context) error {
	signer, err := a.centre.Keys.Signer()
	if err != nil {
		return err
	}
	_, err = change(ctx, a.records, signerKey, func(stored *access.Signer, _ bool) bool {
		differs := *stored != signer
		*stored = signer
		return differs
	})
	return err
}

// share makes the one credential of an ephemeral token.
func (a *Admin) share(ctx context.Context, i Invite) (*invite.Answer, error) {
	creds, err := a.centre.Keys.Credential(i.SharedID())
	if err != nil {
		return nil, err
	}
	key, err := jwt.ParseDecoratedUserNKey(creds)
	if err != nil {
		return nil, err
	}
	public, publicErr := key.PublicKey()
	seed, seedErr := key.Seed()
	if err := errors.Join(publicErr, seedErr); err != nil {
		return nil, err
	}
	owner, err := a.take(ctx, Enrolment{ID: i.SharedID(), Team: i.Team, Key: public, Invite: i.ID, At: i.Created})
	if err != nil {
		return nil, err
	}
	answer, err := a.credential(ctx, owner, public)
	answer.SharedSeed = string(seed)
	return &answer, err
}

// reserveEnrolled keeps machines that join from the ids that "enroll" gave out.
func (a *Admin) reserveEnrolled(ctx context.Context) error {
	issued, err := a.centre.Keys.Issued()
	if err != nil {
		return err
	}
	for id := range issued {
		if _, err := a.take(ctx, Enrolment{ID: id, At: time.Now().UTC()}); err != nil {
			return err
		}
	}
	return nil
}
