package try

import (
	"slices"

	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/schema"
)

// The punctuation of an entry, as in "- name: description\n".
const (
	aroundName        = len("- \n")
	beforeDescription = len(": ")
)

// Listing is the list that a model chooses its skills from, in characters.
type Listing struct {
	// Before and After are as doctor counts them, without built-in skills.
	Before int `json:"characters_before"`
	After  int `json:"characters_after"`
	// Budget is nil where it is unknown, and then so are the lists.
	Budget *int `json:"budget"`
	// BuiltIn is how much of the budget the built-in skills take.
	BuiltIn *int `json:"characters_built_in"`
	// Dropped names the installed skills that would lose their descriptions, and
	// NewBare the new ones that would be listed without. Both are estimates.
	Dropped []string `json:"dropped"`
	NewBare []string `json:"new_bare"`
}

func (t *Trial) compareListings(v view, history []session.Report) Listing {
	uses := map[string]int{}
	for i := range history {
		for _, use := range history[i].Uses {
			if history[i].Agent == v.agent.Name && !use.ForEdit && !use.Incidental {
				uses[use.Skill]++
			}
		}
	}
	budget := v.agent.ListingBudget
	before, bareBefore := v.before.fit(budget-v.before.BuiltInCharacters(v.agent), uses)
	builtIn := v.after.BuiltInCharacters(v.agent)
	after, bareAfter := v.after.fit(budget-builtIn, uses)
	listing := Listing{Before: before, After: after}
	if budget == 0 {
		return listing
	}
	listing.Budget = &budget
	listing.BuiltIn = &builtIn
	listing.Dropped = []string{}
	listing.NewBare = []string{}
	for _, entry := range bareAfter {
		key := entry.Copy.Key
		switch {
		case slices.ContainsFunc(bareBefore, func(old session.Listed) bool { return old.Copy.Key == key }):
		case t.inSource(entry.Copy) != "":
			listing.NewBare = append(listing.NewBare, key)
		default:
			listing.Dropped = append(listing.Dropped, key)
		}
	}
	return listing
}

// fit returns the whole listing's size, and the entries whose descriptions find
// no room. Every name stays. The most used are described first, and then the others in order.
func (f findings) fit(room int, uses map[string]int) (characters int, bare []session.Listed) {
	entries := f.Listing()
	slices.SortStableFunc(entries, func(a, b session.Listed) int { return uses[b.Copy.Name] - uses[a.Copy.Name] })
	descriptions := make([]int, len(entries))
	for i, entry := range entries {
		doc, _ := f.finder.Document(entry.Copy)
		name := entry.Copy.ListingCharacters(schema.StandingNameOnly, doc)
		descriptions[i] = entry.Copy.ListingCharacters(entry.Standing, doc) - name
		characters += name + descriptions[i]
		room -= name + aroundName
	}
	for i, size := range descriptions {
		switch {
		case size == 0:
		case size+beforeDescription > room:
			bare = append(bare, entries[i])
		default:
			room -= size + beforeDescription
		}
	}
	return characters, bare
}
