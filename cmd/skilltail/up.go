package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/collect"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/up"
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

With --fleet it also takes other machines' events at HOST:PORT, over TLS, with
keys and an authority that it keeps in the data folder. "skilltail invite" then
lets machines join. ClickHouse and the page stay on loopback.

Alerts are logged, and sent to --alertmanager and --webhook-file if given.
/readyz answers 200 while events can flow.`,
		Example: `  skilltail up
  skilltail up --fleet centre.example.com:4222`,
		Args: cobra.NoArgs,
	}
	serving := addServingFlags(cmd)
	natsURL := cmd.Flags().String("nats", "", "`URL` of an outside JetStream server, nats://USER:PASSWORD@HOST:4222 (or set "+natsVariable+")")
	dsn := addClickHouseFlag(cmd)
	fleet := cmd.Flags().String("fleet", "", "serve a team at `HOST:PORT`, the name or address by which its machines reach this one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		pipeline := up.Config{
			NATS:       cmp.Or(*natsURL, config.Variable("nats")),
			ClickHouse: cmp.Or(*dsn, config.Variable("clickhouse")),
			Progress:   cmd.ErrOrStderr(),
			Logger:     cli.NewLogger(cmd),
		}
		if cmd.Flags().Changed("fleet") {
			address, err := up.ParseFleetAddress(*fleet)
			if err != nil {
				return err
			}
			pipeline.Fleet = &address
		}
		return runUp(cmd, flags, serving, pipeline)
	}
	return cmd
}

func runUp(cmd *cobra.Command, flags *sharedFlags, serving *servingFlags, config up.Config) error {
	exporters, err := cli.StartTelemetry(cmd, serving.listen)
	if err != nil {
		return err
	}
	defer exporters.Shutdown(cmd.Context())
	serving.metrics = exporters.Metrics()
	if flags.Data != "" {
		serving.dataDir, _ = flags.DataDir() // its fault is reported where the folder is claimed
	}
	if err := serving.configure(&config); err != nil {
		return err
	}
	if err := config.CheckServers(); err != nil {
		return err
	}
	collecting, err := flags.CollectorConfig(config.Logger)
	if err != nil {
		return err
	}
	host, err := agent.NewHost(flags.Root, flags.Home)
	if err != nil {
		return err
	}
	warn := func(bad fault.Fault) { config.Logger.Warn(bad.Error()) }
	if collecting.PolicyFile, collecting.Options.Agents, err = flags.configured(host, warn); err != nil {
		return err
	}
	claim, err := up.NewClaim(cmd.Context(), collecting.DataDir, serving.listen)
	if err != nil {
		return err
	}
	defer claim.Release()
	source, err := collector.New(collecting)
	if err != nil {
		return err
	}
	defer source.Close()

	config.CollectorID, config.Resend, config.Collecting = source.ID(), source.Resend, source.Ready
	config.Collect = func(ctx context.Context, publisher *bus.Publisher) error {
		if config.Fleet != nil {
			return source.Run(ctx, collect.WithOwnPolicy(publisher, collecting.DataDir))
		}
		return source.Run(ctx, publisher)
	}
	config.Ready = func() {
		fmt.Fprintf(cmd.OutOrStdout(), `skilltail is up at %s

Your history appears there as it is read, and new sessions as they happen.
Ctrl-C stops it. Meanwhile, in another terminal:

  skilltail report%[2]s
  skilltail sql%[2]s "SELECT skill, dir, count() FROM uses GROUP BY ALL"

`, claim.URL(), flags.dataArgument())
		if config.Fleet != nil {
			printFleetAdvice(cmd.OutOrStdout(), *config.Fleet, flags.dataArgument())
		}
	}
	go footprint.TrimWhenQuiet(cmd.Context())
	return claim.Run(cmd.Context(), config)
}

func printFleetAdvice(out io.Writer, address up.FleetAddress, dataArgument string) {
	who := "Other machines can join"
	if address.IsLoopback() {
		who = "Only this machine can join"
	}
	fmt.Fprintf(out, `%s at %s. Next, make a token to join with:

  skilltail invite%s --uses 10

`, who, address, dataArgument)
}
