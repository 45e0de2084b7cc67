package catalog

import (
	"slices"
	"strings"
)

// shadowKindOf is the word for a row of shadows, whose columns have a prefix.
func shadowKindOf(prefix string) string {
	return "multiIf(" + prefix + "identical, 'identical', " + prefix + "silent, 'silent', 'other')"
}

// linkVariables returns the variables that say which copy a link is about, and
// which rows lie behind a count. A shadow's copy is the hidden one, and its
// rival is the winner.
func linkVariables() []Variable {
	type columns = map[string]string
	byLink := func(name, title string, columns columns) Variable {
		return Variable{Name: name, Title: title, ByLink: true, columns: columns}
	}
	// A copy that belongs to a repository is found only in that one's sessions.
	owner := columns{}
	for _, view := range []string{
		"sessions", "uses", "failures", "writes", "shadows", "verdicts", "verdicts.rival", "checks", "decisions",
		"requests", "requests.instead", "requests.peer", "requests.member", "installs", "scripts",
	} {
		owner[view] = "repo"
	}
	yesIf := func(condition string) string { return "if(" + condition + ", 'yes', 'no')" }
	inRates := yesIf(eligible)
	return []Variable{
		onlyVariable(),
		byLink("scope", "Scope", columns{
			"uses": "scope", "writes": "scope", "installs": "scope", "scripts": "scope", "shadows": "loser_scope",
			"verdicts": "intended_scope", "verdicts.rival": "rival_scope",
			"requests": "scope", "requests.instead": "instead_scope", "requests.peer": "scope", "requests.member": "scope",
		}),
		byLink("owner", "Copy's repository", owner),
		byLink("dir", "Copy", columns{"uses": "dir", "shadows": "loser", "verdicts": "intended_dir", "requests": "dir", listedAttempts: "dir"}),
		byLink("digest", "Version", columns{"uses": "version", "shadows": "loser_version", "verdicts": "intended_version"}),
		byLink("rival", "Rival", columns{"verdicts": "rival", "requests": "instead"}),
		byLink("rival_scope", "Rival's scope", columns{"verdicts": "rival_scope", "requests": "instead_scope", "shadows": "winner_scope"}),
		byLink("rival_dir", "Rival's copy", columns{"verdicts": "rival_dir", "requests": "instead_dir", "shadows": "winner"}),
		byLink("rival_digest", "Rival's version", columns{"verdicts": "rival_version", "shadows": "winner_version"}),
		byLink("outcome", "Outcome", columns{"verdicts": "outcome", "requests": "outcome", "checks": "outcome"}),
		byLink("offered", "Offered", columns{"verdicts": "offered", "requests": "offered"}),
		byLink("counted", "In the rates", columns{"verdicts": inRates, "checks": inRates}),
		byLink("on_purpose", "Chosen on purpose", columns{"verdicts": yesIf("deliberate")}),
		byLink("first", "Opened first", columns{"verdicts": "first"}),
		byLink("named", "Reply named the rival", columns{"verdicts": yesIf("named")}),
		byLink("same_name", "Rival had the same name", columns{"verdicts": yesIf("rival = contest")}),
		byLink("rival_side", "With or without a rival", columns{"verdicts": sideOf("declared", rivalLabel)}),
		byLink("constraint", "Constraint", columns{"checks": "constraint"}),
		byLink("result", "Result", columns{"checks": "result", listedAttempts: "result"}),
		byLink("sharing", "Exclusive or shared", columns{"checks": "if(exclusive, 'exclusive', 'shared')"}),
		byLink("shadow", "Kind of shadow", columns{"shadows": shadowKindOf("shadows.")}),
		byLink("action", "Guard's action", columns{"decisions": "action"}),
		byLink("rule", "Rule", columns{"decisions": "rule"}),
		byLink("state", "Copy's state", columns{"installs.state": copyState, "scripts": "state"}),
		byLink("route", "Route", columns{"uses": route}),
		byLink("part", "Part", columns{"uses": "part", "failures": "part"}),
		byLink("file", "Script", columns{listedAttempts: "file", "scripts": "file"}),
		byLink("file_digest", "Script's version", columns{listedAttempts: "file_version", "scripts": "file_version"}),
		byLink("other", "Other skill", columns{listedPairs: "pair[2]"}),
		byLink("pair_repo", "Pair's repository", columns{listedPairs: "home"}),
		byLink("guard", "Guard's setting", columns{listedSides: "guard"}),
		byLink("guardable", "Guard could matter", columns{listedSides: yesIf("guard_side != ''")}),
		byLink("guard_side", "Side by guard", columns{listedSides: "guard_side"}),
		byLink("reminder_side", "With or without a reminder", columns{listedSides: "reminder_side"}),
		byLink("read_agent", "Transcripts' agent", columns{"readings": "agent"}),
		byLink("agent_version", "Agent's version", columns{"readings": "agent_version"}),
		byLink("condition", "Machine's condition", columns{listedMachines: "one_condition"}),
		byLink("release", "Release", columns{listedMachines: "version"}),
		byLink("system", "System", columns{listedMachines: "os"}),
		byLink("in_force", "Policy in force", columns{listedMachines: "in_force"}),
		byLink("guard_agent", "Guarded agent", columns{listedMachines: "one_guard[1]"}),
		byLink("guard_state", "Guard's state", columns{listedMachines: "one_guard[2]"}),
	}
}

// anyLinkChosen is a condition that holds where a link narrows one of some views.
func anyLinkChosen(views ...string) string {
	var chosen []string
	for _, variable := range variables() {
		if variable.ByLink && slices.ContainsFunc(views, func(view string) bool { return variable.column(view) != "" }) {
			chosen = append(chosen, "$chosen("+variable.Name+")")
		}
	}
	return "(" + strings.Join(chosen, " OR ") + ")"
}

// onlyVariable names the conditions that are no column's value. A row has a
// word for each: the condition's name, after "not-" where it doesn't hold.
func onlyVariable() Variable {
	type named = [2]string
	only := Variable{Name: "only", Title: "Only", ByLink: true, columns: map[string]string{}, arrays: true}
	for view, conditions := range map[string][]named{
		"verdicts":  {{"intended-ran", "outcome IN ('intended', 'both')"}, {"underoffered", "offered IN ('bare', 'hidden')"}},
		"requests":  {{"unused", wentUnused}},
		"checks":    {{"decided", "result != 'unknown'"}},
		"shadows":   {{"observed", "evidence = 'observed'"}, {"read-anyway", "loser_read"}},
		"uses":      {{"changed", "changed AND " + putToWork}, {"run", "part = 'script'"}},
		"failures":  {{"run", "part = 'script' AND why = 'error'"}},
		"decisions": {{"turned", "then_intended"}},
		listedPairs: {{"skill-alone", "first_ran AND NOT second_ran"}, {"other-alone", "second_ran AND NOT first_ran"},
			{"both", "first_ran AND second_ran"}, {"neither", "NOT first_ran AND NOT second_ran"}},
		listedFolders: {{"created", "was_made"}, {"edited", "was_mended"}, {"deleted", "was_removed"},
			{"reused", wasReused}, {"repaired", wasRepaired}, {"repaired-reused", wasReusedAfterRepair}},
	} {
		var words []string
		for _, c := range conditions {
			words = append(words, "if("+c[1]+", '"+c[0]+"', 'not-"+c[0]+"')")
		}
		only.columns[view] = "[" + strings.Join(words, ", ") + "]"
	}
	return only
}
