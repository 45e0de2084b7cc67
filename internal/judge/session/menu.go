package session

import (
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// Menu is the skills whose jobs a prompt can ask for in one place: those that
// the model may choose, and those that a policy declares. It is safe for
// concurrent use.
type Menu struct {
	// items has the library's order.
	items   []menuItem
	library *intent.Library

	inOrder, sorted idLists
}

type menuItem struct {
	// copy is nil for a declared contest whose skill is not in the inventory.
	copy     *skills.Copy
	declared *policy.Contest
}

// mayBeChosen goes by the copy's own settings. One that another hides still counts:
// that it is asked for and can't answer is worth knowing.
func mayBeChosen(c *skills.Copy) bool {
	return c.Standing == agent.Offered || c.Standing == agent.NameOnly
}

// isRequestable is false for a built-in, whose name alone says too little.
func (i menuItem) isRequestable() bool {
	return i.copy != nil && i.copy.Dir != "" && mayBeChosen(i.copy)
}

// keptMenus covers the sessions that are under way at once, or that a scan reads side by side.
const keptMenus = 32

// menus holds the latest menus, the newest last.
type menus struct {
	mu   sync.Mutex
	kept []keptMenu
}

type keptMenu struct {
	inv      *skills.Inventory
	policy   string
	profiles []*intent.Profile
	*Menu
}

// Menu returns what can be asked for in a session with that inventory and policy.
func (w *World) Menu(inv *skills.Inventory, p *policy.Policy) *Menu {
	m := &w.menus
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, kept := range m.kept {
		if kept.inv == inv && kept.policy == p.Fingerprint {
			return kept.Menu
		}
	}
	made := keptMenu{inv: inv, policy: p.Fingerprint, Menu: new(Menu)}
	made.items, made.profiles = w.menuItems(inv, p)

	// Folders with the same skills share a library, and so what it has looked up.
	i := slices.IndexFunc(m.kept, func(kept keptMenu) bool { return slices.Equal(kept.profiles, made.profiles) })
	if i >= 0 {
		made.library = m.kept[i].library
	} else {
		made.library = intent.NewLibrary(made.profiles)
	}
	if len(m.kept) == keptMenus {
		m.kept = slices.Delete(m.kept, 0, 1)
	}
	m.kept = append(m.kept, made)
	return made.Menu
}

// ForgetMenus frees the kept menus, for a process that is about to idle. Each holds
// on to an inventory and a library.
func (w *World) ForgetMenus() {
	w.menus.mu.Lock()
	defer w.menus.mu.Unlock()
	w.menus.kept = nil
}

// menuItems returns the items, and the profile of each.
func (w *World) menuItems(inv *skills.Inventory, p *policy.Policy) (items []menuItem, profiles []*intent.Profile) {
	add := func(item menuItem, profile *intent.Profile) {
		if c := item.declared; c != nil && len(c.Examples)+len(c.NotExamples) > 0 {
			profile = profile.WithExamples(c.Examples, c.NotExamples)
		}
		items = append(items, item)
		profiles = append(profiles, profile)
	}

	// Find each contest's skill. One that is not here, such as a subfolder's, is known by its name.
	installed := copiesOf(inv)
	named := copiesByContest(p, installed)
	declaredFor := map[*skills.Copy]*policy.Contest{}
	for i := range p.Contests {
		declared := &p.Contests[i]
		if c := declaredContest(declared, named[policy.FoldName(declared.Skill)]); c != nil && w.Skills.Profile(c.intended) != nil {
			declaredFor[c.intended] = declared
		} else {
			add(menuItem{declared: declared}, intent.NewProfile(intent.Skill{Name: declared.Skill}))
		}
	}

	// Add each folder once.
	for _, c := range installed {
		isRepeated := c.Dir != "" && slices.ContainsFunc(inv.WithKey(c.Key), func(first *skills.Copy) bool {
			return first != c && first.Is(c) && inv.At(c.Real) == first
		})
		if declaredFor[c] == nil && (!mayBeChosen(c) || isRepeated) {
			continue
		}
		if profile := w.Skills.Profile(c); profile != nil {
			add(menuItem{c, declaredFor[c]}, profile)
		}
	}
	return items, profiles
}

// Reading is what one prompt asks of a menu. It holds the prompt's words, so it
// must not be stored or sent.
type Reading struct {
	// Fits holds the skills that are at least related to the prompt, the best first.
	Fits []Fit

	menu   *Menu
	prompt string
	match  intent.Match
	// isAside is set once doubtAsides has been called.
	isAside bool
}

// Fit is how well one skill fits a prompt.
type Fit struct {
	intent.Fit
	// Copy is nil for a declared contest whose skill is not in the inventory.
	Copy *skills.Copy
	// Declared is the contest that has this skill as its intended one, or nil.
	Declared *policy.Contest
}

// Read matches a typed prompt. A built-in command, such as /compact, asks for nothing.
func (m *Menu) Read(prompt string) Reading { return m.read(prompt, m.library.Match) }

// readPlausible leaves out the fits that are only related. That is enough for AsksFor.
func (m *Menu) readPlausible(prompt string) Reading { return m.read(prompt, m.library.MatchPlausible) }

func (m *Menu) read(prompt string, match func(string) intent.Match) Reading {
	r := Reading{menu: m, prompt: prompt}
	if len(m.items) == 0 {
		return r
	}
	r.match = match(prompt)
	if r.isBuiltInCommand() {
		return r
	}
	r.Fits = make([]Fit, 0, len(r.match.Fits))
	for _, fit := range r.match.Fits {
		item := m.items[fit.Skill]
		r.Fits = append(r.Fits, Fit{fit, item.copy, item.declared})
	}
	return r
}

// startsWithCommand tells "/compact" from "/tmp/report.pdf".
func startsWithCommand(prompt string) bool {
	for first := range strings.FieldsSeq(prompt) {
		return strings.LastIndexByte(first, '/') == 0 && !strings.Contains(first, ".")
	}
	return false
}

// Words returns the prompt's words that speak for a fit, the weightiest first,
// and those that its skill says it is not for.
func (r *Reading) Words(fit Fit) (pro, con []string) { return r.match.Words(fit.Skill) }

func (r *Reading) ownWords() string {
	if len(r.menu.items) == 0 {
		return intent.OwnWords(r.prompt) // nothing was matched
	}
	return r.match.OwnWords
}

func (r *Reading) isBuiltInCommand() bool { return startsWithCommand(r.prompt) && !r.match.Named }

// doubtAsides is for a prompt in the middle of a session. Most of those are about
// the work in hand, and share a skill's words without asking for its job.
func (r *Reading) doubtAsides() {
	r.isAside = true
	for i := range r.Fits {
		r.Fits[i].Grade = r.Fits[i].StrictGrade()
	}
}

// Requested returns the skills that the prompt is a request for, should none
// run. Where several fit about equally, they are the team's.
func (r *Reading) Requested() (copies []*skills.Copy) {
	for _, w := range unanswered(r.appendWants(nil)) {
		copies = append(copies, w.copy)
	}
	return copies
}

// callsFor reports whether the prompt calls for a skill by name, as /name does.
func (r *Reading) callsFor(c *skills.Copy) bool {
	return r.match.Named && slices.ContainsFunc(r.Fits, func(fit Fit) bool { return fit.Copy == c && fit.Grade == intent.Asked })
}

// AsksFor reports whether the prompt asks for a declared contest's job. One with
// patterns goes by those alone, unless it has examples too.
func (r *Reading) AsksFor(contest *policy.Contest) bool {
	if matchesText(contest.When, r.prompt) {
		return true
	}
	if len(contest.When) > 0 && len(contest.Examples) == 0 {
		return false
	}
	var own intent.Grade
	rivalIsAsked := false
	for _, fit := range r.Fits {
		switch {
		case fit.Declared != nil && fit.Declared.Skill == contest.Skill:
			own = fit.Grade
		case fit.Copy != nil && fit.Grade == intent.Asked && !r.match.Named:
			c := fit.Copy
			rivalIsAsked = rivalIsAsked || goesBy(c, contest.Skill) || contest.IsRival(c.Name) || contest.IsRival(c.Key)
		}
	}
	// The policy says that a rival does the same job, so the rival's words count too.
	return own == intent.Asked || own == intent.Plausible && rivalIsAsked
}
