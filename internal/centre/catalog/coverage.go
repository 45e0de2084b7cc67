package catalog

const (
	noMachines = "No machine has been enrolled or heard."
	// isSilent allows for a weekend.
	isSilent    = "heard AND received_at < now() - INTERVAL 3 DAY"
	isUnguarded = "match(guards, '=(missing|broken|disabled)')"
	// coverageNote explains why these queries ignore the range: the machines that
	// it would leave out are the very ones to look for.
	coverageNote = "As of each machine's last heartbeat, whatever the time range."
)

func fleetCoverage() Dashboard {
	totals := coverageTotals()
	stat := func(title, description, value string) Panel {
		return Panel{
			Kind: Stat, Title: title, Description: description, Width: 6,
			Query: totals, Values: []string{value}, Of: &Denominator{Whole: "machines", Noun: "machines"}, Empty: noMachines,
		}
	}
	return Dashboard{
		Name: "coverage", Title: "Coverage",
		Description: "Which machines lack the guard, the current policy or the newest release, and which don't report?",
		Variables:   []string{"team"},
		Panels: []Panel{
			stat("Covered", "Reporting, guarded in every agent, and up to date.", "covered"),
			stat("Unguarded", "An agent there would not call the guard.", "unguarded"),
			stat("Behind on policy", "The policy in force is not the one that the centre offered.", "policy_behind"),
			stat("Behind on release", "Another machine runs a newer release.", "release_behind"),
			stat("Silent", "Not heard for three days.", "silent").across(8),
			stat("Never heard", "Enrolled, and no heartbeat has come.", "never_heard").across(8),
			stat("Unknown", "Heard, but can't say how its guard or its policy stands.", "unknown").across(8),
			{
				Kind: Table, Title: "Machines to look at", Width: FullWidth,
				Description: coverageNote + " Revoke a machine that is gone for good.",
				Query:       uncoveredMachines(), Empty: "No machine needs a look.",
			},
			{
				Kind: Table, Title: "The guard, by agent", Description: coverageNote, Width: 14,
				Query: guardsByAgent(), Empty: "No machine has reported an agent that can be guarded.",
			},
			{
				Kind: Table, Title: "Policies in force", Description: "Shows how far a push has come. Teams may have their own.", Width: 10,
				Query: policiesInForce(), Empty: noHeartbeats,
			},
		},
	}
}

// assessedMachines has a row for each machine, with a flag for each gap. What a
// machine hasn't said is unknown, and never a gap. The newest release is that of
// the whole fleet, whatever the filters, and a pre-release is never the newest.
const assessedMachines = `(
  SELECT *, NOT heard AS is_unheard, ` + isSilent + ` AS is_silent,
    ` + isUnguarded + ` AS is_unguarded,
    policy_unreadable OR policy != policy_offered AS has_old_policy,
    notEmpty(release) AND release < newest AS has_old_release,
    heard AND (guards = '' OR position(guards, '=unknown') > 0) AS guard_unknown,
    heard AND NOT policy_answered AND NOT has_old_policy AS policy_unknown,
    NOT (is_unheard OR is_silent OR is_unguarded OR has_old_policy OR has_old_release OR guard_unknown OR policy_unknown) AS is_covered
  FROM (
    SELECT *, arrayMap(part -> toUInt64OrZero(part), extractGroups(CAST(version AS String), '^v?([0-9]+)[.]([0-9]+)[.]([0-9]+)')) AS release,
      maxIf(release, position(version, '-') = 0) OVER () AS newest
    FROM machines)
) WHERE $filters(machines)`

func coverageTotals() *Query {
	return &Query{
		Name: "coverage-totals", Title: "Coverage",
		SQL: `SELECT count() AS machines, countIf(is_covered) AS covered, countIf(is_unguarded) AS unguarded,
  countIf(has_old_policy) AS policy_behind, countIf(has_old_release) AS release_behind,
  countIf(is_silent) AS silent, countIf(is_unheard) AS never_heard, countIf(guard_unknown OR policy_unknown) AS unknown
FROM ` + assessedMachines,
		Columns: []Column{
			count("machines", "Machines"), count("covered", "Covered").in(Green), count("unguarded", "Unguarded").in(Red),
			count("policy_behind", "Behind on policy").in(Red), count("release_behind", "Behind on release").in(Orange),
			count("silent", "Silent").in(Orange), count("never_heard", "Never heard").in(Orange), count("unknown", "Unknown").in(Gray),
		},
	}
}

func uncoveredMachines() *Query {
	return &Query{
		Name: "uncovered-machines", Title: "Machines to look at", Limit: 25,
		SQL: `SELECT collector, machine, team,
  arrayStringConcat(arrayFilter(gap -> gap != '', [
    if(is_unheard, 'never heard', ''), if(is_silent, 'silent', ''), if(is_unguarded, 'unguarded', ''),
    multiIf(policy_unreadable, 'policy unreadable', has_old_policy, 'old policy', ''), if(has_old_release, 'old release', ''),
    if(guard_unknown, 'guard unknown', ''), if(policy_unknown, 'policy unknown', '')]), ', ') AS gaps,
  replaceAll(replaceAll(guards, ' ', ', '), '=', ' ') AS agents, version,
  multiIf(is_unheard OR is_silent, 'Run skilltail status there, or revoke it.',
    position(guards, '=disabled') > 0, 'Turn hooks on there. skilltail status names the setting.',
    is_unguarded, 'Run skilltail hook install there.',
    has_old_release, 'Upgrade skilltail there.',
    'Run skilltail status there.') AS remedy,
  if(heard, received_at, enrolled_at) AS as_of
FROM ` + assessedMachines + ` AND NOT is_covered
ORDER BY is_unguarded DESC, has_old_policy DESC, is_unheard DESC, is_silent DESC, has_old_release DESC, collector`,
		Columns: []Column{
			text("collector", "Machine ID"), text("machine", "Machine").under("collector"), text("team", "Team"),
			text("gaps", "Gaps"), text("agents", "Guard").under("gaps"), text("version", "Release"), text("remedy", "What to do"),
			moment("as_of", "Last heard, or enrolled"),
		},
	}
}

func guardsByAgent() *Query {
	return &Query{
		Name: "guards-by-agent", Title: "The guard, by agent", Limit: 12,
		SQL: `SELECT pair[1] AS agent, count() AS machines, countIf(pair[2] = 'ready') AS ready, countIf(pair[2] = 'missing') AS missing,
  countIf(pair[2] = 'broken') AS broken, countIf(pair[2] = 'disabled') AS disabled, countIf(pair[2] = 'unknown') AS unknown
FROM (SELECT splitByChar('=', arrayJoin(splitByWhitespace(CAST(guards AS String)))) AS pair FROM ` + heardMachines + ` AND guards != 'none')
GROUP BY agent ORDER BY machines DESC, agent`,
		Columns: []Column{
			text("agent", "Agent"), count("machines", "Machines"), count("ready", "Ready").in(Green), count("missing", "Not installed").in(Red),
			count("broken", "Program gone").in(Red), count("disabled", "Hooks off").in(Red), count("unknown", "Unknown").in(Gray),
		},
	}
}

// policyInForce labels one of assessedMachines.
const policyInForce = "multiIf(policy != '', policy, policy_unknown OR NOT heard, 'unknown', 'none')"

func policiesInForce() *Query {
	return &Query{
		Name: "policies-in-force", Title: "Policies in force", Limit: 12,
		SQL: `SELECT ` + policyInForce + ` AS digest,
  count() AS machines, countIf(has_old_policy) AS behind
FROM ` + assessedMachines + ` AND heard
GROUP BY digest ORDER BY machines DESC, digest`,
		Columns: []Column{text("digest", "Policy").as(Digest), count("machines", "Machines"), count("behind", "Behind").in(Red)},
	}
}
