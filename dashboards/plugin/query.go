package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"
	"golang.org/x/sync/errgroup"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// The kinds of target.
const (
	kindPanel    = "panel"
	kindVariable = "variable"
	kindAlert    = "alert"
)

const (
	parallelTargets = 4
	// maxRows bounds the limit that a target may ask for.
	maxRows = 10000
)

// target is a query as Grafana stores it. Users' dashboards hold this shape, so
// it must last.
type target struct {
	Kind    string                  `json:"kind"`
	Name    string                  `json:"name"`
	Filters map[string]filterValues `json:"filters"`
	// Limit, if positive, replaces the query's own limit on rows.
	Limit int `json:"limit"`
	// AllTime has a variable list its values whatever the time range.
	AllTime bool `json:"allTime"`
	// OrNoRow has a panel's query give no row where it had nothing to look at.
	OrNoRow bool `json:"orNoRow"`
}

// filterValues is a filter's choice. The front end sends a list. An alert rule
// skips the front end, and sends the string that was typed.
type filterValues []string

func (f *filterValues) UnmarshalJSON(raw []byte) error {
	var typed string
	if json.Unmarshal(raw, &typed) != nil {
		if json.Unmarshal(raw, (*[]string)(f)) != nil {
			return errors.New("a filter must be a string or a list of strings")
		}
		return nil
	}
	// Taken as text it would match nothing, and a rule would be quiet for ever.
	if strings.HasPrefix(typed, "$") {
		return fmt.Errorf("%q is a dashboard variable, which has no value here; write a value or clear the filter", typed)
	}
	if typed != "" {
		*f = filterValues{typed}
	}
	return nil
}

// plan is a checked target, ready to run.
type plan struct {
	query *catalog.Query
	run   func(context.Context, catalog.Database) (*catalog.Result, error)
}

// QueryData answers each target, or gives it an error of its own.
func (d *dataSource) QueryData(ctx context.Context, request *backend.QueryDataRequest) (*backend.QueryDataResponse, error) {
	answers := make([]backend.DataResponse, len(request.Queries))
	var group errgroup.Group
	group.SetLimit(parallelTargets)
	for i, query := range request.Queries {
		group.Go(func() error {
			answers[i] = d.answer(ctx, query)
			return nil
		})
	}
	err := group.Wait()
	response := backend.NewQueryDataResponse()
	for i, query := range request.Queries {
		response.Responses[query.RefID] = answers[i]
	}
	return response, err
}

func (d *dataSource) answer(ctx context.Context, query backend.DataQuery) backend.DataResponse {
	planned, err := planOf(query)
	if err != nil {
		return failure(backend.StatusBadRequest, err)
	}
	db, err := d.connect(ctx)
	if err != nil {
		return failure(backend.StatusBadGateway, err)
	}
	result, err := planned.run(ctx, db)
	if err != nil {
		return failure(backend.StatusBadGateway, err)
	}
	return backend.DataResponse{Frames: data.Frames{frameOf(planned.query, result)}}
}

func failure(status backend.Status, err error) backend.DataResponse {
	return backend.ErrDataResponseWithSource(status, backend.ErrorSourceDownstream, err.Error())
}

func planOf(request backend.DataQuery) (plan, error) {
	var t target
	if err := json.Unmarshal(request.JSON, &t); err != nil {
		return plan{}, fmt.Errorf("read the query: %w", err)
	}
	selection := catalog.Selection{From: request.TimeRange.From, To: request.TimeRange.To, Values: map[string][]string{}}
	selection.Limit = min(max(t.Limit, 0), maxRows)
	for name, values := range t.Filters {
		if len(values) > 0 {
			selection.Values[name] = values
		}
	}
	switch t.Kind {
	case kindPanel:
		if query, ok := catalog.FindQuery(t.Name); ok {
			if t.OrNoRow {
				query = query.OrNoRow()
			}
			return planQuery(query, selection)
		}
	case kindVariable:
		if t.AllTime {
			selection.From, selection.To = time.Time{}, time.Time{}
		}
		if variable, ok := catalog.FindVariable(t.Name); ok && variable.Options != nil {
			return planQuery(variable.Options, selection)
		}
	case kindAlert:
		if alert, ok := catalog.FindAlert(t.Name); ok {
			return planAlert(alert, selection)
		}
	default:
		return plan{}, fmt.Errorf("the kind is %q; choose %s, %s or %s", t.Kind, kindPanel, kindVariable, kindAlert)
	}
	return plan{}, fmt.Errorf("there is no %s query named %q; choose another, or upgrade the plugin to the dashboards' release", t.Kind, t.Name)
}

func planQuery(query *catalog.Query, selection catalog.Selection) (plan, error) {
	run := func(ctx context.Context, db catalog.Database) (*catalog.Result, error) {
		// Finding the axis costs a pass over the sessions, and only a series needs one.
		if !strings.Contains(query.SQL, "$bucket") && !strings.Contains(query.SQL, "$fill") {
			return query.Run(ctx, db, selection, catalog.Axis{})
		}
		answer, err := catalog.Run(ctx, db, selection, query)
		if err != nil {
			return nil, err
		}
		return answer.Results[query.Name], nil
	}
	return plan{query, run}, selection.Validate()
}

// planAlert evaluates an alert as of the range's end. Its windows are its own.
func planAlert(alert catalog.Alert, selection catalog.Selection) (plan, error) {
	if len(selection.Values) > 0 {
		return plan{}, errors.New("an alert takes no filters; remove them, and route its notifications by label")
	}
	return plan{alert.Query, func(ctx context.Context, db catalog.Database) (*catalog.Result, error) {
		return alert.Run(ctx, db, selection.To)
	}}, nil
}
