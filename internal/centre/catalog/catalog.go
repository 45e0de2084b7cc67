// Package catalog declares every dashboard, panel, query and variable once.
// The built-in page and `skilltail report` are generic over it.
//
// To add a dashboard, write a file with a function that returns it, and name
// that function in Dashboards. The tests then check its declarations and run
// its queries.
//
// The JSON form of these types is served at /api/v1/catalog: add keys, but
// never rename or remove one. Names of dashboards, queries, columns and
// variables appear in users' links and scripts, and must last too.
package catalog

import (
	"slices"
	"sync"
)

// Dashboards returns the catalogue in display order. The first is the home page.
func Dashboards() []Dashboard {
	return linked([]Dashboard{
		overview(),
		substitution().in(Findings),
		neitherUsed().in(Findings),
		silentShadowing().in(Findings),
		guard().in(Findings),
		fidelity().in(Findings),
		comparison().in(Findings),
		whatRan().in(Findings),
		library().in(Library),
		contextCost().in(Library),
		upkeep().in(Library),
		skillDetail(),
		sessionDetail(),
		machineDetail(),
		repositoryDetail(),
		verdictList(),
		requestList(),
		checkList(),
		shadowList(),
		useList(),
		decisionList(),
		copyList(),
		machineList(),
		sideList(),
		pairList(),
		folderList(),
		attemptList(),
		scriptList(),
		readingList(),
		fleetCoverage().in(Fleet),
		pipelineHealth().in(Fleet),
	})
}

// Dashboard is a page of panels under one time range and one set of filters.
type Dashboard struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Group is the dashboard's part of the menu. A detail page, which is only
	// linked to, has none.
	Group Group `json:"group,omitempty"`
	// Subject names the variable whose value a detail page is about.
	Subject string `json:"subject,omitempty"`
	// Variables names the filters that apply here, in display order.
	Variables []string `json:"variables"`
	// Panels flow from left to right, in rows of FullWidth.
	Panels []Panel `json:"panels"`
}

// Group is the reader's question that some dashboards answer.
type Group string

// The groups, in the menu's order.
const (
	// Findings asks what went wrong in sessions.
	Findings Group = "findings"
	// Library asks which skills are installed, and what they are worth.
	Library Group = "library"
	// Fleet asks whether the machines report.
	Fleet Group = "fleet"
)

func (d Dashboard) in(group Group) Dashboard {
	d.Group = group
	return d
}

// FullWidth is the width of a row of panels, on the same grid as Grafana's.
const FullWidth = 24

// Kind is how a panel draws its query.
type Kind string

// The kinds.
const (
	// Stat shows one figure from the query's only row.
	Stat Kind = "stat"
	// TimeSeries stacks the Values over the query's first column, a time.
	TimeSeries Kind = "timeseries"
	// Bars stacks the Values of each row, labelled by the query's first column.
	Bars Kind = "bars"
	// Table shows every column.
	Table Kind = "table"
)

// Panel is one view of a query. Panels may share a query, which then runs once.
type Panel struct {
	Kind        Kind   `json:"kind"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Width       int    `json:"width"`
	Query       *Query `json:"query"`
	// Values names the columns to draw, which bring their units and colours. A
	// Stat has one, and a Table none.
	Values []string `json:"values,omitempty"`
	// Of is the denominator of a Stat, or of a TimeSeries of one rate.
	Of *Denominator `json:"of,omitempty"`
	// Empty is shown when there is nothing to draw, or a denominator is zero.
	Empty string `json:"empty"`
	Links []Link `json:"links,omitempty"`
}

// Denominator reads as "Part of Whole Noun". Part and Whole name columns. Part
// is left out where the Stat's own figure is the part.
type Denominator struct {
	Part  string `json:"part,omitempty"`
	Whole string `json:"whole"`
	Noun  string `json:"noun"`
}

// Link opens a dashboard with the current range and filters, and with further
// variables set from the row that was clicked.
type Link struct {
	Title string `json:"title"`
	// Column is the table cell that carries the link. Other kinds leave it empty.
	Column string `json:"column,omitempty"`
	// Dashboard is empty for the one that shows the panel.
	Dashboard string `json:"dashboard,omitempty"`
	// Set maps a variable to the column that gives its value.
	Set map[string]string `json:"set,omitempty"`
	// Optional names the variables in Set that an empty cell leaves alone.
	Optional []string `json:"optional,omitempty"`
	// Fixed gives variables the same value for every row, before Set applies. An
	// empty value clears its variable.
	Fixed map[string]string `json:"fixed,omitempty"`
	// Panel names the query of the panel to land on, if not the dashboard's top.
	Panel string `json:"panel,omitempty"`
}

// Query is a SELECT and the shape of its answer.
type Query struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// SQL holds the placeholders that Render describes.
	SQL     string   `json:"-"`
	Columns []Column `json:"columns"`
	// Limit is how many rows are shown by default. With 0, all are.
	Limit int `json:"limit,omitempty"`
	// A long list has its rows in no order, and what $page stands for.
	unordered, page string
	// firstReading is set in a long list whose page brings its own total.
	firstReading string
}

// Column is one column of a query's answer.
type Column struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	Type  Type   `json:"type"`
	Unit  Unit   `json:"unit,omitempty"`
	Color Color  `json:"color,omitempty"`
	// Under names a column in whose cell this one may be shown, to save width.
	Under string `json:"under,omitempty"`
	// Words gives the word that people see for a stored value. JSON and CSV keep the value.
	Words map[string]string `json:"words,omitempty"`
}

// Type is what a column's cells hold.
type Type string

// The types. In a Result they are string, int64, float64 and time.Time. Only a
// Float may be nil, where it is undefined.
const (
	String  Type = "string"
	Integer Type = "integer"
	Float   Type = "float"
	Time    Type = "time"
)

// Unit says how to show a cell.
type Unit string

// The units. A Ratio lies between 0 and 1 and is shown as a percentage. A Tag
// is a word from a closed list, such as a scope. A Command is a line for a
// shell, which the page offers to copy; it is empty where there is none.
const (
	Count   Unit = "count"
	Ratio   Unit = "ratio"
	Path    Unit = "path"
	Digest  Unit = "digest"
	Tag     Unit = "tag"
	Command Unit = "command"
)

// Color is a hue, whose shade is the theme's to choose.
type Color string

// The colours.
const (
	Green  Color = "green"
	Red    Color = "red"
	Orange Color = "orange"
	Blue   Color = "blue"
	Purple Color = "purple"
	Gray   Color = "gray"
)

// Queries returns the distinct queries of some dashboards, in display order.
func Queries(dashboards ...Dashboard) []*Query {
	var queries []*Query
	for _, dashboard := range dashboards {
		for _, panel := range dashboard.Panels {
			if !slices.ContainsFunc(queries, func(q *Query) bool { return q.Name == panel.Query.Name }) {
				queries = append(queries, panel.Query)
			}
		}
	}
	return queries
}

// sharedDashboards spares each request and each link the building of the catalogue.
var sharedDashboards = sync.OnceValue(Dashboards)

// FindDashboard returns the dashboard with a name. Callers share it, and must not change it.
func FindDashboard(name string) (Dashboard, bool) {
	for _, dashboard := range sharedDashboards() {
		if dashboard.Name == name {
			return dashboard, true
		}
	}
	return Dashboard{}, false
}

// FindQuery returns the panel query with a name. Callers share it, and must not change it.
func FindQuery(name string) (*Query, bool) {
	for _, query := range Queries(sharedDashboards()...) {
		if query.Name == name {
			return query, true
		}
	}
	return nil, false
}
