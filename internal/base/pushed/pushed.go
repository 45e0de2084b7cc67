// Package pushed holds what a centre and its laptops say to each other about the
// organisation's policy. It treats a policy as text, and never parses one.
package pushed

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Version is one push or rollback, for everyone or for one team.
type Version struct {
	// Team is empty for everyone.
	Team string `json:"team,omitempty"`
	// Number counts from 1, for each team.
	Number int       `json:"version"`
	At     time.Time `json:"at"`
	// Text is empty where the policy was withdrawn. Only such a version lifts a
	// policy on a laptop: the lack of any version never does.
	Text string `json:"text"`
}

// Digest identifies the text, and is empty if there is none.
func (v Version) Digest() string {
	if v.Text == "" {
		return ""
	}
	return digest([]byte(v.Text))
}

// Audience says in words whom the version is for.
func (v Version) Audience() string {
	if v.Team == "" {
		return "everyone"
	}
	return fmt.Sprintf("team %q", v.Team)
}

// Precedes reports whether v was made before other. A restored centre numbers
// from where it was, and clocks differ, so it takes both to say so.
func (v Version) Precedes(other Version) bool {
	return v.Number <= other.Number && v.At.Before(other.At)
}

// Set is the versions that hold for one laptop. Either may be nil.
type Set struct {
	Everyone *Version `json:"everyone,omitempty"`
	Team     *Version `json:"team,omitempty"`
}

// InForce returns the versions that have a text, the lower layer first.
func (s Set) InForce() (versions []Version) {
	for _, version := range []*Version{s.Everyone, s.Team} {
		if version != nil && version.Text != "" {
			versions = append(versions, *version)
		}
	}
	return versions
}

// Digest identifies the texts in force. It is a single version's own digest, and
// empty if there is none.
func (s Set) Digest() string {
	var digests []string
	for _, version := range s.InForce() {
		digests = append(digests, version.Digest())
	}
	if len(digests) < 2 {
		return strings.Join(digests, "")
	}
	return digest([]byte(strings.Join(digests, " ")))
}

// Offer is all that a centre has for one laptop.
type Offer struct {
	// Centre tells one centre from another. It outlasts the loss of the centre's state.
	Centre string `json:"centre"`
	// Enrolled is false if the centre has no record of the laptop, and so doesn't know its team.
	Enrolled bool   `json:"enrolled"`
	TeamName string `json:"team_name,omitempty"`
	Set
}

// Tag is a digest of the whole offer.
func (o Offer) Tag() string {
	data, _ := json.Marshal(o) // plain values always encode
	return digest(data)
}

// Question asks for a laptop's policy. Who asks is in the subject.
type Question struct {
	// Tag is that of the offer that the laptop holds.
	Tag string `json:"tag,omitempty"`
}

// Answer is one of three: unchanged, an offer, or an error.
type Answer struct {
	Unchanged bool   `json:"unchanged,omitempty"`
	Offer     *Offer `json:"offer,omitempty"`
	// Tag is the offer's. A laptop can't work it out, as a newer centre may send more than it reads.
	Tag string `json:"tag,omitempty"`
	// Error says why the centre can't tell now.
	Error string `json:"error,omitempty"`
}

// Ask puts a question to a centre.
type Ask func(context.Context, Question) (Answer, error)

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
