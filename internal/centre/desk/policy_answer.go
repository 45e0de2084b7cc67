package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/base/pushed"
)

// offerLife is how long a team's offer is reused. So a laptop's question costs one
// small read, however long the policies are.
const offerLife = time.Second

// policyCounter answers collectors' questions. NATS calls it from one goroutine.
type policyCounter struct {
	*desk
	centre  string
	offers  map[audience]taggedOffer
	expires time.Time
	// reported is the last failure that was logged.
	reported string
}

type audience struct {
	enrolled bool
	team     string
}

type taggedOffer struct {
	pushed.Offer
	tag string
}

func (d *desk) newPolicyCounter() *policyCounter {
	return &policyCounter{desk: d, centre: accountOf(d.js.Conn()), offers: map[audience]taggedOffer{}}
}

// accountOf returns the public key of a connection's account, or "" where NATS has none.
func accountOf(conn *nats.Conn) string {
	if conn.Opts.UserJWT == nil {
		return ""
	}
	token, _ := conn.Opts.UserJWT() // a failure leaves nothing to decode
	claims, err := jwt.DecodeUserClaims(token)
	if err != nil {
		return ""
	}
	return cmp.Or(claims.IssuerAccount, claims.Issuer)
}

func (c *policyCounter) answer(ctx context.Context, collector string, request []byte) []byte {
	var question pushed.Question
	_ = json.Unmarshal(request, &question) // without a tag, the answer is the whole offer

	var answer pushed.Answer
	offer, err := c.offerFor(ctx, collector)
	switch {
	case err != nil:
		answer.Error = "the centre can't read its policies just now"
		if err.Error() != c.reported {
			c.reported = err.Error()
			c.logger.Warn("machines keep the policy that they have", "error", err)
		}
	case offer.tag == question.Tag:
		answer.Unchanged = true
	default:
		answer.Offer = &offer.Offer
	}
	data, _ := json.Marshal(answer) // plain values always encode
	return data
}

func (c *policyCounter) offerFor(ctx context.Context, collector string) (taggedOffer, error) {
	enrolment, known, err := c.Enrolment(ctx, collector)
	if err != nil {
		return taggedOffer{}, err
	}
	if now := time.Now(); now.After(c.expires) {
		clear(c.offers)
		c.expires = now.Add(offerLife)
	}
	asker := audience{known, enrolment.Team}
	if offer, ok := c.offers[asker]; ok {
		return offer, nil
	}
	offer := pushed.Offer{Centre: c.centre, Enrolled: known, TeamName: enrolment.Team}
	offer.Everyone, err = c.newest(ctx, "")
	if err == nil && enrolment.Team != "" {
		offer.Team, err = c.newest(ctx, enrolment.Team)
	}
	if err != nil {
		return taggedOffer{}, err
	}
	c.offers[asker] = taggedOffer{offer, offer.Tag()}
	return c.offers[asker], nil
}

// newest returns nil if nothing was ever pushed.
func (c *policyCounter) newest(ctx context.Context, team string) (*pushed.Version, error) {
	revision, err := c.Policy(ctx, team)
	if err != nil || revision.Number == 0 {
		return nil, err
	}
	return &revision.Version, nil
}
