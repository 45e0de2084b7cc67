package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/centre/ingest"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/health"
)

var _ = register(newIngestCommand)

func newIngestCommand(*sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ingest",
		Short: "Move a fleet's events from NATS into ClickHouse",
		Long: `Move events from NATS into ClickHouse, until Ctrl-C. It also answers the
machines that ask to join, or for their policy.

It keeps no state: run as many as you like, and stop any at any time. It creates
the streams, and waits for either server and for "skilltail migrate".
/healthz answers 200 while it runs, and /readyz while events can flow.`,
		Args: cobra.NoArgs,
	}
	var limits bus.Limits
	var streamBytes, listen, tokenFile string
	server, centre, set := cli.AddNATSFlags(cmd), addCentreFlags(cmd), cmd.Flags()
	set.IntVar(&limits.Replicas, "replicas", 0, "keep each message on `N` NATS nodes (default: unchanged, at first 3 on a cluster)")
	set.StringVar(&streamBytes, "stream-bytes", "", "let up to `SIZE` of events wait, such as 20GB (default: unchanged, at first all that NATS allows)")
	set.StringVar(&listen, "listen", "", "serve /healthz, /readyz and any /metrics at `ADDR`")
	set.StringVar(&tokenFile, "token-file", "", "/metrics asks for the token in `FILE` (or set "+tokenVariable+" to the token)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := config.ApplyVariables(cmd.Flags(), "replicas", "stream-bytes", "listen", "token-file"); err != nil {
			return err
		}
		if limits.Replicas < 0 || limits.Replicas > 5 {
			return errors.New("--replicas: write 1 to 5, and no more than NATS has nodes")
		}
		if limits.Bytes, err = parseStreamBytes(streamBytes); err != nil {
			return err
		}
		options, err := server.Options()
		if err != nil {
			return err
		}
		token, err := config.Secret("token", tokenFile)
		if err != nil {
			return err
		}
		dsn, err := centre.one()
		if err != nil {
			return err
		}
		db, err := store.New(dsn)
		if err != nil {
			return err
		}
		defer db.Close()

		exporters, err := cli.StartTelemetry(cmd, listen)
		if err != nil {
			return err
		}
		defer exporters.Shutdown(cmd.Context())
		logger := cli.NewLogger(cmd)
		service := &ingest.Service{Store: db, Logger: logger, OpenQueue: func(ctx context.Context) (*bus.Queue, error) {
			return limits.OpenQueue(ctx, server.URL, logger, options...)
		}}
		stop, err := health.Serve(health.Config{Listen: listen, Token: token, Ready: service.Ready, Metrics: exporters.Metrics(), Logger: logger})
		if err != nil {
			return err
		}
		defer stop()
		ctx, closeDesk := context.WithCancel(cmd.Context())
		var desks sync.WaitGroup
		defer desks.Wait()
		defer closeDesk()
		deskConfig := desk.Config{URLs: server.URL, Options: options, Replicas: limits.Replicas, Logger: logger}
		desks.Go(func() { desk.Run(ctx, deskConfig) })
		desks.Go(func() { ingest.CopyEnrolments(ctx, deskConfig, db) })
		return service.Run(ctx)
	}
	return cmd
}

func parseStreamBytes(text string) (int64, error) {
	if text == "" || text == "0" {
		return 0, nil
	}
	// The dead letters get a quarter, which must hold the largest message.
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 8<<20 || size > 1<<60 {
		return 0, fmt.Errorf("--stream-bytes %q: write a size of at least 8MiB, such as 20GB", text)
	}
	return int64(size), nil
}
