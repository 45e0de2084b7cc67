package session

import (
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/schema"
)

func (j *judgement) addVerdicts() {
	rivals := sync.OnceValue(j.loadableRivals)
	wasAsked := j.askedTest()
	for _, c := range j.contests {
		asked := wasAsked(c)
		if !asked && len(c.events) == 0 {
			continue
		}
		if verdict, ok := j.verdictOf(c, asked); ok {
			verdict.RivalInstalled = verdict.RivalInstalled || len(rivals()[c]) > 0
			j.report.Verdicts = append(j.report.Verdicts, verdict)
		}
	}
}

// verdictOf says how a contest went. There is no verdict where the session had
// nothing to do with the contest, or where the outcome would be a guess.
func (j *judgement) verdictOf(c *contest, asked bool) (schema.Verdict, bool) {
	v := schema.Verdict{
		Row:             schema.Row{ID: c.name},
		Contest:         c.name,
		Declared:        c.declared != nil,
		Asked:           asked,
		Offered:         j.offerOf(c.intended),
		IntendedDir:     c.intended.Dir,
		IntendedScope:   c.intended.Scope,
		IntendedVersion: c.intended.Version,
	}

	// Go through what the session did with the contest's copies.
	var firstUse *event
	var used [undecided + 1]bool
	for _, member := range c.events {
		e, role := member.event, member.role
		if e.isWrite() {
			v.Maintenance = true
		}
		if !e.isChoice() {
			continue
		}
		used[role] = true
		if role == undecided {
			continue
		}
		if firstUse == nil {
			firstUse = e
			v.First = role.side()
		}
		if slices.Contains(j.top.Matches.Named, e.Copy.Name) {
			v.Named = true
		}
		if role == rival {
			c.noteRivalUse(&v, e)
		}
	}

	// The sides that were used give the outcome.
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
	v.EditedFirst = j.editedBefore(firstUse.moment)
	return v, true
}

// askedTest returns a test of whether a contest was asked for. It also takes a request's word, for a contest
// that leaves that to the matcher: the model's choice can bear out a prompt that was doubtful by itself.
func (j *judgement) askedTest() func(*contest) bool {
	askedNames := setOf(j.top.Matches.Asked)
	requestedDirs := map[string]bool{}
	for _, request := range j.report.Requests {
		requestedDirs[request.Dir] = true
	}
	return func(c *contest) bool {
		return askedNames[strings.ToLower(c.name)] || c.declared != nil && len(c.declared.When) == 0 && requestedDirs[c.intended.Dir]
	}
}

// side is for the roles intended and rival only.
func (r role) side() schema.Side {
	if r == rival {
		return schema.SideRival
	}
	return schema.SideIntended
}

// noteRivalUse names the first rival that was used, and notes whether a person
// asked for one by a name of its own.
func (c *contest) noteRivalUse(v *schema.Verdict, e *event) {
	v.RivalInstalled = true
	if e.wasTypedOver(c.intended) {
		v.Deliberate = true
	}
	if v.Rival == "" {
		v.Rival = e.Copy.Name
		v.RivalDir = e.Copy.Dir
		v.RivalScope = e.Copy.Scope
		v.RivalVersion = e.Copy.Version
	}
}

// editedBefore reports whether any thread had changed a file of the repository by then.
func (j *judgement) editedBefore(at moment) bool {
	for _, t := range j.threads {
		if t.FirstEdit != nil && t.FirstEdit.compare(at) < 0 {
			return true
		}
	}
	return false
}

// offerOf says how a copy was put before the model. One that is hidden by an
// identical copy was as good as offered.
func (j *judgement) offerOf(c *skills.Copy) schema.Offer {
	if shadow := j.shadowOf(c); shadow != nil && !shadow.Identical {
		return schema.OfferHidden
	}

	// The transcript's listing tells for sure.
	if j.top.Listing != nil && c.Key != "" {
		switch j.told[c.Key] {
		case schema.StandingDisabled:
			return schema.OfferHidden
		case schema.StandingNameOnly:
			return schema.OfferBare
		}
		return schema.OfferWhole
	}

	// The settings can only tell that it was not offered whole.
	switch c.Standing {
	case agent.Offered:
		return schema.OfferUnknown
	case agent.NameOnly:
		return schema.OfferBare
	}
	return schema.OfferHidden
}
