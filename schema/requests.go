package schema

import "time"

// Request is an estimate that a typed prompt asked for a skill's job, with what
// answered it. There is one per session and skill, with the worst outcome. It
// needs no policy, and holds no word of the prompt.
type Request struct {
	Row
	// At is when the prompt with that outcome was typed.
	At    time.Time `json:"at"`
	Skill string    `json:"skill"`
	Dir   string    `json:"dir"`
	Scope Scope     `json:"scope"`
	// Outcome is substituted or both only for a team's skill, beside which a
	// personal, plugin or bundled one with the same job ran.
	Outcome Outcome `json:"outcome"`
	// Instead names that other skill. It and the two fields after it are empty
	// for the other outcomes.
	Instead      string `json:"instead"`
	InsteadDir   string `json:"instead_dir"`
	InsteadScope Scope  `json:"instead_scope"`
	// AlsoFit names, in order, the skills of equal standing that fit the prompt
	// too. Where the outcome is intended, the model chose between them.
	AlsoFit []string `json:"also_fit"`
	// Offered says how the skill was presented to the model.
	Offered Offer `json:"offered"`
}

func (r *Request) check(c *checker) {
	c.time("at", r.At)
	c.required("skill", r.Skill)
	c.copy("", r.Dir, r.Scope, "")
	oneOf(c, "outcome", r.Outcome, OutcomeIntended, OutcomeSubstituted, OutcomeBoth, OutcomeNeither)
	c.text("instead", r.Instead)
	if r.Instead != "" || r.InsteadDir != "" || r.InsteadScope != "" {
		c.copy("instead ", r.InsteadDir, r.InsteadScope, "")
	}
	for _, name := range r.AlsoFit {
		c.required("also_fit", name)
	}
	oneOf(c, "offered", r.Offered, OfferWhole, OfferBare, OfferHidden, OfferUnknown)
}
