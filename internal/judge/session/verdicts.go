package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

func (j *judgement) addVerdicts() {
	for _, c := range j.contests {
		if verdict, ok := j.verdictOf(c); ok {
			j.report.Verdicts = append(j.report.Verdicts, verdict)
		}
	}
}

func (j *judgement) verdictOf(c *contest) (schema.Verdict, bool) {
	v := schema.Verdict{
		Row: schema.Row{ID: c.name}, Contest: c.name, Declared: c.declared != nil,
		Asked:       slices.Contains(j.top.Matches.Asked, strings.ToLower(c.name)),
		Offered:     j.offerOf(c.intended),
		IntendedDir: c.intended.Dir, IntendedScope: c.intended.Scope, IntendedVersion: c.intended.Version,
		RivalInstalled: slices.ContainsFunc(j.installed, func(other *skills.Copy) bool { return other.Loadable() && c.roleOf(other) == rival }),
	}
	var firstUse *event
	var used [undecided + 1]bool
	for _, e := range j.events {
		role := c.roleOf(&e.Copy)
		v.Maintenance = v.Maintenance || role != outsider && e.Change != ""
		if role == outsider || !e.isUse() {
			continue
		}
		if used[role] = true; role == undecided {
			continue
		}
		if firstUse == nil {
			firstUse, v.First = e, schema.SideIntended
			if role == rival {
				v.First = schema.SideRival
			}
		}
		v.Named = v.Named || slices.Contains(j.top.Matches.Named, e.Copy.Name)
		if role == rival {
			v.RivalInstalled = true
			v.Deliberate = v.Deliberate || e.Via == schema.ViaUser && cmp.Or(e.Copy.Key, e.calledAs, e.Copy.Name) != cmp.Or(c.intended.Key, c.intended.Name)
			if v.Rival == "" {
				v.Rival, v.RivalDir, v.RivalScope, v.RivalVersion = e.Copy.Name, e.Copy.Dir, e.Copy.Scope, e.Copy.Version
			}
		}
	}
	switch {
	case used[intended] && used[rival]:
		v.Outcome = schema.OutcomeBoth
	case used[intended]:
		v.Outcome = schema.OutcomeIntended
	case used[undecided]:
		return v, false // "substituted" or "neither" would be a guess
	case used[rival]:
		v.Outcome = schema.OutcomeSubstituted
	default:
		v.Outcome = schema.OutcomeNeither
		return v, v.Asked
	}
	for _, t := range j.threads {
		v.EditedFirst = v.EditedFirst || t.FirstEdit != nil && t.FirstEdit.compare(firstUse.moment) < 0
	}
	return v, true
}

// offerOf says how a copy was put before the model. One that is hidden by an
// identical copy was as good as offered.
func (j *judgement) offerOf(c *skills.Copy) schema.Offer {
	hidden := slices.ContainsFunc(j.report.Shadows, func(s schema.Shadow) bool { return s.Loser == c.Dir && s.LoserScope == c.Scope && !s.Identical })
	switch list := j.top.Listing; {
	case hidden:
		return schema.OfferHidden
	case list != nil && c.Key != "":
		if slices.Contains(list.Unlisted, c.Key) {
			return schema.OfferHidden
		}
		if slices.Contains(list.Bare, c.Key) {
			return schema.OfferBare
		}
		return schema.OfferWhole
	case c.Standing == agent.NameOnly:
		return schema.OfferBare
	case c.Standing != agent.Offered:
		return schema.OfferHidden
	}
	return schema.OfferUnknown
}
