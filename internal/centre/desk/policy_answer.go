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

// recheckEvery is how often the registry is looked at for a change. While there is
// none, questions are answered from memory.
const recheckEvery = time.Second

// policyCounter answers collectors' questions. NATS calls it from one goroutine.
type policyCounter struct {
	*desk
	centre string
	// audiences, by collector, and offers were read while the registry was at seen or later.
	audiences map[string]audience
	offers    map[audience]taggedOffer
	seen      registryMark
	checked   time.Time
	// reported is the last failure that was logged.
	reported string
}

// registryMark changes with every write, and when the bucket is replaced.
type registryMark struct {
	created, written int64
	sequence         uint64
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
	return &policyCounter{
		desk: d, centre: accountOf(d.js.Conn()),
		audiences: map[string]audience{}, offers: map[audience]taggedOffer{},
	}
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
	offer, err := c.offerFor(ctx, collector, question)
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
		answer.Offer, answer.Tag = &offer.Offer, offer.tag
	}
	data, _ := json.Marshal(answer) // plain values always encode
	return data
}

// forgetIfChanged empties the memory if the registry was written to.
func (c *policyCounter) forgetIfChanged(ctx context.Context) error {
	stream, err := c.js.Stream(ctx, "KV_"+registryBucket)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if mark := (registryMark{info.Created.UnixNano(), info.State.LastTime.UnixNano(), info.State.LastSeq}); mark != c.seen {
		clear(c.audiences)
		clear(c.offers)
		c.seen = mark
	}
	c.checked = time.Now()
	return nil
}

func (c *policyCounter) audienceOf(ctx context.Context, collector string) (audience, error) {
	if asker, ok := c.audiences[collector]; ok {
		return asker, nil
	}
	enrolment, known, err := c.Enrolment(ctx, collector)
	if err != nil {
		return audience{}, err
	}
	c.audiences[collector] = audience{known, enrolment.Team}
	return c.audiences[collector], nil
}

func (c *policyCounter) offerFor(ctx context.Context, collector string, question pushed.Question) (taggedOffer, error) {
	// A machine that has just joined may not ask again soon, so its answer is never a second old.
	if question.Tag == "" || time.Since(c.checked) >= recheckEvery {
		if err := c.forgetIfChanged(ctx); err != nil {
			return taggedOffer{}, err
		}
	}
	asker, err := c.audienceOf(ctx, collector)
	if err != nil {
		return taggedOffer{}, err
	}
	if offer, ok := c.offers[asker]; ok {
		return offer, nil
	}
	offer := pushed.Offer{Centre: c.centre, Enrolled: asker.enrolled, TeamName: asker.team}
	offer.Everyone, err = c.newest(ctx, "")
	if err == nil && asker.team != "" {
		offer.Team, err = c.newest(ctx, asker.team)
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
