package page

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const (
	queryTimeout = 30 * time.Second
	maxRows      = 10000
)

type api struct {
	db      catalog.Database
	logger  *slog.Logger
	notice  string
	dataDir string
	stamps  stampCache
	firing  alertCache
}

// refusal is a fault in the request.
type refusal struct {
	status int
	error
}

func notFound(kind string) error {
	return refusal{http.StatusNotFound, fmt.Errorf("there is no such %s; /api/v1/catalog lists the names", kind)}
}

func (a *api) handler() http.Handler {
	mux := http.NewServeMux()
	for path, answer := range map[string]func(*http.Request) (any, error){
		"v1/catalog":           a.catalog,
		"v1/dashboards/{name}": a.dashboard,
		"v1/queries/{name}":    a.query,
		"v1/variables/{name}":  a.variable,
		"v1/stamp":             a.stamp,
		"v1/alerts":            a.alerts,
		"":                     func(*http.Request) (any, error) { return nil, notFound("route") },
	} {
		mux.HandleFunc("GET /api/"+path, func(w http.ResponseWriter, r *http.Request) { a.serve(w, r, answer) })
	}
	return mux
}

func (a *api) serve(w http.ResponseWriter, r *http.Request, answer func(*http.Request) (any, error)) {
	ctx, cancel := context.WithTimeout(r.Context(), queryTimeout)
	defer cancel()
	status := http.StatusOK
	body, err := answer(r.WithContext(ctx))
	if refused, ok := errors.AsType[refusal](err); ok {
		status, body = refused.status, map[string]string{"error": refused.Error()}
	} else if err != nil {
		if r.Context().Err() == nil {
			a.logger.Warn("a dashboard query failed", "error", err)
		}
		status, body = http.StatusServiceUnavailable, map[string]string{"error": "ClickHouse did not answer the query; skilltail's log has the cause"}
	}
	if file, ok := body.(download); ok {
		file.write(w)
		return
	}
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

func (a *api) catalog(*http.Request) (any, error) {
	return map[string]any{"dashboards": catalog.Dashboards(), "variables": catalog.Variables(), "notice": a.notice}, nil
}

func (a *api) dashboard(r *http.Request) (any, error) {
	dashboard, ok := catalog.FindDashboard(r.PathValue("name"))
	if !ok {
		return nil, notFound("dashboard")
	}
	params, err := parseParams(r)
	if err != nil {
		return nil, err
	}
	queries := catalog.Queries(dashboard)
	prefixes := map[string]string{}
	for _, query := range queries {
		prefixes[query.Name] = query.Name + "."
	}
	selection, err := parseSelection(params, prefixes)
	if err != nil {
		return nil, err
	}
	for name := range selection.Values {
		if !slices.Contains(dashboard.Variables, name) {
			return nil, refusal{http.StatusBadRequest, fmt.Errorf("this dashboard has no %s filter", name)}
		}
	}
	return a.run(r, selection, queries...)
}

func (a *api) query(r *http.Request) (any, error) {
	query, ok := catalog.FindQuery(r.PathValue("name"))
	if !ok {
		return nil, notFound("query")
	}
	params, err := parseParams(r)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(params.Get("format"), "json")
	if format != "json" && format != "csv" {
		return nil, refusal{http.StatusBadRequest, errors.New("format must be json or csv")}
	}
	params.Del("format")
	selection, err := parseSelection(params, map[string]string{query.Name: ""})
	if err != nil {
		return nil, err
	}
	if format == "csv" {
		selection.Limit = maxDownloadRows
	}
	answer, err := a.run(r, selection, query)
	if err != nil {
		return nil, err
	}
	if format == "csv" {
		return download{query.Name, answer.Results[query.Name]}, nil
	}
	notices := append(catalog.IgnoredFilters(selection, query), answer.Notice)
	answer.Notice = strings.TrimSpace(strings.Join(notices, " "))
	return answer, nil
}

// run answers the queries, each with the command that prints all its rows.
func (a *api) run(r *http.Request, selection catalog.Selection, queries ...*catalog.Query) (*catalog.Answer, error) {
	answer, err := catalog.Run(r.Context(), a.db, selection, queries...)
	if err != nil {
		return nil, err
	}
	for _, query := range queries {
		answer.Results[query.Name].Command = a.reportCommand(query, selection, r.URL.Query())
		a.pointAtStore(query, answer.Results[query.Name])
	}
	return answer, nil
}

func (a *api) variable(r *http.Request) (any, error) {
	variable, ok := catalog.FindVariable(r.PathValue("name"))
	if !ok || variable.Options == nil {
		return nil, notFound("list of values")
	}
	params, err := parseParams(r)
	if err != nil {
		return nil, err
	}
	selection, err := parseSelection(params, nil)
	if err != nil {
		return nil, err
	}
	return variable.Options.Run(r.Context(), a.db, selection, catalog.Axis{})
}

func (a *api) stamp(r *http.Request) (any, error) {
	return map[string]string{"stamp": a.stamps.get(r.Context(), a.db)}, nil
}

func parseParams(r *http.Request) (url.Values, error) {
	params, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	return params, nil
}

// parseSelection reads from, to, limit, the variables, and the view of each
// query that has a prefix for its parameters. It refuses anything else, since a
// misspelt filter would otherwise give the unfiltered numbers.
func parseSelection(params url.Values, prefixes map[string]string) (catalog.Selection, error) {
	selection := catalog.Selection{Values: map[string][]string{}, Tables: map[string]catalog.TableView{}}
	var faults []error
	for query, prefix := range prefixes {
		view, err := takeView(params, prefix)
		if err != nil {
			faults = append(faults, err)
		} else if view != (catalog.TableView{}) {
			selection.Tables[query] = view
		}
	}
	now := time.Now()
	for name, values := range params {
		var err error
		switch name {
		case "from":
			selection.From, err = parseTime(name, values[0], now)
		case "to":
			selection.To, err = parseTime(name, values[0], now)
		case "limit":
			if selection.Limit, _ = strconv.Atoi(values[0]); selection.Limit < 1 || selection.Limit > maxRows {
				err = fmt.Errorf("limit must be a number from 1 to %d", maxRows)
			}
		default:
			selection.Values[name] = values
		}
		faults = append(faults, err)
	}
	if err := errors.Join(append(faults, selection.Validate())...); err != nil {
		return selection, refusal{http.StatusBadRequest, err}
	}
	return selection, nil
}

func parseTime(name, text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%s must be a date such as 2026-12-01, a time such as 2026-12-01T09:00:00Z, or an age such as 36h or 7d", name)
}
