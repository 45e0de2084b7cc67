package desk

import (
	"cmp"
	"context"
	"time"
)

// Reserve records that "enroll" has given an id a credential, and returns its
// enrolment. An empty team leaves the one that it has.
func (a *Admin) Reserve(ctx context.Context, id, team string) (Enrolment, error) {
	return change(ctx, a.records, machinePrefix+id, func(owner *Enrolment, exists bool) bool {
		if !exists {
			*owner = Enrolment{ID: id, At: time.Now().UTC()}
		}
		if owner.Revoked {
			owner.Key, owner.Revoked = "", false
		}
		owner.Team = cmp.Or(team, owner.Team)
		return true
	})
}

// reserveEnrolled keeps machines that join from the ids that "enroll" gave out
// without telling the centre.
func (a *Admin) reserveEnrolled(ctx context.Context) error {
	issued, err := a.centre.Keys.Issued()
	if err != nil || len(issued) == 0 {
		return err
	}
	revoked, err := a.centre.Keys.Revoked()
	if err != nil {
		return err
	}
	known, err := a.Enrolments(ctx)
	if err != nil {
		return err
	}
	for _, owner := range known {
		delete(issued, owner.ID)
	}
	for id, keys := range issued {
		if _, err := a.take(ctx, Enrolment{ID: id, At: time.Now().UTC(), Revoked: revoked[keys[len(keys)-1]]}); err != nil {
			return err
		}
	}
	return nil
}
