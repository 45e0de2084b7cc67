package catalog

const (
	estimateNote = "Estimates are bytes / 4, counted once, although the model is sent them again on every turn."
	noSessions   = "No session began here."
	loadedTokens = "sumIf(tokens, part = 'instructions') AS instructions, sumIf(tokens, part = 'resource') AS resources, count() AS used"
)

func contextCost() Dashboard {
	totals := contextTotals()
	stat := func(title, description, column string) Panel {
		return Panel{Kind: Stat, Title: title, Description: description, Width: 6, Query: totals, Values: []string{column}, Empty: noSessions}
	}
	return Dashboard{
		Name: "context-cost", Title: "Context cost",
		Description: "What skills take of the model's context, beside the agents' own token counts. " + estimateNote,
		// A session's listing and real counts can't be narrowed to one skill.
		Variables: []string{"repo", "agent", "model", "team"},
		Panels: []Panel{
			stat("Listing (estimate)", "Tokens of names and descriptions, which every session pays.", "listing_estimate"),
			stat("Instructions (estimate)", "Tokens of the SKILL.md files that were loaded.", "instructions_estimate"),
			stat("Resources (estimate)", "Tokens of the skills' other files that were read.", "resources_estimate"),
			stat("Input tokens (real)", "The agents' own count over all turns, cached tokens included.", "real_input"),
			{
				Kind: Table, Title: "By repository", Description: "Estimates (est.) beside real counts, in tokens.", Width: FullWidth,
				Query: contextByRepo(), Empty: noSessions, Links: filterBy("repo"),
			},
			{
				Kind: Table, Title: "By skill", Description: "Estimated tokens. A large listing with few uses calls for a shorter description, or removal.", Width: FullWidth,
				Query: contextBySkill(), Empty: noUses, Links: toSkillDetail(),
			},
		},
	}
}

// contextSums filters uses as it does sessions, so that no skill filter can set
// one skill's uses against the whole listing.
const contextSums = `sum(n) AS sessions, sum(used) AS uses, sum(listing) AS listing_estimate, round(listing_estimate / nullIf(uses, 0)) AS listing_per_use,
  sum(instructions) AS instructions_estimate, sum(resources) AS resources_estimate, sum(input) AS real_input, sum(cached) AS real_cached, sum(output) AS real_output
FROM (
  SELECT repo, count() AS n, sum(listing_tokens) AS listing, sum(input_tokens) AS input, sum(cached_tokens) AS cached, sum(output_tokens) AS output,
    0 AS instructions, 0 AS resources, 0 AS used
  FROM sessions WHERE $time(started_at) AND $filters(sessions) GROUP BY repo
  UNION ALL SELECT repo, 0, 0, 0, 0, 0, ` + loadedTokens + `
  FROM uses WHERE $time(started_at) AND $filters(sessions) GROUP BY repo)`

func estimateColumns() []Column {
	return []Column{
		count("uses", "Uses"), count("listing_estimate", "Listing (est.)"), mean("listing_per_use", "Listing per use (est.)"),
		count("instructions_estimate", "Instructions (est.)"), count("resources_estimate", "Resources (est.)"),
	}
}

func contextColumns() []Column {
	return append(append([]Column{count("sessions", "Sessions")}, estimateColumns()...),
		count("real_input", "Input (real)"), count("real_cached", "Cached (real)"), count("real_output", "Output (real)"))
}

func contextTotals() *Query {
	return &Query{Name: "context-totals", Title: "Context cost", SQL: "SELECT " + contextSums, Columns: contextColumns()}
}

func contextByRepo() *Query {
	return &Query{
		Name: "context-by-repo", Title: "Context cost, by repository", Limit: 20,
		SQL:     "SELECT repo, " + contextSums + "\nGROUP BY repo ORDER BY listing_estimate DESC, repo",
		Columns: append([]Column{text("repo", "Repository")}, contextColumns()...),
	}
}

func contextBySkill() *Query {
	return &Query{
		Name: "context-by-skill", Title: "Context cost, by skill", Limit: 50,
		SQL: `SELECT skill, sum(used) AS uses, sum(listing) AS listing_estimate, round(listing_estimate / nullIf(uses, 0)) AS listing_per_use,
  sum(instructions) AS instructions_estimate, sum(resources) AS resources_estimate
FROM (
  SELECT skill, 0 AS listing, ` + loadedTokens + `
  FROM uses WHERE $time(started_at) AND $filters(uses) GROUP BY skill
  UNION ALL SELECT skill, toUInt64(sum(entry_tokens * (exposed - if(standing = 'offered', dropped, 0)))), 0, 0, 0
  FROM ` + exposures(listed, activeLibraries) + ` GROUP BY skill)
GROUP BY skill ORDER BY listing_estimate DESC, instructions_estimate DESC, skill`,
		Columns: append([]Column{text("skill", "Skill")}, estimateColumns()...),
	}
}
