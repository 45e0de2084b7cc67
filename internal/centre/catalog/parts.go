package catalog

// eligible selects the denominator that every rate shares. A session that did
// not ask gets a verdict only by using a skill, so it would bias a rate.
//
// toBool makes it one condition. ClickHouse copies the rows that are left after
// each operand of a bare AND.
const eligible = "toBool(asked AND NOT deliberate AND NOT maintenance)"

const (
	eligibleNoun = "that asked"
	eligibleNote = "Declared rates count only verdicts where a prompt asked for the job, the rival was not typed by name, and the session did not edit the skills."
	nobodyAsked  = "No contest is declared here, or no prompt asked for one, so there is no rate."
	noVerdicts   = "No contest was judged here. " + howContestsArise

	howContestsArise = "A contest arises where a repository's skill has a differing copy of the same name, or where .skilltail.yaml declares it."
)

// putToWork selects the uses that show a skill to be of service.
const putToWork = "toBool(NOT for_edit AND NOT incidental)"

// sessionKey identifies a session across collectors and agents.
const sessionKey = "collector, agent, session"

// rowKey identifies a row of a session.
const rowKey = "started_at, " + sessionKey + ", id"

// newestFirst orders rows by their sessions.
const newestFirst = byStart + ", session, agent, collector"

func text(name, title string) Column { return Column{Name: name, Title: title, Type: String} }

func moment(name, title string) Column { return Column{Name: name, Title: title, Type: Time} }

func count(name, title string) Column {
	return Column{Name: name, Title: title, Type: Integer, Unit: Count}
}

func ratio(name, title string) Column {
	return Column{Name: name, Title: title, Type: Float, Unit: Ratio}
}

func (c Column) as(unit Unit) Column { c.Unit = unit; return c }

func (c Column) in(color Color) Column { c.Color = color; return c }

func (c Column) under(name string) Column { c.Under = name; return c }

// filterBy links a row to its own dashboard, narrowed to the row's value in
// the column that is named after the variable.
func filterBy(variable string) []Link {
	return []Link{{Title: "Show only this", Column: variable, Set: map[string]string{variable: variable}}}
}

// opening returns the panel with a link to another dashboard.
func (p Panel) opening(dashboard, title string) Panel {
	p.Links = []Link{{Title: title, Dashboard: dashboard}}
	return p
}

// saying returns the panel with another description.
func (p Panel) saying(description string) Panel {
	p.Description = description
	return p
}

// across returns the panel with another width.
func (p Panel) across(width int) Panel {
	p.Width = width
	return p
}

// drill links a column's cells to a dashboard, and sets each variable from the
// column of the same name.
func drill(column, dashboard, title string, variables ...string) Link {
	link := Link{Title: title, Column: column, Dashboard: dashboard, Set: map[string]string{}}
	for _, variable := range variables {
		link.Set[variable] = variable
	}
	return link
}

// at makes a link land on the panel that shows a query.
func (l Link) at(query string) Link {
	l.Panel = query
	return l
}

func toSession() Link { return drill("session", "session", "See this session's timeline", "session") }

// askedRates selects both rates of a group of verdicts, with their parts and
// their denominator. askedRateColumns declares them.
const askedRates = `countIf(` + eligible + `) AS eligible,
  countIf(outcome = 'substituted' AND ` + eligible + `) AS eligible_substituted,
  eligible_substituted / nullIf(eligible, 0) AS substitution_rate,
  countIf(outcome = 'neither' AND ` + eligible + `) AS eligible_neither,
  eligible_neither / nullIf(eligible, 0) AS neither_rate`

func askedRateColumns() []Column {
	return []Column{
		count("eligible", "Asked"),
		count("eligible_substituted", "Substituted"), ratio("substitution_rate", "Substitution rate").in(Red),
		count("eligible_neither", "Neither used"), ratio("neither_rate", "Neither-used rate").in(Orange),
	}
}
