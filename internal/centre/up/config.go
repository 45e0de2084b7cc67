// Package up runs the whole pipeline on one machine: the servers, a
// collector, an ingester, the alerts and the page. It can also run only the
// last two, on an outside ClickHouse.
package up

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/alert"
	"github.com/skilltail/skilltail/internal/centre/store"
)

// Config says what to run.
type Config struct {
	// NATS and ClickHouse address outside servers. Each that is empty is started
	// in the data folder.
	NATS, ClickHouse string
	// Fleet, if set, opens the NATS in the data folder to other machines.
	Fleet *FleetAddress

	// CollectorID names the subject that Collect's publisher writes to.
	CollectorID string
	// Collect publishes envelopes until its context ends.
	Collect func(context.Context, *bus.Publisher) error
	// Collecting, if set, returns nil while the collector reads and sends. Anyone may see its error.
	Collecting func(context.Context) error
	// Resend, if set, is called before Collect if ClickHouse has nothing of the
	// collector's, as when it is new or another one.
	Resend func() error
	// Page returns the handler of every path but /readyz.
	Page func(*store.Store) (http.Handler, error)
	// Alerts names the receivers. Its store, state file and logger are filled in,
	// and so is the page's address if it is empty.
	Alerts alert.Config
	// Ready is called once, when the pipeline works.
	Ready func()

	Progress io.Writer
	Logger   *slog.Logger
}

// CheckServers reports a malformed address of an outside server, without
// connecting.
func (c Config) CheckServers() error {
	if c.NATS != "" && c.Fleet != nil {
		return errors.New(`--fleet runs a NATS of its own, so leave out --nats and SKILLTAIL_NATS; for an outside cluster, use "skilltail ingest"`)
	}
	if c.NATS != "" {
		if err := bus.CheckURL(c.NATS); err != nil {
			return err
		}
	}
	if c.ClickHouse != "" {
		return store.CheckDSN(c.ClickHouse)
	}
	return nil
}
