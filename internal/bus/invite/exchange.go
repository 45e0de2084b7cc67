package invite

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nkeys"
)

// Request asks for a credential. Every holder of a token can listen to the
// others' answers, or have its own sent to them, so an answer is sealed to a key
// that is made for one exchange.
type Request struct {
	// ID is the collector's id that the machine wants.
	ID string `json:"id"`
	// Key is the machine's public key.
	Key string `json:"key"`
	// SealTo is the public curve key that opens the answer.
	SealTo string `json:"seal_to"`
	// Proof shows that the machine has Key's private half.
	Proof []byte `json:"proof"`
}

// Answer is a credential or a refusal.
type Answer struct {
	Refusal Refusal `json:"refusal,omitempty"`
	JWT     string  `json:"jwt,omitempty"`
	Team    string  `json:"team,omitempty"`
	// SharedSeed is the key of an ephemeral credential, which all its users share.
	SharedSeed string `json:"shared_seed,omitempty"`
}

type sealed struct {
	From string `json:"from"`
	Box  []byte `json:"box"`
}

func (r Request) signedText(invite string) []byte {
	return fmt.Appendf(nil, "skilltail join %q %q %q", invite, r.ID, r.SealTo)
}

// Proven reports whether the holder of Key made this request, for this token.
func (r Request) Proven(invite string) bool {
	key, err := nkeys.FromPublicKey(r.Key)
	return err == nil && nkeys.IsValidPublicUserKey(r.Key) && key.Verify(r.signedText(invite), r.Proof) == nil
}

// Seal returns an answer that only the request's sender can read.
func (r Request) Seal(answer Answer) ([]byte, error) {
	sender, err := nkeys.CreateCurveKeys()
	if err != nil {
		return nil, err
	}
	from, keyErr := sender.PublicKey()
	plain, encodeErr := json.Marshal(answer)
	box, sealErr := sender.Seal(plain, r.SealTo)
	if err := errors.Join(keyErr, encodeErr, sealErr); err != nil {
		return nil, err
	}
	return json.Marshal(sealed{From: from, Box: box})
}

// newRequest returns a request as it is sent, and the key that opens its answer.
func newRequest(invite, id string, key nkeys.KeyPair) (data []byte, opener nkeys.KeyPair, err error) {
	if opener, err = nkeys.CreateCurveKeys(); err != nil {
		return nil, nil, err
	}
	r := Request{ID: id}
	if r.SealTo, err = opener.PublicKey(); err != nil {
		return nil, nil, err
	}
	if r.Key, err = key.PublicKey(); err != nil {
		return nil, nil, err
	}
	if r.Proof, err = key.Sign(r.signedText(invite)); err != nil {
		return nil, nil, err
	}
	data, err = json.Marshal(r)
	return data, opener, err
}

func open(data []byte, opener nkeys.KeyPair) (answer Answer, ours bool) {
	var s sealed
	if json.Unmarshal(data, &s) != nil {
		return Answer{}, false
	}
	plain, err := opener.Open(s.Box, s.From)
	ours = err == nil && json.Unmarshal(plain, &answer) == nil
	return answer, ours
}
