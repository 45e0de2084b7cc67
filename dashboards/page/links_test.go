package page

import (
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
)

func TestBrowserFollowsACountToItsSession(t *testing.T) {
	b := openTab(t, Config{Store: catalogtest.Store(t)})
	const (
		pairs = "body[data-state=live] [data-name=substitution-pairs] "
		rows  = "body[data-state=live] [data-name=verdict-list-rows] "
	)

	// A rival's page is about its copy.
	b.visit("?dashboard=substitution&repo=shop")
	b.click(pairs+"td:nth-child(2) a", "deploy")
	b.see("#title", "Skill: deploy")
	b.see("summary.chosen", "personal")

	// The three sessions in which it replaced the project's copy.
	b.click(pairs+"td:nth-child(3) a", "3")
	b.see(rows+"td", "s0")
	b.expect(`document.querySelectorAll("[data-name=verdict-list-rows] tbody tr").length`, "3")
	b.expect("location.search", "?dashboard=verdict-list&repo=shop&outcome=substituted&rival=deploy&skill=deploy")

	b.click(rows+"a", "s0")
	b.see("#title", "Session: s0")
	b.see("body[data-state=live] [data-name=session-checks] td", "no-git")
	b.click("[data-name=latest-sessions] a", "m1")
	b.see("#title", "Machine: m1")

	// Where no rival ran, there is nothing to click.
	b.visit("?dashboard=verdict-list&outcome=neither")
	b.see(rows+"td", "s4")
	b.expect(`document.querySelectorAll("a[href*='skill=&'], a[href$='skill=']").length`, "0")
}
