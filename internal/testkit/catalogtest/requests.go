package catalogtest

import "github.com/skilltail/skilltail/schema"

// Request returns a request for a skill that was offered in full. Its At is left to the caller.
func Request(skill string, scope schema.Scope, outcome schema.Outcome, alsoFit ...string) schema.Request {
	dir := "p/" + skill
	if scope == schema.ScopePersonal {
		dir = "~/" + skill
	}
	request := schema.Request{
		Row: schema.Row{ID: dir}, Skill: skill, Dir: dir, Scope: scope, Outcome: outcome, AlsoFit: alsoFit, Offered: schema.OfferWhole,
	}
	if outcome == schema.OutcomeSubstituted || outcome == schema.OutcomeBoth {
		request.Instead = skill
		request.InsteadDir = "~/" + skill
		request.InsteadScope = schema.ScopePersonal
	}
	return request
}

// addRequests gives History eleven requests, whose rates differ from the
// verdicts'. One is for a personal skill, and in blog, notes and journal fit the
// same prompts.
func addRequests(history []schema.Update) {
	const project = schema.ScopeProject
	for i, requests := range map[int][]schema.Request{
		0: {Request("deploy", project, schema.OutcomeSubstituted)},
		1: {Request("deploy", project, schema.OutcomeSubstituted)},
		3: {Request("deploy", project, schema.OutcomeBoth)},
		4: {Request("deploy", project, schema.OutcomeNeither), Request("lint", schema.ScopePersonal, schema.OutcomeNeither)},
		5: {Request("notes", project, schema.OutcomeNeither, "journal"), Request("journal", project, schema.OutcomeNeither, "notes")},
		7: {Request("notes", project, schema.OutcomeIntended, "journal")},
		8: {Request("notes", project, schema.OutcomeIntended, "journal"), Request("journal", project, schema.OutcomeIntended, "notes")},
		9: {Request(Hostile, project, schema.OutcomeSubstituted)},
	} {
		for j := range requests {
			requests[j].At = history[i].StartedAt
		}
		history[i].Requests = requests
	}
	history[0].Requests[0].Offered = schema.OfferHidden
	history[1].Requests[0].Offered = schema.OfferUnknown
	history[4].Requests[0].Offered = schema.OfferBare
	history[1].Requests[0].Instead = "ship"
	history[1].Requests[0].InsteadDir = "~/ship"
}
