package doctor

import (
	"fmt"
	"unicode/utf8"

	"github.com/skilltail/skilltail/internal/agent"
)

// checkListing estimates the listing as a line "- NAME: DESCRIPTION" for each
// offered skill. Bundled skills' descriptions are unknown, so it errs low.
func (x *examination) checkListing(v view) {
	listing := Listing{Agent: v.agent.Name, Budget: v.agent.ListingBudget}
	for _, copies := range v.candidates() {
		if v.inventory.Clash != agent.AllListed {
			copies = copies[:1]
		}
		for _, c := range copies {
			e := x.byDir[c.Dir]
			if e == nil || c.Standing == agent.UserOnly {
				continue
			}
			line := "- " + c.Key + "\n"
			if c.Standing != agent.NameOnly {
				line += ": " + e.Description
			}
			listing.Skills++
			listing.Characters += utf8.RuneCountInString(line)
		}
	}
	if listing.Skills == 0 {
		return
	}
	x.report.Listings = append(x.report.Listings, listing)
	if listing.Budget > 0 && listing.Characters > listing.Budget {
		finding := ListingOverBudget.about(fmt.Sprintf(
			"listing %d skills takes about %d characters; past %d, %s may offer some without their descriptions, depending on the model",
			listing.Skills, listing.Characters, listing.Budget, v.agent.Title))
		finding.Agents = []string{v.agent.Name}
		x.add(finding)
	}
}
