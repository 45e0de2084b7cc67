package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/dashboards/page"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/collect"
	"github.com/skilltail/skilltail/internal/local"
	"github.com/skilltail/skilltail/internal/store"
)

const natsVariable = "SKILLTAIL_NATS"

var _ = register(newUpCommand)

func newUpCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Follow this machine's transcripts, and serve live charts",
		Long: `Read this machine's transcripts, past and new, and serve the charts until Ctrl-C.

It runs NATS and ClickHouse by itself, on loopback, unless --nats or --clickhouse
names an outside server. The first run fetches the ClickHouse engine with npm.
/readyz answers 200 while events can flow.`,
		Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", "127.0.0.1:7480", "loopback `ADDR` of the page")
	natsURL := cmd.Flags().String("nats", "", "`URL` of an outside JetStream server, nats://USER:PASSWORD@HOST:4222 (or set "+natsVariable+")")
	dsn := addClickHouseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return runUp(cmd, flags, *listen, local.Config{
			NATS:       cmp.Or(*natsURL, os.Getenv(natsVariable)),
			ClickHouse: cmp.Or(*dsn, os.Getenv(clickHouseVariable)),
			Progress:   cmd.ErrOrStderr(),
			Logger:     newLogger(cmd),
		})
	}
	return cmd
}

func runUp(cmd *cobra.Command, flags *sharedFlags, listen string, config local.Config) error {
	if err := config.CheckServers(); err != nil {
		return err
	}
	collecting, err := flags.collectorConfig(config.Logger)
	if err != nil {
		return err
	}
	claim, err := local.NewClaim(cmd.Context(), collecting.DataDir, listen)
	if err != nil {
		return err
	}
	defer claim.Release()
	source, err := collect.New(collecting)
	if err != nil {
		return err
	}
	defer source.Close()

	config.CollectorID = source.ID()
	config.Collect = func(ctx context.Context, publisher *bus.Publisher) error { return source.Run(ctx, publisher) }
	config.Page = func(db *store.Store) (http.Handler, error) {
		return page.New(page.Config{Store: db, Listen: claim.Address(), Logger: config.Logger})
	}
	config.Ready = func() {
		fmt.Fprintf(cmd.OutOrStdout(), `skilltail is up at %s

Your history appears there as it is read, and new sessions as they happen.
Ctrl-C stops it. Meanwhile, in another terminal:

  skilltail report%[2]s
  skilltail sql%[2]s "SELECT skill, dir, count() FROM uses GROUP BY ALL"

`, claim.URL(), flags.dataArgument())
	}
	return claim.Run(cmd.Context(), config)
}
