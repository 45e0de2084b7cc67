package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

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
	// URLs, if set, are where the token leads instead of the centre's own addresses.
	URLs string `json:"-"`
}

// CheckTeam refuses a name that would not be shown, or typed again, as it is.
// The empty name is no team.
func CheckTeam(team string) error {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if utf8.RuneCountInString(team) > 64 || team != strings.TrimSpace(team) || strings.ContainsFunc(team, hidden) {
		return fmt.Errorf("%q can't be a team's name: use up to 64 visible characters, with no space at either end", team)
	}
	return nil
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

// State is "open", "spent", "expired" or "revoked".
func (i Invite) State(now time.Time) string {
	switch {
	case i.Revoked:
		return "revoked"
	case !i.Ephemeral && i.Used >= i.Uses:
		return "spent"
	case !now.Before(i.Expires):
		return "expired"
	}
	return "open"
}

// Invite makes a token. The keys folder remembers how the centre was reached,
// so that "enroll" can reserve its ids there.
func (a *Admin) Invite(ctx context.Context, terms Terms) (invite.Token, error) {
	terms.Expires = terms.Expires.UTC().Truncate(time.Second)
	record := inviteRecord{Invite: Invite{ID: strings.ToLower(rand.Text()[:10]), Terms: terms, Created: time.Now().UTC().Truncate(time.Second)}}
	token := invite.Token{
		ID: record.ID, URLs: cmp.Or(terms.URLs, a.centre.PublicURLs, a.centre.URLs),
		Team: terms.Team, Ephemeral: terms.Ephemeral, Expires: terms.Expires,
	}
	if strings.Contains(token.URLs+a.centre.URLs, "@") {
		return invite.Token{}, errors.New("the NATS URL holds a password, which a token would give away; leave it out")
	}
	if a.centre.CAFile != "" {
		text, err := os.ReadFile(a.centre.CAFile)
		if err != nil {
			return invite.Token{}, err
		}
		token.Authority = invite.AuthorityOf(text)
	}
	user, err := a.centre.Keys.TokenUser(record.ID, terms.Expires)
	if err != nil {
		return invite.Token{}, err
	}
	record.User, token.JWT, token.Seed = user.Public, user.JWT, user.Seed
	if _, err := token.Encode(); err != nil {
		return invite.Token{}, err
	}

	if err := a.centre.Remember(); err != nil {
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
	user, err := a.centre.Keys.SharedUser(i.SharedID())
	if err != nil {
		return nil, err
	}
	_, err = a.take(ctx, Enrolment{ID: i.SharedID(), Team: i.Team, Key: user.Public, Invite: i.ID, At: i.Created})
	return &invite.Answer{JWT: user.JWT, SharedSeed: user.Seed, Team: i.Team}, err
}

// FindInvite returns a token by its id. Its error does not quote that, since it
// may be most of a token.
func (a *Admin) FindInvite(ctx context.Context, id string) (Invite, error) {
	if isMachineID(id) {
		record, revision, err := a.loadInvite(ctx, strings.ToLower(id))
		if err != nil || revision != 0 {
			return record.Invite, err
		}
	}
	return Invite{}, errors.New(`there is no such token; "skilltail invite list" shows their ids`)
}

// Invites returns every token that was ever made, the oldest first.
func (a *Admin) Invites(ctx context.Context) ([]Invite, error) {
	records, err := loadAll[inviteRecord](ctx, a.records, invitePrefix)
	if err != nil {
		return nil, err
	}
	var invites []Invite
	for _, record := range records {
		if record, err = a.settle(ctx, record); err != nil {
			return nil, err
		}
		invites = append(invites, record.Invite)
	}
	slices.SortFunc(invites, func(a, b Invite) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return invites, nil
}
