package explain

import (
	"slices"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// Trial is what one prompt would ask for from one folder. Its JSON is a lasting
// format: keys may be added, and none may change.
type Trial struct {
	Dir    string       `json:"dir"`
	Agents []AgentTrial `json:"agents"`

	home, repoRoot string
}

// AgentTrial is the prompt against one agent's skills.
type AgentTrial struct {
	Agent string `json:"agent"`
	// Fits has the best first.
	Fits []Fit `json:"fits"`
	// Contests names the declared ones that the prompt asks for.
	Contests []string `json:"contests"`

	title string
}

// Fit is a skill that is at least related to the prompt.
type Fit struct {
	Skill string       `json:"skill"`
	Dir   string       `json:"dir"`
	Scope schema.Scope `json:"scope"`
	// Grade is asked, plausible or related.
	Grade string `json:"fit"`
	// Requested is set where a session in which nothing ran would have a request for it.
	Requested bool `json:"requested"`
	// Words speak for the skill, the weightiest first. It says that it is not for those Against.
	Words   []string `json:"words"`
	Against []string `json:"against"`
	// Offered says whether the model is shown the description, and Why gives the reason where it isn't whole.
	Offered schema.Offer `json:"offered"`
	Why     string       `json:"why"`
}

// TryPrompt matches a prompt as if it were typed in dir now. History, in the
// order that the sessions started, tells which descriptions an agent drops.
func TryPrompt(machine *transcript.Machine, prompt, dir string, history []session.Report) *Trial {
	t := &Trial{Dir: dir, home: machine.Host.Home, repoRoot: machine.Skills.Repo(dir).Root}
	inForce := machine.Policies.For(t.repoRoot)
	for _, a := range machine.Agents {
		inv := machine.Skills.Inventory(a, dir, nil)
		reading := machine.World.Menu(inv, inForce).Read(prompt)
		offers := offers{agent: a, finder: machine.Skills, Assessment: session.Assess(inv, inForce), latest: latestIn(history, a.Name, t.repoRoot)}
		view := AgentTrial{Agent: a.Name, Fits: fitsOf(&reading, &offers), Contests: []string{}, title: a.Title}
		for _, contest := range offers.Contests {
			if contest.Declared != nil && reading.AsksFor(contest.Declared) {
				view.Contests = append(view.Contests, contest.Name)
			}
		}
		t.Agents = append(t.Agents, view)
	}
	return t
}

func fitsOf(reading *session.Reading, offers *offers) []Fit {
	fits := []Fit{}
	requested := reading.Requested()
	isOverBudget := offers.isOverBudget()
	for _, found := range reading.Fits {
		c := found.Copy
		if c == nil {
			continue
		}
		pro, con := reading.Words(found)
		fit := Fit{
			Skill: c.Name, Dir: c.Dir, Scope: c.Scope, Grade: found.Grade.String(), Requested: slices.Contains(requested, c),
			Words: append([]string{}, pro...), Against: append([]string{}, con...),
		}
		fit.Offered, fit.Why = offers.of(c)
		if fit.Offered == schema.OfferWhole && isOverBudget && (offers.latest == nil || len(offers.latest.Bare) == 0) {
			fit.Offered, fit.Why = schema.OfferUnknown, "the listing is over its budget"
		}
		fits = append(fits, fit)
	}
	return fits
}

// offers predicts how one agent presents its skills.
type offers struct {
	session.Assessment
	agent  *agent.Agent
	finder *skills.Finder
	// latest is the agent's last session in the repository, or nil.
	latest *session.Report
}

func (o *offers) of(c *skills.Copy) (offer schema.Offer, why string) {
	standing := o.StandingOf(c)
	if shadow := o.ShadowOf(c); standing == schema.StandingShadowed && shadow.Identical {
		standing = schema.StandingOffered // the copy that hides it says the same
	}
	switch {
	case standing == schema.StandingShadowed:
		return schema.OfferHidden, "another copy hides it"
	case standing == schema.StandingNameOnly:
		return schema.OfferBare, "the settings list only its name"
	case standing != schema.StandingOffered:
		return schema.OfferHidden, describe(Entry{State: State(standing)})
	case o.latest != nil && slices.Contains(o.latest.Bare, c.Key):
		return schema.OfferBare, "the latest session listed only its name"
	}
	return schema.OfferWhole, ""
}

func (o *offers) isOverBudget() bool {
	if o.agent.ListingBudget == 0 {
		return false
	}
	characters := o.BuiltInCharacters(o.agent)
	for _, listed := range o.Listing() {
		doc, _ := o.finder.Document(listed.Copy)
		characters += listed.Copy.ListingCharacters(listed.Standing, doc)
	}
	return characters > o.agent.ListingBudget
}
