package deadweight_test

import (
	"testing"

	"github.com/skilltail/skilltail/internal/base/deadweight"
	"github.com/skilltail/skilltail/schema"
)

func TestWhy(t *testing.T) {
	for _, c := range []struct {
		standing    schema.Standing
		undescribed int
		want        deadweight.Reason
	}{
		{schema.StandingOffered, 0, deadweight.NeverChosen},
		{schema.StandingOffered, 2, deadweight.NeverChosen},
		{schema.StandingOffered, 3, deadweight.DescriptionDropped},
		{schema.StandingNameOnly, 0, deadweight.DescriptionDropped},
		{schema.StandingUserOnly, 4, deadweight.Disabled},
		{schema.StandingDisabled, 4, deadweight.Disabled},
		{schema.StandingUnloadable, 0, deadweight.Disabled},
		{schema.StandingUntrusted, 0, deadweight.Disabled},
		{schema.StandingShadowed, 4, deadweight.Shadowed},
	} {
		got := deadweight.Why(string(c.standing), deadweight.Exposure{Sessions: 4, Undescribed: c.undescribed})
		if got != c.want {
			t.Errorf("%s, undescribed in %d of 4 sessions: got %s, want %s", c.standing, c.undescribed, got, c.want)
		}
	}
}
