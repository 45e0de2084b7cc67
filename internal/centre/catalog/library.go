package catalog

const (
	noInstalls = "No collector has reported an installed skill here."
	// home is the repository that owns a copy. Other copies are in every
	// repository's library, and belong to none.
	home = "if(scope IN ('project', 'nested'), toString(repo), '')"
	// homeHash is home as a number, and 0 where there is none.
	homeHash = "cityHash64(repo) * (scope IN ('project', 'nested'))"
	// listed holds for an install that has an entry in the model's listing.
	listed = "standing IN ('offered', 'name-only')"
)

// ownerHash identifies a skill's copies that are meant to be the same.
var ownerHash = mixed("cityHash64(skill)", "cityHash64(scope)", homeHash)

func library() Dashboard {
	totals := libraryTotals()
	return Dashboard{
		Name: "library", Title: "Library",
		Description: "What is installed, what nobody uses, and who has an old version.",
		Variables:   []string{"repo", "skill", "agent", "team"},
		Panels: []Panel{
			{
				Kind: Stat, Title: "Skills installed", Description: "Distinct names, now.", Width: 6,
				Query: totals, Values: []string{"skills"}, Empty: noInstalls,
			},
			{
				Kind: Stat, Title: "Copies", Description: "Skill folders on all machines, now.", Width: 6,
				Query: totals, Values: []string{"copies"}, Empty: noInstalls,
			},
			{
				Kind: Stat, Title: "Stale copies", Description: "Copies in a repository that has a later version, now.", Width: 6,
				Query: totals, Values: []string{"stale"}, Empty: noInstalls, Of: &Denominator{Whole: "copies", Noun: "copies"},
			},
			{
				Kind: Stat, Title: "Copies that differ", Description: "Copies unlike the usual version, and not known to be older.", Width: 6,
				Query: totals, Values: []string{"differing"}, Empty: noInstalls, Of: &Denominator{Whole: "copies", Noun: "copies"},
			},
			{
				Kind: Table, Title: "Dead weight", Width: FullWidth,
				Description: "Installed, and never put to work in the sessions chosen. A skill's page lists the machines that have it.",
				Query:       unusedSkills(), Empty: nothingUnused,
				Links: append(toSkillDetail(), toHolders("collectors")),
			},
			{
				Kind: TimeSeries, Title: "Installs over time", Description: "A copy counts once for each agent and repository that finds it.", Width: FullWidth,
				Query: installsOverTime(), Values: []string{"offered", "name_only", "shadowed", "off"}, Empty: noInstalls,
			},
			{
				Kind: Table, Title: "Stale copies, by machine", Description: "Now. Their repository has a later version: pull it.", Width: FullWidth,
				Query: staleCopies(), Empty: "No copy here is known to be behind its repository.", Links: toSkillDetail(),
			},
			{
				Kind: Table, Title: "Copies that differ, by machine", Width: FullWidth,
				Description: "Now. Each may be an edit, an old copy or an unrelated skill of the same name.",
				Query:       differingCopies(), Empty: "No copy here differs from the others of its skill, unless it is stale.", Links: toSkillDetail(),
			},
			{
				Kind: Table, Title: "Dead weight, by repository and reason", Width: FullWidth,
				Description: "The evidence for each claim, which covers only the filters above and the period in its row. Demand is an estimate, from the prompts of the sessions checked.",
				Query:       deadWeight(), Empty: nothingUnused, Links: append(toSkillDetail(), toHoldersAtHome("collectors")),
			},
			{
				Kind: Table, Title: "Installs and versions", Description: "Now, for each skill.", Width: FullWidth,
				Query: installedSkills(), Empty: noInstalls, Links: toSkillDetail(),
			},
			{
				Kind: Table, Title: "Library size", Description: "Now: the mean of each repository's libraries, personal skills included.", Width: FullWidth,
				Query: librarySizes(), Empty: noInstalls, Links: filterBy("repo"),
			},
			{
				Kind: Table, Title: "Versions that ran", Description: "Which version ran in which repository. It is blank where it is not known.", Width: FullWidth,
				Query: versionsRun(), Empty: noUses, Links: toSkillDetail(),
			},
			{
				Kind: Table, Title: "Changed during a session", Description: "Sessions that used a skill after it had changed underneath them.", Width: FullWidth,
				Query: changedInSession(), Empty: "No session used a skill that had changed since it began.", Links: append(toSkillDetail(), toSession()),
			},
		},
	}
}

func toSkillDetail() []Link { return []Link{drill("skill", "skill", "See this skill", "skill")} }

// toHolders links a count of machines to those that have the row's skill, in its scope.
func toHolders(column string) Link {
	link := drill(column, "skill", "See the machines that have it", "skill", "scope")
	link.Panel = "installed-copies"
	link.Fixed = map[string]string{"owner": ""}
	return link
}

// toHoldersAtHome is toHolders, for a row that is about one repository's copy.
func toHoldersAtHome(column string) Link {
	link := toHolders(column)
	link.Set["owner"] = "home"
	link.Optional = []string{"owner"}
	return link
}

func ownerColumns() []Column {
	return []Column{text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("home", "Repository").under("skill")}
}

// installsOverTime is a running sum of beginnings and ends. It starts before the
// range, and is read off at the buckets that $fill makes from an empty result.
func installsOverTime() *Query {
	return &Query{
		Name: "installs-over-time", Title: "Installs over time",
		SQL: `SELECT time, offered, name_only, shadowed, off FROM (
  SELECT time, shown, sum(if(standing = 'offered', delta, 0)) OVER past AS offered, sum(if(standing = 'name-only', delta, 0)) OVER past AS name_only,
    sum(if(standing = 'shadowed', delta, 0)) OVER past AS shadowed,
    sum(if(standing NOT IN ('offered', 'name-only', 'shadowed'), delta, 0)) OVER past AS off
  FROM (
    SELECT $bucket(edge) AS time, standing, sum(sign) AS delta, false AS shown
    FROM installs ARRAY JOIN [since, until] AS edge, [1, if(current, 0, -1)] AS sign
    WHERE $filters(installs) GROUP BY time, standing
    UNION ALL SELECT time, '', 0, true FROM (SELECT toDateTime(number, 'UTC') AS time FROM numbers(0) ORDER BY time $fill))
  WINDOW past AS (ORDER BY time RANGE UNBOUNDED PRECEDING))
WHERE shown ORDER BY time`,
		Columns: []Column{
			moment("time", "Time"), level("offered", "Offered").in(Blue), level("name_only", "Name only").in(Orange),
			level("shadowed", "Shadowed").in(Red), level("off", "Not listed").in(Gray),
		},
	}
}

func librarySizes() *Query {
	return &Query{
		Name: "library-sizes", Title: "Library size", Limit: 20,
		SQL: `SELECT repo, agent, count() AS collectors, round(avg(size), 1) AS installed, max(size) AS largest,
  round(avg(entries), 1) AS listed, round(avg(cost)) AS listing_estimate
FROM (
  SELECT repo, agent, count() AS size, countIf(` + listed + `) AS entries, sumIf(listing_tokens, ` + listed + `) AS cost
  FROM installs WHERE current AND $filters(installs) GROUP BY repo, agent, collector)
GROUP BY repo, agent ORDER BY installed DESC, repo, agent`,
		Columns: []Column{
			text("repo", "Repository"), text("agent", "Agent"), count("collectors", "Machines"), mean("installed", "Installs"), count("largest", "Largest"),
			mean("listed", "Listed"), mean("listing_estimate", "Listing tokens (est.)"),
		},
	}
}

// level is how many there are at one time. It has no unit, because a legend adds
// up a Count over the range.
func level(name, title string) Column { return Column{Name: name, Title: title, Type: Integer} }

// mean is a count that has been divided, and so may be fractional or undefined.
func mean(name, title string) Column {
	return Column{Name: name, Title: title, Type: Float, Unit: Count}
}

func versionsRun() *Query {
	const keys = "skill, scope, version, repo"
	return &Query{
		Name: "versions-run", Title: "Versions that ran", Limit: 20,
		SQL: "SELECT " + keysOf(keys) + `, uniqExactIf(cityHash64(collector), NOT ephemeral) AS collectors, count() AS uses, min(at) AS first_used, max(at) AS last_used
` + groupedBy(keys, selected("uses")) + " ORDER BY last_used DESC, " + keys,
		Columns: []Column{
			text("skill", "Skill"), text("scope", "Scope").as(Tag).under("skill"), text("version", "Version").as(Digest), text("repo", "Repository"),
			count("collectors", "Machines"), count("uses", "Uses"), moment("first_used", "First used"), moment("last_used", "Last used"),
		},
	}
}

func changedInSession() *Query {
	return &Query{
		Name: "changed-in-session", Title: "Changed during a session", Limit: 10,
		SQL: `SELECT session, machine, skill, dir, argMax(version, at) AS last_version, count() AS uses, max(at) AS last_used
FROM uses WHERE $time(started_at) AND $filters(uses) AND changed AND ` + putToWork + `
GROUP BY ` + sessionKey + `, machine, skill, dir ORDER BY last_used DESC, session, skill, dir`,
		Columns: []Column{
			text("session", "Session"), text("machine", "Machine").under("session"), text("skill", "Skill"), text("dir", "Copy").as(Path).under("skill"),
			text("last_version", "Version used last").as(Digest), count("uses", "Uses after the change"), moment("last_used", "Last used"),
		},
	}
}
