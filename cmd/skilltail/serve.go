package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/dashboards/page"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
)

const tokenVariable = "SKILLTAIL_TOKEN"

var _ = register(newServeCommand)

func newServeCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the charts and send alerts from a shared ClickHouse",
		Long: `Serve the charts and evaluate the alerts on an outside ClickHouse, until Ctrl-C.

It reads no transcripts, and a read-only user will do. The data folder records
which alerts were sent, so keep it across restarts. It starts while ClickHouse
is down, but not if ClickHouse refuses the user. /healthz answers 200 while it
runs, and /readyz while ClickHouse answers and has its tables.`,
		Args: cobra.NoArgs,
	}
	serving, centre := addServingFlags(cmd), addCentreFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := config.ApplyVariables(cmd.Flags(), "listen", "token-file", "webhook-file", "public-url", "weekly-digest"); err != nil {
			return err
		}
		dsn, err := centre.one()
		if errors.Is(err, errNoClickHouse) {
			return fmt.Errorf(`%w; for this machine alone, use "skilltail up"`, err)
		} else if err != nil {
			return err
		}
		config := up.Config{ClickHouse: dsn, Logger: cli.NewLogger(cmd)}
		if err := errors.Join(config.CheckServers(), serving.configure(&config)); err != nil {
			return err
		}
		dir, err := flags.DataDir()
		if err != nil {
			return err
		}
		// With a folder of its own, it can run beside an "up".
		claim, err := up.NewClaim(cmd.Context(), filepath.Join(dir, "serve"), serving.listen)
		if err != nil {
			return err
		}
		defer claim.Release()
		config.Ready = func() { fmt.Fprintf(cmd.OutOrStdout(), "skilltail is serving at %s\n", claim.URL()) }
		return claim.Serve(cmd.Context(), config)
	}
	return cmd
}

// servingFlags holds the flags of the page and the alerts.
type servingFlags struct {
	listen, tokenFile string
	alerts            *alertFlags
	// metrics is the Prometheus route, if there is one.
	metrics http.Handler
	// dataDir is the --data by which other commands find this store, if they need one.
	dataDir string
}

func addServingFlags(cmd *cobra.Command) *servingFlags {
	f := &servingFlags{alerts: addAlertFlags(cmd)}
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:7480", "`ADDR` of the page; off loopback it needs a token")
	cmd.Flags().StringVar(&f.tokenFile, "token-file", "", "the page asks for the token in `FILE` (or set "+tokenVariable+" to the token)")
	return f
}

// configure sets the page and the alerts, and finds faults before anything starts.
func (f *servingFlags) configure(node *up.Config) error {
	token, err := config.Secret("token", f.tokenFile)
	if err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w; write HOST:PORT, such as 127.0.0.1:7480", err)
	}
	if token == "" && !address.IP.IsLoopback() {
		return fmt.Errorf("--listen %s is open to other machines, so the page needs a token; pass --token-file FILE or set %s", f.listen, tokenVariable)
	}
	logger := node.Logger
	node.Page = func(db *store.Store) (http.Handler, error) {
		return page.New(page.Config{Store: db, Listen: address.String(), Token: token, Metrics: f.metrics, DataDir: f.dataDir, Logger: logger})
	}
	node.Alerts, err = f.alerts.config()
	return err
}
