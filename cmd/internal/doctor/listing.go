package doctor

import (
	"fmt"

	"github.com/skilltail/skilltail/internal/judge/skills"
)

// checkListing measures the names and descriptions that an agent lists.
func (x *examination) checkListing(v view) {
	listing := Listing{Agent: v.agent.Name, Budget: v.agent.ListingBudget, BuiltIn: v.BuiltInCharacters(v.agent)}
	for _, listed := range v.Listing() {
		listing.Skills++
		listing.Characters += listed.Copy.ListingCharacters(listed.Standing, x.documentOf(listed.Copy))
	}
	if listing.Skills == 0 {
		return
	}
	x.report.Listings = append(x.report.Listings, listing)
	if listing.Budget > 0 && listing.Characters+listing.BuiltIn > listing.Budget {
		finding := ListingOverBudget.about(fmt.Sprintf(
			"listing %d skills takes about %d characters, and the built-in ones %d more; past %d, "+
				"%s may offer some without their descriptions, depending on the model",
			listing.Skills, listing.Characters, listing.BuiltIn, listing.Budget, v.agent.Title))
		finding.Agents = []string{v.agent.Name}
		x.add(finding)
	}
}

// documentOf also reads a built-in skill that has a folder, and so no entry.
func (x *examination) documentOf(c *skills.Copy) skills.Document {
	if e := x.byDir[c.Dir]; e != nil {
		return e.doc
	}
	doc, _ := x.machine.Skills.Document(c)
	return doc
}
