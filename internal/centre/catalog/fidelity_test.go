package catalog_test

import (
	"fmt"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestEachOutcomeOfAConstraintHasItsOwnRemedy(t *testing.T) {
	var history []schema.Update
	add := func(constraint string, outcome schema.Outcome, results ...schema.Result) {
		for _, result := range results {
			check := schema.Check{
				Row: schema.Row{ID: constraint}, Contest: "deploy", Constraint: constraint, Result: result, Outcome: outcome, Asked: true,
			}
			history = append(history, librarySession(len(history)+1, "small", schema.Rows{Checks: []schema.Check{check}}))
		}
	}
	const met, broken = schema.ResultMet, schema.ResultBroken
	add("no-git", schema.OutcomeNeither, broken, broken, broken, broken)
	add("no-git", schema.OutcomeSubstituted, broken, broken, broken, met, met, schema.ResultUnknown)
	add("no-git", schema.OutcomeIntended, met)
	add("note", schema.OutcomeIntended, broken)
	add("note", schema.OutcomeSubstituted, broken, met)
	db := testenv.ClickHouse(t)
	catalogtest.Insert(t, db, history...)

	wantRows(t, db, catalog.Selection{}, map[string]string{"constraints-by-outcome": fmt.Sprint(
		"deploy no-git shared substituted 3 5 0.6 A rival ran: turn it off with skilltail tidy, or set the guard to deny. s7; ",
		"deploy note shared intended 1 1 1 The intended skill ran and still broke it: reword the skill. s12; ",
		"deploy note shared substituted 1 2 0.5 The intended skill breaks it as often: reword that first. s13; ",
		"deploy no-git shared neither 4 4 1 No skill ran: improve the description, or turn on reminders. s4; ",
		"deploy no-git shared intended 0 1 0",
	)})
}
