// Package deadweight holds the rules for why an installed skill went unused.
// Doctor applies them on a laptop, and the catalogue writes its SQL from them.
package deadweight

import (
	"slices"
)

// Reason is why a skill has no uses.
type Reason string

// The reasons.
const (
	Shadowed           Reason = "shadowed"
	Disabled           Reason = "disabled"
	DescriptionDropped Reason = "description-dropped"
	NeverChosen        Reason = "never-chosen"
)

// Rule gives a reason to the skills that meet either of its conditions.
type Rule struct {
	Reason Reason
	// Standings are values of schema.Standing.
	Standings []string
	// UndescribedOver, unless 0, is met where more than this percentage of the
	// skill's sessions listed it without a description, or not at all.
	UndescribedOver int
}

// Rules returns the rules in the order that they are tried. A skill that meets
// none is NeverChosen: the model was told of it in full, and passed it over.
func Rules() []Rule {
	return []Rule{
		{Reason: Shadowed, Standings: []string{"shadowed"}},
		// A user-only skill can be typed, but the model never had the choice.
		{Reason: Disabled, Standings: []string{"disabled", "user-only", "unloadable", "untrusted"}},
		{Reason: DescriptionDropped, Standings: []string{"name-only"}, UndescribedOver: 50},
	}
}

// Exposure is the chances that a skill had.
type Exposure struct {
	// Sessions began with the skill installed. Undescribed counts those of them
	// that listed it without a description, or not at all.
	Sessions, Undescribed int
}

// Why returns the reason that a skill of some standing went unused.
func Why(standing string, e Exposure) Reason {
	for _, rule := range Rules() {
		oftenUndescribed := rule.UndescribedOver > 0 && e.Undescribed*100 > e.Sessions*rule.UndescribedOver
		if oftenUndescribed || slices.Contains(rule.Standings, standing) {
			return rule.Reason
		}
	}
	return NeverChosen
}
