package desk

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/base/pushed"
)

// The registry holds each audience's newest revision under policyPrefix, and the
// ones that it replaced under earlierPrefix.
const (
	policyPrefix  = "policy."
	earlierPrefix = "earlier-policy."
	everyoneKey   = "everyone"
	teamKeyPrefix = "team-"
)

// maxPolicyBytes bounds a pushed text as JSON, so that two fit in one NATS message.
const maxPolicyBytes = 256 << 10

// ErrNoVersion means that there is nothing to show or to go back to.
var ErrNoVersion = errors.New("no such version")

// Revision is a version of a policy, with what only administrators see of it.
type Revision struct {
	pushed.Version
	// Note is the administrator's.
	Note string `json:"note,omitempty"`
	// Rollback is set if the text is that of version Restores, where zero is no policy.
	Rollback bool `json:"rollback"`
	Restores int  `json:"restores,omitempty"`
	// Before is the version that a rollback of this one restores.
	Before int `json:"before,omitempty"`
}

func audienceKey(team string) string {
	if team == "" {
		return everyoneKey
	}
	return teamKeyPrefix + base64.RawURLEncoding.EncodeToString([]byte(team))
}

func earlierKey(team string, number int) string {
	return earlierPrefix + audienceKey(team) + "." + strconv.Itoa(number)
}

// Policy returns the newest revision for a team, or with "" for everyone. Its
// Number is zero if nothing was ever pushed.
func (r *Registry) Policy(ctx context.Context, team string) (Revision, error) {
	newest, _, err := load[Revision](ctx, r.records, policyPrefix+audienceKey(team))
	newest.Team = team
	return newest, err
}

// PolicyVersion returns a revision by its number.
func (a *Admin) PolicyVersion(ctx context.Context, team string, number int) (Revision, error) {
	newest, err := a.Policy(ctx, team)
	switch {
	case err != nil:
		return Revision{}, err
	case number < 1 || number > newest.Number:
		return Revision{}, fmt.Errorf(`%w: %d for %s; see "skilltail policy history"`, ErrNoVersion, number, newest.Audience())
	case number == newest.Number:
		return newest, nil
	}
	earlier, stored, err := load[Revision](ctx, a.records, earlierKey(team, number))
	if err == nil && stored == 0 {
		err = fmt.Errorf("%w: the centre has lost %d for %s", ErrNoVersion, number, newest.Audience())
	}
	return earlier, err
}

// PolicyHistory returns an audience's revisions, the newest first.
func (a *Admin) PolicyHistory(ctx context.Context, team string) (history []Revision, err error) {
	newest, err := a.Policy(ctx, team)
	for number := newest.Number; number > 0 && err == nil; number-- {
		var revision Revision
		revision, err = a.PolicyVersion(ctx, team, number)
		history = append(history, revision)
	}
	return history, err
}

// PolicyTeams returns the teams for which a policy was ever pushed, in no order.
func (a *Admin) PolicyTeams(ctx context.Context) (teams []string, err error) {
	stream, err := a.js.Stream(ctx, "KV_"+registryBucket)
	if err != nil {
		return nil, err
	}
	prefix := "$KV." + registryBucket + "." + policyPrefix
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		encoded, isTeam := strings.CutPrefix(subject, prefix+teamKeyPrefix)
		if team, err := base64.RawURLEncoding.DecodeString(encoded); isTeam && err == nil {
			teams = append(teams, string(team))
		}
	}
	return teams, nil
}

// CheckPolicySize refuses a text that is too long to push.
func CheckPolicySize(text string) error {
	if encoded, _ := json.Marshal(text); len(encoded) > maxPolicyBytes {
		return fmt.Errorf("the policy takes %d KiB to send, and at most %d can be pushed; move examples into repositories' files",
			len(encoded)>>10, maxPolicyBytes>>10)
	}
	return nil
}

// PushPolicy makes a text the newest version, unless it is already. The caller has validated it.
func (a *Admin) PushPolicy(ctx context.Context, team, text, note string, now time.Time) (_ Revision, changed bool, err error) {
	if err := CheckPolicySize(text); err != nil {
		return Revision{}, false, err
	}
	return a.revise(ctx, team, note, now, func(newest Revision) (*Revision, error) {
		if newest.Number > 0 && newest.Text == text {
			return nil, nil
		}
		return &Revision{Version: pushed.Version{Text: text}, Before: newest.Number}, nil
	})
}

// RollBackPolicy undoes the last push that is not undone yet. Undoing the first leaves no policy.
func (a *Admin) RollBackPolicy(ctx context.Context, team, note string, now time.Time) (Revision, error) {
	revision, _, err := a.revise(ctx, team, note, now, func(newest Revision) (*Revision, error) {
		if newest.Before == 0 && newest.Text == "" {
			return nil, fmt.Errorf("%w: there is no push for %s left to roll back", ErrNoVersion, newest.Audience())
		}
		if newest.Before == 0 {
			return &Revision{Rollback: true}, nil
		}
		target, err := a.PolicyVersion(ctx, team, newest.Before)
		if !target.Rollback {
			target.Rollback, target.Restores = true, target.Number
		}
		return &target, err
	})
	return revision, err
}

// revise stores what next makes of the newest revision, unless that is nil. Of
// two administrators at once, one goes second.
func (a *Admin) revise(
	ctx context.Context, team, note string, now time.Time, next func(newest Revision) (*Revision, error),
) (_ Revision, changed bool, err error) {
	key := policyPrefix + audienceKey(team)
	for {
		newest, stored, err := load[Revision](ctx, a.records, key)
		if err != nil {
			return Revision{}, false, err
		}
		newest.Team = team
		revision, err := next(newest)
		if err != nil || revision == nil {
			return newest, false, err
		}
		revision.Team, revision.Number, revision.At, revision.Note = team, newest.Number+1, now.UTC(), note

		// File the old one first, so that a crash loses none. A rival files the same.
		if stored != 0 {
			file := func(earlier *Revision, exists bool) bool {
				*earlier = newest
				return !exists
			}
			if _, err := change(ctx, a.records, earlierKey(team, newest.Number), file); err != nil {
				return Revision{}, false, err
			}
		}
		if written, err := swap(ctx, a.records, key, revision, stored); written || err != nil {
			return *revision, written, err
		}
	}
}
