package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const maxCauseBytes = 400

// Fetcher keeps a data folder's pushed policy up to date. Use it from one goroutine.
type Fetcher struct {
	DataDir string
	Ask     pushed.Ask

	// tried is set once this process has weighed an offer. Until then one that was
	// refused is asked for again, since a newer release may read it.
	tried bool
}

// Fetch asks the centre once, and returns what is held afterwards. Whatever goes
// wrong with the centre or its offer is in Held.Trouble, and lifts no policy. The
// error is the disk's, or the context's.
func (f *Fetcher) Fetch(ctx context.Context) (Held, error) {
	before, _ := ReadHeld(f.DataDir) // a damaged file holds no tag
	question := pushed.Question{Tag: before.Tag}
	if before.Refused.Kind != "" && !f.tried {
		question.Tag = ""
	}
	answer, err := f.Ask(ctx, question)
	if ctx.Err() != nil {
		return before, ctx.Err()
	}
	if err == nil && answer.Offer == nil && !answer.Unchanged {
		err = errors.New(cmp.Or(answer.Error, "the centre's answer holds no policy"))
	}

	// Read again, as another process may have fetched during the wait. A damaged
	// file is left for the guard to report, until an offer replaces it.
	before, damage := ReadHeld(f.DataDir)
	if damage != nil && answer.Offer == nil {
		return before, damage
	}
	held := before
	held.Silence = ""
	if err != nil {
		held.Silence = safetext.Cut(err.Error(), maxCauseBytes)
	} else if answer.Offer != nil {
		held, f.tried = held.take(*answer.Offer, answer.Tag), true
	}
	if reflect.DeepEqual(held, before) {
		return held, nil
	}
	if err := held.write(f.DataDir); err != nil {
		return before, fmt.Errorf("keep the pushed policy: %w", err)
	}
	return held, nil
}

// take returns what is held after an offer. Each layer is weighed by itself.
func (h Held) take(offer pushed.Offer, tag string) Held {
	// What another centre pushed, or was pushed for another team, no longer applies.
	kept := h.Set
	if h.Centre != offer.Centre {
		kept = pushed.Set{Everyone: withdraw(kept.Everyone), Team: withdraw(kept.Team)}
	} else if kept.Team != nil && offer.Enrolled && kept.Team.Team != offer.TeamName {
		kept.Team = withdraw(kept.Team)
	}

	everyone, everyoneTrouble := choose(kept.Everyone, offer.Everyone)
	team, teamTrouble := choose(kept.Team, offer.Team)
	return Held{
		Set:    pushed.Set{Everyone: everyone, Team: team},
		Centre: offer.Centre, Tag: tag, Offered: offer.Digest(),
		Refused: cmp.Or(everyoneTrouble, teamTrouble),
	}
}

// withdraw returns an empty version that any other may replace.
func withdraw(version *pushed.Version) *pushed.Version {
	if version == nil {
		return nil
	}
	return &pushed.Version{Team: version.Team}
}

// choose returns the version to hold, and why if that is not the offered one.
func choose(held, offered *pushed.Version) (*pushed.Version, Trouble) {
	switch {
	case offered == nil && (held == nil || held.Text == ""):
		return held, Trouble{}
	case offered == nil, held != nil && offered.Precedes(*held) && offered.Text != held.Text:
		return held, Trouble{Forgotten, fmt.Sprintf("the centre no longer has version %d for %s", held.Number, held.Audience())}
	}
	if _, err := parseVersion(*offered); err != nil {
		return held, Trouble{Unreadable, safetext.Cut(err.Error(), maxCauseBytes)}
	}
	return offered, Trouble{}
}
