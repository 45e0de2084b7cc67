// Package plugin is the back end of the Grafana data source. It answers
// the catalogue's queries by name, and takes no SQL from Grafana.
//
// Give it a binary of its own, as cmd/skilltail-grafana does: the plugin SDK is
// large and works at start-up, and the main binary runs as a hook on every tool
// call.
package plugin

import (
	"context"
	"sync/atomic"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/datasource"
	"github.com/grafana/grafana-plugin-sdk-go/backend/instancemgmt"

	"github.com/skilltail/skilltail/internal/centre/store"
)

// id is the plugin's id, as in plugin.json.
const id = "skilltail-skilltail-datasource"

// Serve speaks Grafana's plugin protocol until Grafana ends the process.
func Serve() error {
	return datasource.Manage(id, newDataSource, datasource.ManageOpts{})
}

// dataSource is one configured data source. The SDK replaces it when its
// settings change.
type dataSource struct {
	settings backend.DataSourceInstanceSettings
	db       atomic.Pointer[store.Store]
}

// The SDK finds these by type assertion.
var _ interface {
	backend.QueryDataHandler
	backend.CheckHealthHandler
	backend.CallResourceHandler
	instancemgmt.InstanceDisposer
} = (*dataSource)(nil)

// newDataSource never fails, for Grafana would show its error as a fault of the
// plugin. Bad settings are reported by each query and by the health check.
func newDataSource(_ context.Context, settings backend.DataSourceInstanceSettings) (instancemgmt.Instance, error) {
	return &dataSource{settings: settings}, nil
}

// connect returns the pool, which the first call that succeeds opens. Calls
// don't wait for each other, so a server that is down costs each one time-out.
func (d *dataSource) connect(ctx context.Context) (*store.Store, error) {
	if db := d.db.Load(); db != nil {
		return db, nil
	}
	dsn, err := dsnOf(d.settings)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, dsn)
	if err != nil {
		return nil, err
	}
	if !d.db.CompareAndSwap(nil, db) {
		_ = db.Close() // another call won, and this pool is idle
	}
	return d.db.Load(), nil
}

// Dispose closes the pool.
func (d *dataSource) Dispose() {
	if db := d.db.Load(); db != nil {
		_ = db.Close() // there is nobody to tell
	}
}
