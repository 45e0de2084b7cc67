package plugin

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"github.com/skilltail/skilltail/internal/centre/catalog"
)

// choice is an entry in one of the query editor's lists.
type choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// CallResource serves "choices": the names that a target of each kind may have,
// and under "filter" the filters. The editor thus holds no copy of the catalogue.
func (d *dataSource) CallResource(_ context.Context, request *backend.CallResourceRequest, sender backend.CallResourceResponseSender) error {
	if request.Path != "choices" {
		return sender.Send(&backend.CallResourceResponse{Status: http.StatusNotFound})
	}
	body, err := json.Marshal(choices())
	if err != nil {
		return err
	}
	return sender.Send(&backend.CallResourceResponse{
		Status:  http.StatusOK,
		Headers: map[string][]string{"Content-Type": {"application/json"}},
		Body:    body,
	})
}

func choices() map[string][]choice {
	lists := map[string][]choice{}
	add := func(list, name, title string) { lists[list] = append(lists[list], choice{name, title}) }
	for _, query := range catalog.Queries(catalog.Dashboards()...) {
		add(kindPanel, query.Name, query.Title)
	}
	for _, variable := range catalog.Variables() {
		add("filter", variable.Name, variable.Title)
		if variable.Options != nil {
			add(kindVariable, variable.Name, variable.Title)
		}
	}
	for _, alert := range catalog.Alerts() {
		add(kindAlert, alert.Name, alert.Title)
	}
	return lists
}
