package catalog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestRequests(t *testing.T) {
	db := catalogtest.Store(t)
	const (
		byShip    = "deploy project shop ship personal ~/ship 4 1 0.25 0 1 Mar1"
		byItsName = "deploy project shop deploy personal ~/deploy 4 1 0.25 1 1 Mar2"
		contested = "journal blog notes 3 0 1 1 1 Mar29"
	)
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"request-totals":     "3 10 0.3 4 11 0.36363636363636365",
		"requests-over-time": "Mar1 2 2 1 0 2 0; Mar2 0 1 0 0 1 0; Mar4 0 3 0 4 4 1; Mar29 0 3 0 0 3 0; Mar30 1 1 1 0 1 0",
		"unmet-requests": "deploy project shop 4 2 1 0.75 0 1 1 1; H project H 1 1 0 1 1 0 0 0; journal project blog 2 0 1 0.5 1 0 0 0; " +
			"lint personal  1 0 1 1 1 0 0 0; notes project blog 3 0 1 0.3333333333333333 1 0 0 0",
		"taken-requests":  byItsName + "; H project H H personal ~/H 1 1 1 0 1 Mar30; " + byShip,
		"contested-pairs": contested,
	})

	// Either member finds a pair, with the same figures.
	skill := func(name string) catalog.Selection { return catalog.Selection{Values: values{"skill": {name}}} }
	wantRows(t, db, skill("ship"), map[string]string{"taken-requests": byShip, "contested-pairs": ""})
	wantRows(t, db, skill("deploy"), map[string]string{"taken-requests": byItsName + "; " + byShip})
	wantRows(t, db, skill("journal"), map[string]string{"contested-pairs": contested})
	wantRows(t, db, skill("notes"), map[string]string{"contested-pairs": contested})

	// A personal skill can't be substituted, so it has no such rate.
	wantRows(t, db, skill("lint"), map[string]string{"request-totals": "0 0 <nil> 1 1 1"})

	wantRows(t, db, catalog.Selection{Values: values{"session": {"s5"}}}, map[string]string{
		"latest-requests": "s5 journal p/journal neither   notes whole Mar4; s5 notes p/notes neither   journal whole Mar4",
		"contested-pairs": "",
	})
}

func TestDeadWeightByDemand(t *testing.T) {
	db := testenv.ClickHouse(t)
	var installs []schema.Install
	for _, skill := range []string{"used", "asked", "twin", "idle"} {
		installs = append(installs, install(skill, "v1", schema.StandingOffered, 1, 0))
	}
	teams := install("asked", "v1", schema.StandingOffered, 1, 0)
	teams.ID, teams.Slot, teams.Scope, teams.Dir = "teams", "teams", schema.ScopeProject, "p/asked"
	installs = append(installs, teams, install("typed", "v1", schema.StandingUserOnly, 1, 0))
	sendMachineRows(t, db, "", map[string]schema.MachineRows{"laptop": {Installs: installs}})
	asking := func(day int, request schema.Request, uses ...schema.Use) schema.Update {
		request.At = catalogtest.Day(day)
		update := librarySession(day, "small", schema.Rows{Requests: []schema.Request{request}, Uses: uses})
		update.Sessions[0].Bare = nil
		return update
	}
	const personal = schema.ScopePersonal
	catalogtest.Insert(t, db,
		librarySession(2, "small", schema.Rows{}), // from before the collector matched prompts
		asking(3, catalogtest.Request("asked", personal, schema.OutcomeNeither, "idle")),
		asking(4, catalogtest.Request("used", personal, schema.OutcomeIntended, "twin"), useOn(4, "used", schema.PartInstructions)),
		librarySession(5, "small", schema.Rows{}))

	const twin = "twin personal  never-chosen 1 4 Mar2 Mar5 passed-over 1 3"
	wantRows(t, db, catalog.Selection{}, map[string]string{
		"dead-weight": "asked personal  never-chosen 1 4 Mar2 Mar5 passed-over 1 3; asked project shop never-chosen 1 4 Mar2 Mar5 never-asked 0 3; " +
			"idle personal  never-chosen 1 4 Mar2 Mar5 never-asked 0 3; " + twin + "; typed personal  disabled 1 4 Mar2 Mar5 unknown 0 0",
	})
	wantRows(t, db, catalog.Selection{Values: values{"skill": {"twin"}}}, map[string]string{"dead-weight": twin})
	only := values{"skill": {"asked"}}
	wantRows(t, db, catalog.Selection{To: catalogtest.Day(2).Add(time.Hour), Values: only}, map[string]string{
		"dead-weight": "asked personal  never-chosen 1 1 Mar2 Mar2 unknown 0 0; asked project shop never-chosen 1 1 Mar2 Mar2 unknown 0 0",
	})
	wantRows(t, db, catalog.Selection{From: catalogtest.Day(5), Values: only}, map[string]string{
		"dead-weight": "asked personal  never-chosen 1 1 Mar5 Mar5 never-asked 0 1; asked project shop never-chosen 1 1 Mar5 Mar5 never-asked 0 1",
	})
}

func TestEstimatesPageNobody(t *testing.T) {
	for _, alert := range catalog.Alerts() {
		if strings.Contains(alert.Query.SQL, "requests") {
			t.Errorf("%s reads the estimates", alert.Name)
		}
	}
}
