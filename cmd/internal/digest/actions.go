package digest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// actions is the overview's list of what is most worth doing.
type actions struct {
	List []action
	// Empty says why there is none.
	Empty string
}

// action is one row. Any of its texts may hold other people's. One that is
// about machines has no Skill or Repo.
type action struct{ Title, Skill, Repo, Evidence, Place, Command string }

func actionsPanel() (catalog.Panel, error) {
	overview, _ := catalog.FindDashboard("overview")
	for _, panel := range overview.Panels {
		if panel.Query.Name == "top-actions" {
			return panel, nil
		}
	}
	return catalog.Panel{}, errors.New("the overview has no top actions")
}

func newActions(panel catalog.Panel, result *catalog.Result) actions {
	found := actions{Empty: cmp.Or(result.NoData, panel.Empty)}
	for _, row := range result.Rows.Rows {
		cell := func(column string) string { return row[slices.Index(result.Rows.Columns, column)].(string) }
		found.List = append(found.List, action{
			Title: cell("action"), Skill: cell("skill"), Repo: cell("repo"),
			Evidence: cell("evidence"), Place: cell("place"), Command: cell("command"),
		})
	}
	return found
}
