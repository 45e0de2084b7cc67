package catalog

import (
	"maps"
	"strings"
)

// tally is how a query's rows map to a list: which variables a row's keys set,
// and what holds for all that the query counts.
type tally struct {
	list string
	// keys is a list of variable=column, or of one name where both have it.
	keys string
	// all is a list of variable=value. An empty value clears its variable.
	all string
}

// of links a count's column to the list. only says what else holds for the rows that it counted.
func (t tally) of(column, only string) Link {
	link := Link{Title: "See the sessions", Column: column, Dashboard: t.list, Set: assignments(t.keys), Fixed: assignments(t.all)}
	maps.Copy(link.Fixed, assignments(only))
	if column == "machines" || column == "collectors" || t.list == "copy-list" || t.list == "machine-list" {
		link.Title = "See the machines"
	}
	if t.list == "folder-list" {
		link.Title = "See the skills"
	}
	if _, ok := link.Set["owner"]; ok {
		link.Optional = []string{"owner"}
	}
	return link
}

func assignments(list string) map[string]string {
	pairs := map[string]string{}
	for pair := range strings.FieldsSeq(list) {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			value = name
		}
		pairs[name] = value
	}
	return pairs
}

// countLinks says, by query, what lies behind each count. A test follows every
// link, and holds the list's total to the count.
func countLinks() map[string][]Link {
	const substituted, both, neither = "outcome=substituted", "outcome=both", "outcome=neither"
	const counted, silent, decided = "counted=yes", "shadow=silent", "only=decided"
	verdicts := func(keys, all string) tally { return tally{"verdict-list", keys, all} }
	requests := func(keys string) tally { return tally{"request-list", keys, ""} }
	checks := func(keys, all string) tally { return tally{"check-list", keys, all} }
	shadows := func(keys, all string) tally { return tally{"shadow-list", keys, all} }
	uses := func(keys string) tally { return tally{"use-list", keys, ""} }
	asked := func(keys string) []Link {
		t := verdicts(keys, counted)
		return []Link{t.of("eligible", ""), t.of("eligible_substituted", substituted), t.of("eligible_neither", neither)}
	}
	sessionsAndMachines := func(t tally) []Link { return []Link{t.of("sessions", ""), t.of("machines", "")} }

	all := verdicts("", "")
	// A pair's figures cover all its copies, whichever one chose the pair.
	pair := verdicts("skill rival", "scope=")
	contest := verdicts("skill", "")
	offer := verdicts("offered", counted)
	unmet := requests("skill scope owner=home")
	taken := requests("skill scope owner=home rival=instead rival_scope=instead_scope rival_dir=instead_dir")
	constraint := checks("skill constraint sharing=kind", counted)
	byOutcome := checks("skill constraint sharing=kind outcome", counted)
	holders := func(keys string) Link {
		return tally{"copy-list", keys, ""}.of("collectors", "").at("copy-list-machines")
	}
	copies := func(keys string) []Link {
		t := tally{"copy-list", keys, ""}
		return []Link{t.of("copies", ""), t.of("stale", "state=stale"), t.of("differing", "state=differs"), holders(keys)}
	}
	const shadowCopies = "skill scope=loser_scope dir=loser rival_scope=winner_scope rival_dir=winner"
	const hider = "skill repo rival_scope=winner_scope rival_dir=winner"
	const onPurpose, notOnPurpose = substituted + " on_purpose=yes", substituted + " on_purpose=no"
	compared := func(keys string) []Link {
		t := verdicts(keys, counted)
		return []Link{t.of("eligible", ""), t.of("machines", ""), checks(keys, counted).of("decided", decided)}
	}
	sided := func(keys string) []Link {
		t := tally{"side-list", keys, ""}
		return []Link{t.of("eligible", ""), t.of("machines", ""), t.of("decided", "").at("side-list-checks")}
	}
	guarded := tally{"side-list", "guard", "guardable=yes"}
	contested := tally{"pair-list", "skill other pair_repo=home", ""}
	hidden := shadows(shadowCopies+" digest=loser_version rival_digest=winner_version shadow=kind", "")
	used := uses("skill scope dir digest=version")
	met := func(only string) []Link { return []Link{checks("", counted+" result=met").of("met", only)} }
	links := map[string][]Link{
		"substitution-totals": {
			all.of("substituted", substituted), all.of("both", both), all.of("on_purpose", onPurpose),
			all.of("eligible_substituted", substituted+" "+counted),
		},
		"substitution-habits": {
			all.of("rival_first", both+" first=rival"), all.of("replies_naming", notOnPurpose+" named=yes"),
			all.of("same_name", notOnPurpose+" same_name=yes"),
		},
		"substitution-pairs": {
			pair.of("substituted", substituted), pair.of("both", both), pair.of("on_purpose", onPurpose), pair.of("machines", ""),
			pair.of("eligible_substituted", substituted+" "+counted), verdicts("skill", "scope=").of("eligible", counted),
		},
		"rates-by-model": asked("agent model"),
		"worst-contests": asked("skill repo"),
		"neither-totals": {
			all.of("neither", neither), all.of("eligible_neither", neither+" "+counted),
			all.of("eligible_intended", counted+" only=intended-ran"), all.of("not_offered", neither+" only=underoffered"),
		},
		"neither-contests": {
			contest.of("neither", neither), contest.of("verdicts", ""),
			contest.of("eligible_neither", neither+" "+counted), contest.of("eligible", counted),
		},
		"neither-by-offer": {offer.of("eligible", ""), offer.of("eligible_neither", neither)},

		"request-totals": {requests("").of("substituted", substituted), requests("").of("neither", neither)},
		"unmet-requests": {
			unmet.of("requests", ""), unmet.of("substituted", substituted), unmet.of("neither", neither),
			unmet.of("offered_whole", "only=unused offered=whole"), unmet.of("offered_bare", "only=unused offered=bare"),
			unmet.of("offered_hidden", "only=unused offered=hidden"), unmet.of("offered_unknown", "only=unused offered=unknown"),
		},
		"contested-pairs": {
			contested.of("sessions", ""), contested.of("skill_ran", "only=skill-alone"), contested.of("other_ran", "only=other-alone"),
			contested.of("both", "only=both"), contested.of("neither", "only=neither"),
		},
		"taken-requests": {unmet.of("requests", ""), taken.of("substituted", substituted), taken.of("both", both), taken.of("machines", "")},

		"compare-by-rival":    sided("rival_side=side"),
		"compare-by-guard":    sided("guard_side=side"),
		"compare-by-reminder": sided("reminder_side=side"),
		"compare-by-version":  sided("skill digest=side"),
		"compare-by-model":    compared("model=side"),
		"compare-by-agent":    compared("agent=side"),
		"guard-effect":        {guarded.of("eligible", ""), guarded.of("eligible_substituted", substituted), guarded.of("eligible_neither", neither)},

		"fidelity-rate":        met(""),
		"fidelity-intended":    met("outcome=intended"),
		"fidelity-substituted": met(substituted),
		"fidelity-exclusive":   met(substituted + " sharing=exclusive"),
		"broken-constraints": {
			constraint.of("broken", "result=broken"), constraint.of("met", "result=met"),
			constraint.of("broken_by_intended", "result=broken outcome=intended"), constraint.of("decided", decided),
		},
		"constraints-by-outcome": {byOutcome.of("broken", "result=broken"), byOutcome.of("decided", decided)},
		"fidelity-by-outcome": {
			checks("outcome", counted).of("exclusive_decided", decided+" sharing=exclusive"),
			checks("outcome", counted).of("shared_decided", decided+" sharing=shared"),
		},

		"library-totals":     copies(""),
		"installed-skills":   copies("skill scope owner=home"),
		"library-sizes":      {holders("repo agent")},
		"versions-run":       {uses("skill scope digest=version repo").of("uses", "")},
		"changed-in-session": {uses("session skill dir").of("uses", "only=changed")},

		"shadowing-rate":   {shadows("", silent).of("shadowed", "")},
		"shadowing-totals": sessionsAndMachines(shadows("", silent)),
		"shadowing-pairs": append(sessionsAndMachines(hidden),
			hidden.of("observed", "only=observed"), hidden.of("inferred", "only=not-observed"), hidden.of("read_anyway", "only=read-anyway")),
		"identical-copies":  sessionsAndMachines(shadows(shadowCopies, "shadow=identical")),
		"hidden-skills":     {shadows(hider, silent).of("machines", "")},
		"shadowed-machines": {shadows(hider+" machine team", silent).of("sessions", "")},

		"session-machines": {tally{"session", "machine", ""}.of("sessions", "")},
		"use-totals":       {uses("").of("uses", "")},
		"used-copies": {
			used.of("uses", ""), used.of("tool", "route=tool"), used.of("typed", "route=typed"),
			used.of("read", "route=read"), used.of("shell", "route=shell"), used.of("preload", "route=preload"),
		},
		"context-by-repo":  {tally{"session", "repo", ""}.of("sessions", ""), uses("repo").of("uses", "")},
		"context-by-skill": {uses("skill").of("uses", "")},
	}
	maps.Copy(links, guardCountLinks())
	maps.Copy(links, upkeepCountLinks())
	maps.Copy(links, fleetCountLinks())
	return links
}

// guardCountLinks is the part of countLinks that leads to the guard's decisions, or to their sessions.
func guardCountLinks() map[string][]Link {
	decisions := func(keys string) tally { return tally{"decision-list", keys, ""} }
	sessions := func(keys, column, only string) Link {
		return decisions(keys).of(column, only).at("decision-list-sessions")
	}
	actions := func(keys string, more ...Link) []Link {
		return append(more, decisions(keys).of("denials", "action=deny"), decisions(keys).of("warnings", "action=warn"))
	}
	const turned = "action=deny only=turned"
	return map[string][]Link{
		"guard-totals":   actions("", sessions("", "turned", turned)),
		"guard-contests": actions("skill", sessions("skill", "stopped", "action=deny"), sessions("skill", "turned", turned)),
		"guard-rules":    actions("rule", sessions("rule", "sessions", "")),
		"guard-reminders": {
			decisions("skill").of("reminders", "action=remind"),
			sessions("skill", "sessions", "action=remind"), sessions("skill", "followed", "action=remind only=turned"),
		},
	}
}

// upkeepCountLinks is the part of countLinks that leads to skill folders, scripts and failures.
func upkeepCountLinks() map[string][]Link {
	folders := func(keys string) []Link {
		t := tally{"folder-list", keys, ""}
		links := []Link{t.of("written", ""), t.of("repaired_reused", "only=repaired-reused")}
		for _, column := range []string{"created", "edited", "deleted", "reused", "repaired"} {
			links = append(links, t.of(column, "only="+column))
		}
		return links
	}
	const script = "skill file file_digest=file_version"
	runs, failures := tally{"attempt-list", script, "part=script"}, tally{"attempt-list", "skill dir", ""}
	return map[string][]Link{
		"upkeep-totals":   folders(""),
		"upkeep-by-model": folders("model"),
		"script-runs":     {runs.of("runs", "only=run"), runs.of("failed", "result=error"), runs.of("denied", "result=denied")},
		"skill-failures":  {failures.of("errors", "result=error"), failures.of("denied", "result=denied")},
		"changed-scripts": {tally{"script-list", script + " state scope repo", ""}.of("collectors", "")},
	}
}

// fleetCountLinks is the part of countLinks that leads to lists of machines.
func fleetCountLinks() map[string][]Link {
	heard := func(keys string) tally { return tally{"machine-list", keys, "condition=heard"} }
	meeting := func(column, condition string) Link { return heard("").of(column, "condition="+condition) }
	agent, policy := heard("guard_agent=agent"), heard("in_force=digest")
	guards := []Link{agent.of("machines", "")}
	for _, state := range []string{"ready", "missing", "broken", "disabled", "unknown"} {
		guards = append(guards, agent.of(state, "guard_state="+state))
	}
	return map[string][]Link{
		"coverage-totals": {
			meeting("covered", "covered"), meeting("unguarded", "unguarded"), meeting("policy_behind", "old-policy"),
			meeting("release_behind", "old-release"), meeting("silent", "silent"), meeting("never_heard", "never-heard"), meeting("unknown", "unknown"),
		},
		"understanding":      {tally{"reading-list", "read_agent=agent agent_version", ""}.of("machines", "")},
		"guards-by-agent":    guards,
		"policies-in-force":  {policy.of("machines", ""), policy.of("behind", "condition=old-policy")},
		"collector-totals":   {meeting("online", "online"), meeting("silent", "silent"), meeting("stopped", "paused"), meeting("behind", "behind")},
		"collector-releases": {heard("release=version system=os").of("collectors", "")},
	}
}
