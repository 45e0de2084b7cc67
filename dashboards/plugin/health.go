package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/pressly/goose/v3"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/schema"
)

// staleAfter outlasts a long weekend.
const staleAfter = 4 * day

const day = 24 * time.Hour

// CheckHealth answers "Save & test". It fails where queries would. Old data is
// only remarked on, since nobody may have been working.
func (d *dataSource) CheckHealth(ctx context.Context, _ *backend.CheckHealthRequest) (*backend.CheckHealthResult, error) {
	message, err := d.diagnose(ctx)
	status := backend.HealthStatusOk
	if err != nil {
		status, message = backend.HealthStatusError, err.Error()
	}
	return &backend.CheckHealthResult{Status: status, Message: message}, nil
}

func (d *dataSource) diagnose(ctx context.Context) (string, error) {
	db, err := d.connect(ctx)
	if err != nil {
		return "", err
	}
	found, err := db.SchemaVersion(ctx)
	if err != nil {
		return "", err
	}
	known, err := knownSchemaVersion()
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("Schema version %d. ", found)
	switch {
	case found == 0:
		return "", errors.New("the database has no skilltail tables; check its name, or run `skilltail migrate` to create them")
	case found < known:
		return "", fmt.Errorf("the database has schema version %d, and this plugin needs %d; upgrade skilltail and run `skilltail migrate`", found, known)
	case found > known:
		message += fmt.Sprintf("This plugin knows up to %d, so upgrade it. ", known)
	}
	freshness, err := describeFreshness(ctx, db)
	return message + freshness, err
}

func knownSchemaVersion() (int64, error) {
	files, err := fs.Glob(schema.Migrations(), "*.sql")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(files[len(files)-1])
}

func describeFreshness(ctx context.Context, db catalog.Database) (string, error) {
	query := catalog.Query{
		Name:    "freshness",
		SQL:     "SELECT count() AS sessions, max(greatest(started_at, ended_at)) AS latest FROM sessions",
		Columns: []catalog.Column{{Name: "sessions", Type: catalog.Integer}, {Name: "latest", Type: catalog.Time}},
	}
	result, err := query.Run(ctx, db, catalog.Selection{}, catalog.Axis{})
	if err != nil {
		return "", err
	}
	row := result.Rows.Rows[0]
	if row[0].(int64) == 0 {
		return "No session has arrived yet: start a collector.", nil
	}
	latest := row[1].(time.Time)
	age := time.Since(latest)
	message := fmt.Sprintf("The latest activity was %s ago, at %s.", roughly(age), latest.Format("2006-01-02 15:04 MST"))
	if age > staleAfter {
		message += " Check that the collectors and `skilltail ingest` are running."
	}
	return message, nil
}

func roughly(age time.Duration) string {
	switch {
	case age < 2*time.Minute:
		return "moments"
	case age < 2*time.Hour:
		return fmt.Sprintf("%d minutes", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%d hours", age/time.Hour)
	default:
		return fmt.Sprintf("%d days", age/day)
	}
}
