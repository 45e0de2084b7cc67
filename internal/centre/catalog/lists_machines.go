package catalog

// listedMachines is the name under which links filter the list of machines.
const listedMachines = "machines.listed"

// machineConditions is an array with a word for each count of Coverage and
// Pipeline health that one of assessedMachines is in.
const machineConditions = `arrayFilter(word -> word != '', [
    if(heard, 'heard', 'never-heard'), if(is_covered, 'covered', ''), if(is_silent, 'silent', ''), if(is_unguarded, 'unguarded', ''),
    if(has_old_policy, 'old-policy', ''), if(has_old_release, 'old-release', ''), if(guard_unknown OR policy_unknown, 'unknown', ''),
    if(heard AND ` + heardLately + `, 'online', ''), if(heard AND paused, 'paused', ''), if(heard AND ` + isBehind + `, 'behind', '')])`

// A machine is unfolded into its conditions and its agents, so that a filter
// can match any one of them, and is then folded again.
func machineList() Dashboard {
	rows := &Query{
		Name: "machine-list-rows", Title: "Machines", Limit: 25,
		SQL: `SELECT DISTINCT collector, machine, team, arrayStringConcat(conditions, ', ') AS states,
  replaceAll(replaceAll(guards, ' ', ', '), '=', ' ') AS agents, version, os, in_force, if(heard, received_at, enrolled_at) AS as_of
FROM (
  SELECT *, arrayJoin(conditions) AS one_condition,
    splitByChar('=', arrayJoin(splitByChar(' ', CAST(guards AS String)))) AS one_guard
  FROM (SELECT *, ` + machineConditions + ` AS conditions, ` + policyInForce + ` AS in_force FROM ` + assessedMachines + `))
WHERE $filters(` + listedMachines + `) ORDER BY machine, collector`,
		Columns: []Column{
			text("collector", "Machine ID"), text("machine", "Machine").under("collector"), text("team", "Team"),
			text("states", "Conditions"), text("agents", "Guard").under("states"), text("version", "Release"), text("os", "System").as(Tag).under("version"),
			text("in_force", "Policy").as(Digest), moment("as_of", "Last heard, or enrolled"),
		},
	}
	return Dashboard{
		Name: "machine-list", Title: "Machines", Description: "The machines behind a count of Coverage or Pipeline health.",
		Variables: []string{"team", "machine", "condition", "release", "system", "in_force", "guard_agent", "guard_state"},
		Panels: []Panel{{
			Kind: Table, Title: "Machines", Description: coverageNote, Width: FullWidth, Query: rows, Empty: "No machine matches these filters.",
		}},
	}
}
